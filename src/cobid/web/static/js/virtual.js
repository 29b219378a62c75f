import { h } from "./dom.js";

const SPARE = 6;

/** A list of any length that holds elements only for the lines in view. All lines are --row-height high. */
export class VirtualList {
  element = h(".lines", { role: "rowgroup" });
  #drawn = new Map();
  #length = 0;

  /** `lookOf(index)` is a text that changes whenever that line must be drawn again. */
  constructor(scroller, drawLine, lookOf) {
    Object.assign(this, { scroller, drawLine, lookOf });
    scroller.addEventListener("scroll", () => this.#fill(), { passive: true });
    new ResizeObserver(() => this.#fill()).observe(scroller);
  }

  get #height() {
    return parseFloat(getComputedStyle(this.element).getPropertyValue("--row-height"));
  }

  /** The height left for lines under the sticky header. */
  get #room() {
    return this.scroller.clientHeight - this.scroller.firstElementChild.offsetHeight;
  }

  get page() {
    return Math.max(1, Math.floor(this.#room / this.#height));
  }

  redraw(length) {
    this.#length = length;
    this.#drop((index, line) => index >= length || line.look !== this.lookOf(index));
    this.element.style.height = `calc(${length} * var(--row-height))`;
    this.#fill();
  }

  reveal(index) {
    const top = index * this.#height;
    this.scroller.scrollTop = Math.min(top, Math.max(this.scroller.scrollTop, top + this.#height - this.#room));
  }

  #drop(stale) {
    for (const [index, line] of this.#drawn) {
      if (!stale(index, line)) continue;
      line.remove();
      this.#drawn.delete(index);
    }
  }

  #fill() {
    if (!this.scroller.clientHeight) return;
    const height = this.#height;
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / height) - SPARE);
    const end = Math.min(this.#length, first + this.page + 2 * SPARE);
    this.#drop((index) => index < first || index >= end);
    for (let index = end - 1; index >= first; index--) {
      if (this.#drawn.has(index)) continue;
      const line = Object.assign(this.drawLine(index), { look: this.lookOf(index) });
      line.style.top = `${index * height}px`;
      this.element.insertBefore(line, this.#drawn.get(index + 1) ?? null);
      this.#drawn.set(index, line);
    }
  }
}
