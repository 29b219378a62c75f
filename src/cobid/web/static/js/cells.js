// The cells and edits that the lists share. `list` is the name of the list that a row is in.
import { request } from "./api.js";
import { askForBid, report } from "./dialog.js";
import { h } from "./dom.js";
import { choosePlace } from "./places.js";
import { chosen, decide, saved, state, subject } from "./state.js";
import { capital, FIGURES, longTable, money, plural, stateTag } from "./widgets.js";

const MATCH_TYPES = ["exact", "phrase", "broad"];
const isKeyword = (row) => row.action === "add";
const hasBid = (row) => ["add", "bid"].includes(row.action);
const edited = (row, ...names) => (names.some((name) => chosen(row)[name] != row[name]) ? ".edited" : "");
const editor = (selector, title, onclick, ...content) => h(selector, { tabindex: -1, title, onclick }, content);

async function changeMatch(list, rows) {
  await saved();
  const match_type = MATCH_TYPES[(MATCH_TYPES.indexOf(chosen(rows[0]).match_type) + 1) % MATCH_TYPES.length];
  decide(list, rows, { match_type }, `Set ${match_type} match for`);
}

async function move(list, rows) {
  const own = rows.filter((row) => row.platform === rows[0].platform && row.advertiser === rows[0].advertiser);
  const place = await choosePlace(`Move ${subject(own)}`, { ...own[0], ...chosen(own[0]) });
  if (place) decide(list, own, { campaign: place.campaign, ad_group: place.ad_group }, `Moved to ${place.ad_group}:`);
}

async function changeBid(list, rows) {
  const required = rows.some((row) => row.action === "bid");
  const bid = await askForBid(`Bid for ${subject(rows)}`, chosen(rows[0]).bid, required);
  if (bid !== undefined) decide(list, rows, { bid }, bid ? `Set a bid of ${money(bid)} for` : "Cleared the bid of");
}

export const EDITS = [
  { key: "m", title: "Match type", fits: isKeyword, run: changeMatch },
  { key: "d", title: "Move", fits: (row) => isKeyword(row) && state.places.length > 0, run: move },
  { key: "b", title: "Bid", fits: hasBid, run: changeBid },
];

export function textColumn(title, tags) {
  const cell = (row) => [h("b", row.text), h(".reason", stateTag(row) || tags(row), h("small", row.because))];
  return { title, width: "minmax(130px, 3.8fr)", value: (row) => row.text, cell };
}

export const placeColumn = {
  title: "Place",
  width: "minmax(80px, 1.7fr)",
  value: (row) => `${chosen(row).campaign ?? ""} ${chosen(row).ad_group ?? ""}`,
  cell(row, list) {
    const { campaign, ad_group } = chosen(row);
    if (row.action === "block" && !ad_group)
      return h(
        ".place",
        h("span", campaign ?? "Whole account"),
        h("small", campaign ? "Whole campaign" : row.campaigns),
      );
    const moved = edited(row, "campaign", "ad_group");
    const lines = [h("span", row.new_ad_group && !moved && "New: ", ad_group ?? "No ad group"), h("small", campaign)];
    if (!EDITS[1].fits(row)) return h(".place", lines);
    return editor(`button.place${moved}`, "Change the destination", () => move(list, [row]), lines);
  },
};

export const matchColumn = {
  title: "Match",
  width: "60px",
  value: (row) => chosen(row).match_type,
  cell(row, list) {
    const text = capital(chosen(row).match_type);
    if (!isKeyword(row)) return text;
    return editor(
      `button.chip${edited(row, "match_type")}`,
      "Change the match type",
      () => changeMatch(list, [row]),
      text,
    );
  },
};

export const bidColumn = {
  title: "Bid",
  width: "60px",
  number: true,
  value: (row) => chosen(row).bid,
  cell: (row, list) =>
    hasBid(row) && [
      editor(
        `button.chip${edited(row, "bid")}`,
        "Change the bid",
        () => changeBid(list, [row]),
        money(chosen(row).bid),
      ),
      row.previous_bid != null && h("small", `was ${money(row.previous_bid)}`),
    ],
};

/** A column for one of the data's figures. Those marked `wide` give way on a narrow screen. */
export function figure({ key, title, format }, wide = false) {
  const [value, cell] = [(row) => row[key], (row) => format(row[key])];
  return { title, wide, width: "minmax(50px, 0.6fr)", number: true, optional: true, value, cell };
}

/** The detail panel's reason for a row, with its figures and its state. */
export function why(row, title, ...more) {
  const figures = FIGURES.filter(({ key }) => row[key] != null).map(
    ({ key, title, format }) => `${title} ${format(row[key])}`,
  );
  const reverse = row.state === "sent" && [" To reverse it, see ", h("a", { href: "#uploads" }, "Uploads"), "."];
  return h(
    "",
    h("h3", title),
    h("p", capital(row.because)),
    row.state && h("p", h("b", row.state_note), reverse),
    h("small", [...figures, row.currency, row.advertiser].filter(Boolean).join(" · ")),
    more,
  );
}

/** What a negative would block: a few terms, and a button for them all. */
export function wouldBlock(row, list) {
  const columns = [{ title: "Search term", cell: (term) => term.text }, ...FIGURES];
  const all = async () =>
    longTable(columns, (await request("GET", `review/rows/${list}/${row.id}/blocked`)).rows, "search term");
  return h(
    "",
    h("h3", `Would block ${plural(row.blocks, "search term")}`),
    h(
      ".row",
      (row.samples ?? []).map((text) => h("span.chip", text)),
      h("button.button.slim", { onclick: () => report(`What “${row.text}” would block`, all) }, "See all"),
    ),
  );
}
