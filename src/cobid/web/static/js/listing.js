// Which rows of a list are shown, in what order, and which are pointed at or selected. No elements here.
import { chosen, keywordText, verdictOf } from "./state.js";

const collator = new Intl.Collator(undefined, { numeric: true });

export class Listing {
  filter = { verdict: "open", search: "", place: null, group: "" };
  sort = null; // {value(row), descending}; null keeps the server's order
  rows = [];
  counts = {};
  selected = new Set();
  cursor = 0;
  #all = [];
  #matching = [];

  /** `groupOf` gives the value of a row that `filter.group` is compared with. */
  constructor(groupOf) {
    this.groupOf = groupOf;
  }

  /** Apply the filter and the order. A decision alone does not, so that rows never move under the pointer. */
  arrange(all = this.#all) {
    this.#all = all;
    const { verdict, search, place, group } = this.filter;
    const words = search.toLowerCase().split(" ").filter(Boolean);
    this.#matching = all.filter((row) => {
      const { campaign, ad_group } = chosen(row);
      if (place && (campaign !== place.campaign || ("ad_group" in place && ad_group !== place.ad_group))) return false;
      if (group && this.groupOf(row) !== group) return false;
      const text = words.length && keywordText(row);
      return words.every((word) => text.includes(word));
    });
    this.rows = this.#sorted(this.#matching.filter((row) => !verdict || verdictOf(row) === verdict));
    this.selected.clear();
    this.cursor = 0;
    this.recount();
  }

  #sorted(rows) {
    if (!this.sort) return rows;
    const sign = this.sort.descending ? -1 : 1;
    const compare = ([a], [b]) =>
      a == null || b == null
        ? (a == null) - (b == null)
        : sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    return rows
      .map((row) => [this.sort.value(row), row])
      .sort(compare)
      .map(([, row]) => row);
  }

  recount() {
    this.counts = { open: 0, accepted: 0, rejected: 0, "": this.#matching.length };
    for (const row of this.#matching) this.counts[verdictOf(row)]++;
  }

  get current() {
    return this.rows[this.cursor];
  }

  /** What an action applies to: the selection, or else the current row. */
  get targets() {
    return this.selected.size ? [...this.selected] : this.rows.slice(this.cursor, this.cursor + 1);
  }

  /** With `extend`, every row passed on the way is selected. */
  moveTo(index, extend = false) {
    const from = this.cursor;
    this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
    if (!extend) return;
    for (const row of this.rows.slice(Math.min(from, this.cursor), Math.max(from, this.cursor) + 1))
      this.selected.add(row);
  }

  toggle() {
    if (this.current && !this.selected.delete(this.current)) this.selected.add(this.current);
  }

  selectAll(wanted) {
    this.selected = new Set(wanted ? this.rows : []);
  }
}
