// A new campaign: its ad groups as a picture, and edits to them. The server keeps the plan and makes each edit.
import { setParameters } from "../address.js";
import { request } from "../api.js";
import { askForBid, askForName } from "../dialog.js";
import { h, icon, show } from "../dom.js";
import { choosePlace } from "../places.js";
import { listen, subject } from "../state.js";
import { treemap } from "../treemap.js";
import { capital, count, failure, heading, longTable, money, notices, plural, toast, waiting } from "../widgets.js";
import { briefForm, fillBrief, readPage } from "./brief.js";
import { uploadHere } from "./data.js";

const MOST_TILES = 150;
const VOLUME = { key: "volume", title: "Volume", format: count };
const [tools, making, body] = [h(".row"), h(".stack", { role: "status" }), h(".stack")];
const brief = briefForm(make);
let [plan, group, asking, busy] = [];

const button = (text, onclick, attributes) => h("button.button.slim", { onclick, ...attributes }, text);

async function load() {
  const mine = (asking = {});
  const answer = await request("POST", "review/plan", { group }).catch((error) => error);
  if (mine !== asking) return;
  if (answer instanceof Error) return ((plan = null), show(body, h(".card", failure(answer))));
  const [before, same] = [plan, plan?.version === answer.version];
  [plan, group] = [answer, answer.group];
  setParameters("plan", { group });
  if (!before || JSON.stringify(before.asked) !== JSON.stringify(plan.asked)) {
    fillBrief(plan.asked);
    brief.hidden = Boolean(plan.version);
  }
  if (!same || before.group !== group) draw();
}

async function make(question) {
  if (busy) return;
  busy = true;
  show(making, h(".card", waiting("Choosing and grouping the phrases. The first plan downloads a model of 24 MB.")));
  try {
    await request("POST", "review/plan/new", { ...question, version: plan?.version });
    [group, brief.hidden] = [null, true];
    show(making);
  } catch (error) {
    show(making, h(".card", failure(error)));
  }
  await load();
  busy = false;
}

/** `then` is the ad group to show afterwards. */
async function edit(name, fields, then = group) {
  if (busy) return;
  busy = body.ariaBusy = true;
  const undone = name === "take_back" && `Undone: ${plan.title}`;
  const error = await request("POST", `review/plan/${name}`, { ...fields, version: plan.version }).then(
    () => void (group = then),
    (error) => error,
  );
  await load();
  busy = body.ariaBusy = false;
  if (error) toast(`Not saved. ${error.message}`, { bad: true });
  else toast(undone || plan?.title, { undo: !undone && undo });
}

const undo = () => (plan?.undoable ? edit("take_back") : toast("Nothing to undo"));
const otherGroups = () => plan.groups.filter((one) => one.ad_group !== group);

function choose(name) {
  setParameters("plan", { group: (group = name === group ? null : name) }, true);
  load();
}

async function rename() {
  const name = await askForName(`Rename ${group ?? "the campaign"}`, group ?? plan.groups[0].campaign);
  if (name) edit("rename", { group, name }, group && name);
}

async function merge() {
  const place = await choosePlace(`Merge ${group} into`, null, otherGroups());
  if (place) edit("merge", { group, into: place.ad_group }, place.ad_group);
}

/** For these rows, or with none for all of the ad group or campaign that is shown. */
async function setBid(rows = []) {
  const title = `Bid for ${rows.length ? subject(rows) : `every keyword of ${group ?? "the campaign"}`}`;
  const bid = await askForBid(title, (rows[0] ?? plan.keywords[0]).bid);
  if (bid) edit("set_bid", { group, keywords: rows.map((row) => row.keyword), bid });
}

function keywordTable() {
  const picked = new Set();
  const move = (into) => into && edit("move", { keywords: [...picked], into });
  const title = () => `Move ${plural(picked.size, "keyword")} to`;
  const actions = [
    button("Move to…", async () => move((await choosePlace(title(), null, otherGroups()))?.ad_group)),
    button("Move to a new ad group…", async () => move(await askForName(`${title()} a new ad group`))),
    button("Set their bid…", () => setBid(plan.keywords.filter((row) => picked.has(row.keyword)))),
    button("Remove the keywords", () => edit("remove", { keywords: [...picked] })),
  ];
  const enable = () => actions.forEach((action) => (action.disabled = !picked.size));
  const pick = ({ keyword }) =>
    h("input", {
      type: "checkbox",
      checked: picked.has(keyword),
      "aria-label": `Select ${keyword}`,
      onchange: (event) => (picked[event.target.checked ? "add" : "delete"](keyword), enable()),
    });
  const about = (row) => h("span", h("b", { title: row.because }, row.keyword), !group && h("small", row.ad_group));
  const bid = (row) => h("button.chip", { title: "Change the bid", onclick: () => setBid([row]) }, money(row.bid));
  const columns = [
    { title: "Keyword", cell: (row) => h("label.check", pick(row), about(row)) },
    { title: "Match", cell: (row) => capital(row.match_type) },
    { title: "Bid", number: true, cell: bid },
    VOLUME,
  ];
  enable();
  const more = plan.all > plan.keywords.length && `The most searched of ${count(plan.all)}. An ad group shows its own.`;
  return [longTable(columns, plan.keywords, "keyword"), h(".row.picking", actions, h("small", more))];
}

