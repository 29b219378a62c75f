// Files in, what was recognised in them, the build's progress, and the settings.
import { request } from "../api.js";
import { changed, h, icon, show } from "../dom.js";
import { listen, refresh, state } from "../state.js";
import { settings } from "./settings.js";
import { capital, count, heading, notices, plural, table, toast } from "../widgets.js";

const [drop, problems, progress, figures, files] = [
  h(".drop.empty"),
  h(".stack"),
  h(".card"),
  h(".figures"),
  h(".card.flush"),
];
const removed = h(".row");
const picker = h("input", {
  type: "file",
  multiple: true,
  hidden: true,
  onchange: () => (upload([...picker.files]), (picker.value = "")),
});
const GUIDE = [
  [
    "Get your report",
    "In Google Ads, open the search terms report, choose the last 90 days and download it. The keyword and negative keyword reports make the checks complete.",
  ],
  [
    "Review",
    "Accept or reject each piece of advice. Every decision is saved at once, and still holds with next week’s report.",
  ],
  ["Upload", "Download one file in your platform’s layout and import it. New keywords arrive paused."],
];
const guide = h(
  ".fields.guide",
  GUIDE.map(([title, text], index) =>
    h(".card", h("span.tag.info", `Step ${index + 1}`), h("h2", title), h("p.muted", text)),
  ),
);
const sending = new Set();
let refusals = [];
let sources = [];

export async function upload(chosen) {
  refusals = [];
  for (const file of chosen) sending.add(file);
  for (const file of chosen) {
    draw();
    try {
      const most = state.status.upload_bytes;
      if (!most) throw new Error("this server reads a built index, and takes no files.");
      if (file.size > most)
        throw new Error(`it is larger than ${count(most / 1e6)} MB. Zip it, or give it to cobid build.`);
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => Promise.reject(new Error("drop the files, not their folder.")));
      const answer = await request("POST", `review/files?name=${encodeURIComponent(file.name)}`, file);
      if (!answer.new) toast(`${file.name} is here already`);
    } catch (error) {
      refusals.push(error.message.startsWith(file.name) ? error.message : `${file.name}: ${error.message}`);
    }
    await refresh();
    sending.delete(file);
  }
  draw();
}

/** For a view that takes files itself: it stays on screen unless a file is refused. */
export async function uploadHere(chosen) {
  await upload(chosen);
  if (refusals.length) location.hash = "data";
  else if (chosen.length) toast(`Added ${chosen.map((file) => file.name).join(", ")} to the data`);
}

/** With phrases and no account, there is nothing to advise. */
export const firstView = () => (state.status.figures?.ad_groups || state.status.figures?.campaigns ? "advice" : "plan");

function change(method, path, done) {
  request(method, `review/files/${path}`)
    .then(done, (error) => toast(error.message, { bad: true }))
    .then(refresh);
}

const restore = (file) => change("POST", `${file.id}/restore`, () => toast(`Put back ${file.name}`));
const remove = (file) => change("DELETE", file.id, () => toast(`Removed ${file.name}`, { undo: () => restore(file) }));

function remarks({ file, first, skipped = {}, total_agrees, hidden_spend_share }) {
  return [
    first && notices(file.notes),
    Object.entries(skipped).map(([reason, rows]) => h("small", `Skipped: ${reason} (${count(rows)})`)),
    total_agrees != null &&
      h(
        "small",
        total_agrees ? "Agrees with the file’s own total" : h("span.tag.warn", "Differs from the file’s own total"),
      ),
    hidden_spend_share > 0 &&
      h("small", `The platform hides the search terms of ${Math.round(100 * hidden_spend_share)}% of spend`),
  ];
}

