// A list to review, by pointer or by keyboard. The advice, keywords and negatives views each describe their own.
import { setParameters } from "./address.js";
import { changed, h, icon, show } from "./dom.js";
import { filters } from "./filters.js";
import { Listing } from "./listing.js";
import { canUndo, decide, listen, saved, state, undo, verdictOf, want } from "./state.js";
import { VirtualList } from "./virtual.js";
import { count, empty, failure, heading, notices, plural, waiting } from "./widgets.js";

const VERBS = { accepted: "Accepted", rejected: "Rejected", open: "Reopened" };

/**
 * The view `name` of the server's `list`. `columns` are {title, width, value(row), cell(row, list), number?, wide?,
 * optional?}, and `edits` are {key, title, fits(row), run(list, rows)}.
 */
export function board({
  name,
  list,
  noun,
  title,
  purpose,
  tools,
  columns,
  edits = [],
  groupOf,
  anyGroup,
  detail,
  needs,
}) {
  const listing = new Listing(groupOf);
  const head = h("", { role: "row" });
  const grid = h(".grid", { role: "grid", tabindex: 0, "aria-label": title, "aria-multiselectable": true }, head);
  const lines = new VirtualList(grid, drawLine, lookOf);
  const [notes, bulk, message, panel] = [h("details"), h(".bulk.row"), h(""), h(".detail")];
  const focus = () => grid.focus({ preventScroll: true });
  const controls = filters(listing, { noun, anyGroup, changed: rearrange, leave: focus });
  const sheet = h(".sheet.card", bulk, grid, panel);
  const element = h("section.view.board", heading(title, purpose, tools), notes, controls.element, sheet);
  let shown = columns;
  let sought; // the id of the row that the address names, until its list has come
  grid.append(lines.element, message);

  const look = (column) => (column.number ? ".number" : "") + (column.wide ? ".wide" : "");
  const titles = () => shown.map((column) => column.title);
  const cell = (selector, ...content) => h(selector, { role: "gridcell" }, content);

  function lookOf(index) {
    const row = listing.rows[index];
    return JSON.stringify([titles(), row, listing.selected.has(row), state.places.length]);
  }

  function drawLine(index) {
    const row = listing.rows[index];
    const verdict = verdictOf(row);
    const button = (selector, name, value) =>
      h(
        selector,
        {
          tabindex: -1,
          title: name,
          "aria-pressed": verdict === value,
          onclick: () => judge([row], verdict === value ? "open" : value),
        },
        icon(name.toLowerCase()),
      );
    const box = h("input", {
      type: "checkbox",
      tabindex: -1,
      checked: listing.selected.has(row),
      "aria-label": "Select",
    });
    function onmousedown(event) {
      if (event.shiftKey || event.detail > 1) return;
      listing.moveTo(index);
      drawCurrent();
    }
    function onclick(event) {
      listing.moveTo(index, event.shiftKey);
      if (!event.shiftKey && (event.target === box || event.ctrlKey || event.metaKey)) listing.toggle();
      if (!document.querySelector("dialog")) focus();
      box.checked = listing.selected.has(row);
      draw();
    }
    return h(
      index === listing.cursor ? ".current" : "",
      {
        id: `${name}-${index}`,
        role: "row",
        "data-id": row.id,
        "data-verdict": verdict,
        "aria-rowindex": index + 2,
        "aria-selected": listing.selected.has(row),
        onmousedown,
        onclick,
      },
      cell("", box),
      shown.map((column) => cell(look(column), column.cell(row, list))),
      cell(".verdicts", button("button.good", "Accept", "accepted"), button("button.bad", "Reject", "rejected")),
    );
  }

  function drawHead() {
    const { selected, sort } = listing;
    const sortedBy = (column) => sort?.value === column.value;
    const everything = selected.size > 0 && selected.size >= listing.selectable.length;
    if (!changed(head, titles(), selected.size > 0, everything, shown.findIndex(sortedBy), sort?.descending)) return;
    const box = h("input", {
      type: "checkbox",
      checked: everything,
      "aria-label": "Select all",
      onclick: (event) => (event.preventDefault(), everything ? select(false) : selectAll()),
    });
    box.indeterminate = selected.size > 0 && !everything;
    const header = (column) => {
      const order = sortedBy(column) ? (sort.descending ? "descending" : "ascending") : null;
      return h(
        look(column),
        { role: "columnheader", "aria-sort": order },
        h("button", { onclick: () => sortBy(column) }, column.title),
      );
    };
    show(
      head,
      h("", { role: "columnheader" }, box),
      shown.map(header),
      h("", { role: "columnheader", "aria-label": "Decision" }),
    );
  }

  function drawBulk() {
    const size = listing.selected.size;
    const fitting = edits.map((edit) => listing.targets.some(edit.fits));
    if (!changed(bulk, size, listing.rows.length, fitting, canUndo())) return;
    const action = (tone, text, key, disabled = !listing.current) =>
      h(`button.button.slim.${tone}`, { disabled, title: `Key: ${key}`, onclick: () => (focus(), keys[key]()) }, text);
    show(
      bulk,
      h("span.grow", size ? h("b", `${count(size)} selected`) : h("span.muted", plural(listing.rows.length, noun))),
      action("good", "Accept", "a"),
      action("bad", "Reject", "r"),
      action("", "Reopen", "o"),
      edits.map((edit, index) => action("", edit.title, edit.key, !fitting[index])),
      action("", [icon("undo"), "Undo"], "u", !canUndo()),
    );
  }

  function nothing() {
    const loaded = state.lists[list];
    if (!loaded) return waiting(`Finding ${noun}s…`);
    if (loaded.error) return failure(loaded.error);
    if (!loaded.rows.length)
      return empty(
        name,
        `No ${noun}s to suggest`,
        [...loaded.notes, needs].join("\n"),
        h("a.button", { href: "#data" }, "Add more data"),
      );
    if (listing.counts[""] && listing.filter.verdict === "open") {
      return empty(
        "accept",
        "All reviewed",
        "Nothing here is waiting for a decision.",
        h("a.button.primary", { href: "#download" }, "Go to download"),
      );
    }
    return empty(
      "try",
      "Nothing matches",
      `No ${noun} fits this search and these filters.`,
      h("button.button", { onclick: controls.clear }, "Show all"),
    );
  }

  function drawCurrent() {
    const { current, cursor, filter } = listing;
    for (const line of lines.element.children) line.classList.toggle("current", line.id === `${name}-${cursor}`);
    grid.setAttribute("aria-activedescendant", current ? `${name}-${cursor}` : "");
    panel.hidden = !current;
    if (changed(panel, current)) show(panel, current && detail(current, list));
    drawBulk();
    const { verdict, ...others } = filter;
    const tab = verdict === "open" ? "" : verdict || "all";
    if (!element.hidden) setParameters(name, { tab, ...others, row: sought ?? (cursor && current.id) });
  }

  function draw() {
    grid.setAttribute("aria-rowcount", listing.rows.length + 1);
    show(message, !listing.current && nothing());
    controls.drawCounts();
    drawHead();
    drawCurrent();
    lines.redraw(listing.rows.length);
  }

  function rearrange() {
    listing.arrange();
    grid.scrollTop = 0;
    draw();
  }

  function enter({ tab, row, search = "", campaign = "", ad_group = "", group = "" }) {
    const verdict = tab === "all" ? "" : Object.hasOwn(VERBS, tab) ? tab : "open";
    const filter = { verdict, search, campaign, ad_group, group };
    if (Object.entries(filter).some(([key, value]) => listing.filter[key] !== value)) {
      listing.filter = filter;
      listing.arrange();
    }
    sought = row;
    want(list);
    reload();
    focus();
  }

  function reload() {
    const { rows = [], notes: texts = [] } = state.lists[list] ?? {};
    shown = columns.filter((column) => !column.optional || rows.some((row) => column.value(row) != null));
    const template = (some) => `16px ${some.map((column) => column.width).join(" ")} 72px`;
    grid.style.setProperty("--columns", template(shown));
    grid.style.setProperty("--narrow-columns", template(shown.filter((column) => !column.wide)));
    notes.hidden = !texts.length || !rows.length;
    show(notes, h("summary", `${plural(texts.length, "note")} on this list`), h(".stack", notices(texts)));
    controls.offer(rows);
    listing.update(rows);
    const index = sought ? listing.rows.findIndex((row) => row.id === sought) : -1;
    if (state.lists[list]) sought = undefined;
    if (index >= 0) listing.moveTo(index);
    draw();
    if (index >= 0) lines.reveal(index);
  }

  /** Figures start with the largest and text with A. A third click restores the first order. */
  function sortBy({ value, number = false }) {
    const { sort } = listing;
    if (sort?.value !== value) listing.sort = { value, descending: number };
    else listing.sort = sort.descending === number ? { value, descending: !number } : null;
    rearrange();
    focus();
  }

  function select(wanted) {
    listing.selectAll(wanted);
    focus();
    draw();
  }

  function moveTo(index, event) {
    listing.moveTo(index, event?.shiftKey);
    lines.reveal(listing.cursor);
    focus();
    draw();
  }

  const judge = (rows, verdict) => decide(list, rows, { verdict }, VERBS[verdict]);

  function judgeTargets(verdict) {
    if (!listing.selected.size) return (judge(listing.targets, verdict), moveTo(listing.cursor + 1));
    const rows = listing.targets;
    select(false);
    judge(rows, verdict);
  }

  // "All" must wait for the decisions that are on their way, or it would take those rows too.
  let selecting;
  const selectAll = () => (selecting = saved().then(() => ((selecting = null), select(true))));
  const afterSelecting = (action) => (event) => (selecting ? selecting.then(() => action(event)) : action(event));

  function edit({ fits, run }) {
    const rows = listing.targets.filter(fits);
    if (rows.length) run(list, rows);
  }

  const step = (by) => (event) => moveTo(listing.cursor + by(), event);
  const toggle = () => (listing.toggle(), draw());
  const keys = {
    j: step(() => 1),
    k: step(() => -1),
    ArrowDown: step(() => 1),
    ArrowUp: step(() => -1),
    PageDown: step(() => lines.page),
    PageUp: step(() => -lines.page),
    Home: step(() => -Infinity),
    End: step(() => Infinity),
    a: () => judgeTargets("accepted"),
    r: () => judgeTargets("rejected"),
    o: () => judgeTargets("open"),
    u: undo,
    x: toggle,
    " ": toggle,
    "Ctrl+a": selectAll,
    Escape: () => select(false),
    "/": () => controls.search.select(),
    ...Object.fromEntries(edits.map((one) => [one.key, () => edit(one)])),
  };
  for (const key in keys) keys[key] = afterSelecting(keys[key]);

  listen("snapshot", () => {
    sought ??= listing.current?.id;
    reload();
  });
  listen("places", draw);
  listen("rows", (which) => which === list && reload());
  listen("decided", ({ undone }) => {
    listing.recount();
    if (element.hidden) return;
    const index = undone ? listing.rows.findIndex((row) => row.id === undone) : -1;
    if (index >= 0) moveTo(index);
    else draw();
  });
  const open = () => state.lists[list]?.rows.filter((row) => verdictOf(row) === "open").length;
  return { name, element, keys, enter, count: open };
}
