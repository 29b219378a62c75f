import { board, figure, titleCell } from "../board.js";
import { h } from "../dom.js";
import { choosePlace } from "../places.js";
import { chosen, decide, saved, state } from "../state.js";
import { bar, capital, count, FIGURES, plural } from "../widgets.js";

const MATCH_TYPES = ["exact", "phrase", "broad"];
const SIGNALS = { first_order: "Bid on together", second_order: "Same intent" };
const TAGS = {
  converted: ["good", "Converted"],
  "other campaign": ["info", "Other campaign"],
  own: ["", "Your brand"],
  competitor: ["warn", "Rival"],
};
const tag = (name) => Object.hasOwn(TAGS, name) && h(`span.tag.${TAGS[name][0]}`, TAGS[name][1]);

async function changeMatch(rows) {
  await saved();
  const match_type = MATCH_TYPES[(MATCH_TYPES.indexOf(chosen(rows[0]).match_type) + 1) % MATCH_TYPES.length];
  decide("keyword", rows, { match_type }, `Set ${match_type} match for`);
}

async function move(rows) {
  const what = rows.length === 1 ? `“${rows[0].keyword}”` : plural(rows.length, "keyword");
  const place = await choosePlace(`Move ${what}`, chosen(rows[0]).campaign);
  if (place) decide("keyword", rows, place, `Moved to ${place.ad_group}:`);
}

const edited = (row, ...names) => (names.some((name) => chosen(row)[name] !== row[name]) ? ".edited" : "");

function placeCell(row) {
  const { campaign, ad_group } = chosen(row);
  const attributes = {
    tabindex: -1,
    title: "Change the destination",
    disabled: !state.places.length,
    onclick: () => move([row]),
  };
  return h(
    `button.place${edited(row, "campaign", "ad_group")}`,
    attributes,
    h("span", ad_group ?? "No ad group"),
    h("small", campaign),
  );
}

function matchCell(row) {
  const attributes = { tabindex: -1, title: "Change the match type", onclick: () => changeMatch([row]) };
  return h(`button.chip${edited(row, "match_type")}`, attributes, capital(chosen(row).match_type));
}

function detail(row) {
  const figures = FIGURES.filter(({ key }) => row[key] != null).map(
    ({ key, title, format }) => `${title} ${format(row[key])}`,
  );
  const shares = Object.entries(row.signals ?? {}).filter(([, share]) => share >= 0.005);
  const part = ([name, share]) =>
    bar(share, `${SIGNALS[name] ?? capital(name.replaceAll("_", " "))} ${count(Math.round(100 * share))}%`);
  return [
    h(
      "",
      h("h3", `Why “${row.keyword}”`),
      h("p", capital(row.because)),
      h("small", [...figures, row.currency, row.advertiser].filter(Boolean).join(" · ")),
    ),
    shares.length > 0 &&
      h("", h("h3", "What the score rests on"), h(".row", shares.sort((a, b) => b[1] - a[1]).map(part))),
  ];
}

export const keywords = board({
  kind: "keyword",
  title: "Keywords to add",
  purpose:
    "Search terms that fit an ad group and are not keywords yet. Press a to accept, r to reject, ? for more keys.",
  columns: [
    {
      title: "Keyword",
      width: "minmax(170px, 3.8fr)",
      value: (row) => row.keyword,
      cell: (row) => titleCell(row, [row.source, row.brand].map(tag)),
    },
    {
      title: "Ad group",
      width: "minmax(90px, 1.7fr)",
      value: (row) => `${chosen(row).campaign} ${chosen(row).ad_group}`,
      cell: placeCell,
    },
    { title: "Match", width: "64px", value: (row) => chosen(row).match_type, cell: matchCell },
    {
      title: "Score",
      width: "76px",
      number: true,
      value: (row) => row.score,
      cell: (row) => row.score != null && bar(row.score),
    },
    ...FIGURES.map((column) => figure(column, !["clicks", "conversions"].includes(column.key))),
  ],
  edits: [
    { key: "m", title: "Match type", run: changeMatch },
    { key: "d", title: "Move", run: move },
  ],
  groupOf: (row) => row.source,
  needs: "This list comes from a search terms report. With only a query log, use Try and Rivals.",
  anyGroup: "All sources",
  detail,
});