const NOUNS = { searches: "search term", keywords: "keyword", negatives: "negative" };
const FILE_COLUMNS = [
  { title: "File", cell: ({ file, sheet }) => [h("b", file.name), h("small", sheet)] },
  { title: "Recognised as", cell: ({ kind, period }) => [capital(kind), h("small", period)] },
  {
    title: "Holds",
    cell: (row) =>
      Object.entries(NOUNS)
        .filter(([key]) => row[key])
        .map(([key, noun]) => h("", plural(row[key], noun))),
  },
  { title: "Checks", cell: remarks },
  {
    title: "",
    number: true,
    cell: ({ file, first }) =>
      first &&
      (file.id
        ? h("button.button.slim", { "aria-label": `Remove ${file.name}`, onclick: () => remove(file) }, "Remove")
        : h("small", "Given at start")),
  },
];

function drawProgress({ working, steps, snapshot, error }) {
  const busy = working || sending.size > 0;
  const line = ({ description, finished, total, done }) =>
    h(
      "li.row",
      finished ? icon("accept") : h(".spinner"),
      description,
      !finished && total > 1 && h("progress", { max: total, value: done }),
    );
  const uploading = [...sending].map((file) => ({ description: `Checking ${file.name}` }));
  const ready = h(
    ".row",
    h("span.tag.good", "Ready"),
    h("span.grow", "The lists are up to date with these files."),
    h("a.button.primary", { href: `#${firstView()}` }, firstView() === "plan" ? "Plan a campaign" : "See the advice"),
  );
  progress.hidden = !busy && (!snapshot || Boolean(error));
  show(
    progress,
    busy ? h("ul.steps", { "aria-label": "Progress" }, [...uploading, ...(working ? steps : [])].map(line)) : ready,
  );
}

function draw() {
  const { status } = state;
  // Redrawing what has not changed would take the focus from the keyboard's user.
  const facts = [{ ...status, revision: 0, last_change: 0 }, sources, refusals, sending.size];
  if (!status || !changed(files, facts)) return;
  guide.hidden = !drop.classList.toggle("first", !status.snapshot && !status.files.length);
  if (status.upload_bytes) {
    show(
      drop,
      icon("upload"),
      h("h2", "Drop your downloads here"),
      h(
        "p",
        "Search terms, keyword and negative keyword reports from Google, Microsoft, Amazon or Apple, a keyword tool’s export, or a query log. Leave them just as you downloaded them.",
      ),
      h(`button.button${status.snapshot ? "" : ".primary"}`, { onclick: () => picker.click() }, "Choose files"),
    );
  } else
    show(
      drop,
      icon("data"),
      h("h2", "Serving a built index"),
      h("p", "When it is built again, this page follows by itself."),
    );
  const failed = status.error && !status.working ? [`The latest files are not in use. ${status.error}`] : [];
  problems.hidden = !refusals.length && !failed.length && !status.notes.length;
  show(problems, notices([...refusals, ...failed], "bad"), notices(status.notes));
  drawProgress(status);
  const tiles = {
    campaigns: "Campaigns",
    ad_groups: "Ad groups",
    keywords: "Keywords",
    negatives: "Negatives",
    searches: "Search terms",
  };
  show(
    figures,
    status.figures &&
      Object.entries(tiles).map(([key, title]) => h(".card", h("b", count(status.figures[key])), h("small", title))),
  );
  const rows = [...sources, ...status.files].flatMap((file) =>
    (file.tables.length ? file.tables : [{}]).map((row, index) => ({ ...row, file, first: !index })),
  );
  show(files, table(FILE_COLUMNS, rows));
  const back = (file) =>
    h("button.button.slim", { onclick: () => restore(file) }, icon("undo"), `Put back ${file.name}`);
  show(removed, status.removed.map(back));
  removed.hidden = !status.removed.length;
  files.hidden = !rows.length;
  figures.hidden = settings.hidden = !status.snapshot;
}

listen("status", draw);

async function enter() {
  sources = await request("GET", "review/sources").catch(() => sources);
  draw();
}

export const data = {
  name: "data",
  enter,
  element: h(
    "section.view",
    heading(
      "Your data",
      "Files stay on the computer that runs cobid. Your decisions are kept when you add or remove them.",
    ),
    drop,
    picker,
    problems,
    progress,
    figures,
    files,
    removed,
    settings,
    guide,
  ),
};
