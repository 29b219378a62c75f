"""How quickly the review page responds, in headless Chromium.

python benchmarks/clients.py make big --clients 1 --rows 300000
python benchmarks/page.py big/client-01     # or any other sources
"""

import shutil
import sys
from contextlib import ExitStack
from time import perf_counter

import numpy as np
from playwright.sync_api import sync_playwright
from serve import serving

# Each frame jumps further than a screen, so every line in view is drawn anew.
SCROLL = """async grid => {
  const times = [];
  for (let frame = 0; frame < 300; frame++) {
    const start = performance.now();
    grid.scrollTop += 5000;
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    with sync_playwright() as playwright, ExitStack() as stack:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(600_000)
        lines = page.locator(".view:visible .lines > [role=row]")
        first = lines.first

        def timed(name, *actions):
            start = perf_counter()
            for action in actions:
                action()
            page.evaluate(PAINTED)
            print(f"{name:>24}: {1000 * (perf_counter() - start):6.0f} ms")

        def keys(*names):
            return lambda: [page.keyboard.press(name) for name in names]

        def start():
            page.goto(f"http://127.0.0.1:{stack.enter_context(serving(*sys.argv[1:]))}/")

        def decide(row):
            """Until the row shows as accepted, which it does only once that is on disk."""
            accepted = f"document.querySelectorAll('.view:not([hidden]) [data-verdict=accepted]').length > {row}"
            timed("a decision", keys("a"), lambda: page.wait_for_function(f"() => {accepted}"))

        timed("start to the first list", start, first.wait_for)
        for row in range(min(3, lines.count())):
            decide(row)
        timed("the negatives", keys("3"), page.locator("#negatives-0").wait_for)
        for row in range(min(3, lines.count())):
            decide(row)
        timed("the keywords", keys("2"), page.locator("#keywords-0").wait_for)
        timed("reload", page.reload, first.wait_for)
        print(page.locator(".bulk:visible .grow").inner_text())
        frames = page.locator(".grid:visible").evaluate(SCROLL)
        print("scrolling: median frame {:.0f} ms, p99 {:.0f} ms".format(*np.percentile(frames, [50, 99])))
        timed("jump to the top", keys("Home"))
        decide(0)
        for column in ("Fit", "Keyword"):
            page.get_by_role("button", name=column, exact=True).focus()
            timed(f"sort by {column.lower()}", keys("Enter"))
        timed("search", keys("/", "k"))
        keys("Backspace", "Enter")()
        timed("reject all", keys("Control+a", "r"), page.locator("[data-verdict=rejected]:visible").first.wait_for)


if __name__ == "__main__":
    main()