function negativeTable() {
  const remove = ({ negative }) =>
    !group && button("Remove", () => edit("remove", { negatives: [negative] }), { "aria-label": `Remove ${negative}` });
  const columns = [
    { title: "Negative", cell: (row) => [h("b", row.negative), h("small", capital(row.because))] },
    { title: "Match", cell: (row) => capital(row.match_type) },
    { title: "", number: true, cell: remove },
  ];
  const title = group ? "Negatives that keep it apart from the others" : "Negatives of the whole campaign";
  return plan.negatives.length > 0 && [h("h2", title), longTable(columns, plan.negatives, "negative")];
}

function picture() {
  const measure = plan.groups.some((one) => one.volume > 0) ? "volume" : "keywords";
  const tiles = plan.groups.slice(0, MOST_TILES).map((one) => ({
    name: one.ad_group,
    size: one[measure],
    note: [one.volume != null && count(one.volume), plural(one.keywords, "keyword")].filter(Boolean).join(" · "),
    chosen: one.ad_group === group,
    choose: () => choose(one.ad_group),
  }));
  const which = plan.groups.length > MOST_TILES ? `The ${MOST_TILES} largest ad groups` : "Ad groups";
  return h(
    ".stack.tight",
    treemap("Ad groups", tiles),
    h("small", `${which}, sized by ${measure}. Click one to edit it.`),
  );
}

function groupTable() {
  const name = ({ ad_group }) =>
    h("button.link", { "aria-pressed": ad_group === group, onclick: () => choose(ad_group) }, ad_group);
  const columns = [{ title: "Ad group", cell: name }, { key: "keywords", title: "Keywords", format: count }, VOLUME];
  return longTable(columns, plan.groups, "ad group");
}

function leftOut() {
  const columns = [{ title: "Phrase", cell: (row) => [h("b", row.keyword), h("small", capital(row.because))] }, VOLUME];
  const title = h("summary", "What was left out, and why");
  return plan.left_out.length > 0 && h("details", title, h(".stack", longTable(columns, plan.left_out, "phrase")));
}

let groups = {}; // the list of ad groups stays while only the choice changes, so that it keeps its place and its search

function draw() {
  if (!plan.version) return (show(tools), show(body));
  show(
    tools,
    h("button.button", { onclick: undo, title: plan.title, disabled: !plan.undoable }, icon("undo"), "Undo"),
    h("button.button", { onclick: () => (brief.hidden = !brief.hidden) }, "New plan…"),
    h("a.button.primary", { href: "#download?plan=1" }, icon("download"), "Download…"),
  );
  if (groups.version !== plan.version) groups = { version: plan.version, element: h(".stack", groupTable()) };
  for (const link of groups.element.querySelectorAll(".link")) link.ariaPressed = link.textContent === group;
  const actions = group && [
    button("Merge into…", merge, { disabled: plan.groups.length < 2 }),
    button("Split in two", () => edit("split", { group }, null)),
    button("Remove the ad group", () => edit("remove", { group })),
  ];
  const title = h("h2.grow", group ?? `Campaign: ${plan.groups[0].campaign}`);
  const all = group && h("button.link", { onclick: () => choose(null) }, "Whole campaign ›");
  const always = [button("Rename…", rename), button("Set all bids…", () => setBid())];
  const side = [h(".row", all, title), h(".row", always, actions), keywordTable(), negativeTable()];
  if (!groups.element.isConnected) {
    Object.assign(groups, { picture: h(""), side: h(".stack.chosen") });
    show(body, groups.picture, h(".split", groups.element, groups.side), notices(plan.notes), leftOut());
  }
  show(groups.picture, picture());
  show(groups.side, side);
}

const element = h(
  "section.view",
  heading("Plan a campaign", "Real phrases in tight ad groups. Every edit is saved, and can be undone.", tools),
  brief,
  making,
  body,
);
listen("revised", () => element.hidden || busy || load());

export const planner = {
  name: "plan",
  element,
  keys: { u: undo, "Ctrl+z": undo },
  enter: (parameters) => ((group = parameters.group), load()),
  drop(files) {
    const isPage = (file) => /\.html?$/i.test(file.name);
    brief.hidden = false;
    files.filter(isPage).forEach(readPage);
    uploadHere(files.filter((file) => !isPage(file)));
  },
};
