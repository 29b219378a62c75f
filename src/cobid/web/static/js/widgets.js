// Small pieces that several views show.
import { h, icon, show } from "./dom.js";

const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });
const cents = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const count = (value) => (value == null ? "–" : whole.format(value));
export const money = (value) => (value == null ? "–" : cents.format(value));
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => (text ? text[0].toUpperCase() + text.slice(1) : "");
export const split = (text) =>
  text
    .split(/[\n,]/)
    .map((part) => part.trim())
    .filter(Boolean);

export const FIGURES = [
  { key: "impressions", title: "Impr.", format: count },
  { key: "clicks", title: "Clicks", format: count },
  { key: "cost", title: "Cost", format: money },
  { key: "conversions", title: "Conv.", format: count },
  { key: "cpc", title: "CPC", format: money },
  { key: "volume", title: "Volume", format: count },
];

export const FIT = "Fit is how well a keyword suits its ad group. It is not a chance of converting.";
export const PLATFORMS = {
  google: "Google Ads Editor",
  microsoft: "Microsoft Advertising",
  amazon: "Amazon Ads",
  apple: "Apple Ads",
};
const ACTIONS = { add: "good", move: "good", block: "bad", bid: "info", pause: "warn" };
const STATES = { live: "In the account", blocked: "Blocked", sent: "Sent", lapsed: "No longer advised" };

export const where = (row) => [row.campaign ?? row.campaigns, row.ad_group].filter(Boolean).join(" › ");
export const actionTag = (action) => h(`span.tag.${ACTIONS[action] ?? ""}`, capital(action));
export const stateTag = ({ state, state_note }) => state && h("span.tag.state", { title: state_note }, STATES[state]);
export const heading = (title, text, tools) => h("header.row", h(".grow", h("h1", title), h("p", text)), tools);
export const empty = (name, title, text, action) => h(".empty", icon(name), h("h2", title), h("p", text), action);
export const waiting = (text) => h(".empty", h(".spinner"), h("p", text));
export const notices = (texts, tone = "") => texts.map((text) => h(`p.notice.${tone}`, text));
export const field = (label, input, hint) => h("label.field", h("span", label), input, hint && h("small", hint));

export function failure(error) {
  return h(".empty.bad", { role: "alert" }, icon("warning"), h("h2", "That did not work"), h("p", error.message));
}

export function bar(share, label = share.toFixed(2)) {
  return h("span.score", h("i", { style: { "--share": `${100 * share}%` } }), label);
}

/** Columns are {title, cell(row), number?}, or one of FIGURES, which is shown only where some row has it. */
export function table(columns, rows) {
  const shown = columns.filter(({ key }) => !key || rows.some((row) => row[key] != null));
  const look = (column) => (column.key || column.number ? ".number" : "");
  const cell = (column, row) => h(`td${look(column)}`, column.key ? column.format(row[column.key]) : column.cell(row));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        shown.map((column) => h(`th${look(column)}`, column.title)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          shown.map((column) => cell(column, row)),
        ),
      ),
    ),
  );
}

const PAGE = 100;

/** A table of any length, with a count, a search box once it is long, and more rows on request.
 * `tool` makes a control for the rows that the search finds. */
export function longTable(columns, rows, noun, tool) {
  const [body, total, tools] = [h(".card.flush.scroll"), h("span.muted.grow"), h("span")];
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    oninput: () => draw(PAGE),
  });
  const texts = rows.map((row) =>
    Object.values(row)
      .filter((value) => typeof value === "string")
      .join(" ")
      .toLowerCase(),
  );
  function draw(most) {
    const words = search.value.toLowerCase().split(" ");
    const found = rows.filter((_, index) => words.every((word) => texts[index].includes(word)));
    const more = h("button.button.slim.more", { onclick: () => draw(most + 10 * PAGE) }, "Show more");
    show(total, found.length < rows.length && `${count(found.length)} of `, plural(rows.length, noun));
    show(tools, tool && found.length > 1 && tool(found));
    show(body, table(columns, found.slice(0, most)), found.length > most && more);
  }
  draw(PAGE);
  return [h(".row", total, tools, rows.length > 10 && search), body];
}

export function tabs(choices, chosen, choose) {
  return choices.map(([value, ...label]) =>
    h("button", { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) }, label),
  );
}

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form${selector}`, { onsubmit }, children);
}

/** A function that fills `element` with what a task returns, or with its error. A later task supersedes an earlier. */
export function outlet(element, text) {
  let latest;
  return async (task) => {
    latest = task;
    show(element, h(".card", waiting(text)));
    const content = await task().catch((error) => h(".card", failure(error)));
    if (latest === task) show(element, content);
  };
}

let toastTimer;

export function toast(text, { undo, bad } = {}) {
  const element = document.getElementById("toast");
  element.className = bad ? "bad" : "";
  element.hidden = false;
  show(element, h("span", text), undo && h("button", { onclick: undo }, "Undo"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), bad ? 12000 : 4000);
}
