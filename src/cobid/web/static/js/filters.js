// The controls above a list, which choose its rows.
import { h, show } from "./dom.js";
import { chosen } from "./state.js";
import { capital, count, tabs } from "./widgets.js";

const VERDICTS = { open: "To review", accepted: "Accepted", rejected: "Rejected", "": "All" };

/** `changed` is called after each change to `listing.filter`, and `leave` when the user is done with the search box. */
export function filters(listing, { noun, anyGroup, changed, leave }) {
  const set = (change) => {
    Object.assign(listing.filter, change);
    changed();
  };
  const verdicts = h(".tabs", { role: "group", "aria-label": "Decision" });
  const search = h("input", {
    type: "search",
    placeholder: `Search ${noun}s`,
    "aria-label": `Search ${noun}s`,
    oninput: () => set({ search: search.value }),
    onkeydown(event) {
      if (!["Enter", "ArrowDown"].includes(event.key) && (event.key !== "Escape" || search.value)) return;
      event.preventDefault();
      event.stopPropagation();
      leave();
    },
  });
  const place = h("select", {
    "aria-label": "Campaign or ad group",
    onchange: () => set({ place: JSON.parse(place.value) }),
  });
  const group = h("select", { "aria-label": anyGroup, onchange: () => set({ group: group.value }) });
  const option = (value, text) => h("option", { value }, text);

  function refill(select, anything, ...options) {
    const before = select.value;
    show(select, anything, options).value = before;
    if (select.selectedIndex < 0) select.selectedIndex = 0;
  }

  return {
    element: h(".row", verdicts, search, place, group),
    search,

    /** Offer the places and groups that these rows have. */
    offer(rows) {
      const campaigns = Map.groupBy(rows.map(chosen), (row) => row.campaign);
      const options = [...campaigns].map(([campaign, members]) =>
        h(
          "optgroup",
          { label: campaign ?? "No campaign" },
          option(JSON.stringify({ campaign }), campaign ? `All of ${campaign}` : "All with no campaign"),
          [...new Set(members.map((row) => row.ad_group))]
            .filter(Boolean)
            .map((ad_group) => option(JSON.stringify({ campaign, ad_group }), ad_group)),
        ),
      );
      refill(place, option("null", "All campaigns"), options);
      const groups = [...new Set(rows.map(listing.groupOf))].filter(Boolean).sort();
      refill(
        group,
        option("", anyGroup),
        groups.map((name) => option(name, capital(name))),
      );
      Object.assign(listing.filter, { place: JSON.parse(place.value), group: group.value });
    },

    drawCounts() {
      const choices = Object.entries(VERDICTS).map(([value, title]) => [
        value,
        title,
        h("small", count(listing.counts[value])),
      ]);
      show(
        verdicts,
        tabs(choices, listing.filter.verdict, (verdict) => (set({ verdict }), leave())),
      );
    },

    clear() {
      search.value = "";
      place.selectedIndex = group.selectedIndex = 0;
      set({ verdict: "", search: "", place: null, group: "" });
    },
  };
}
