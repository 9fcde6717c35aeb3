"""How long the explorer takes to answer a click, in a real browser against the real command.

Run: python benchmarks/exploring.py. It needs playwright and chromium. A time runs, by the page's own clock, from the
click to the first frame painted after the result. Every click counts, the first too, but each problem is solved once
beforehand, so that its kernels are compiled. A pin's time includes the search for fewer changes.
"""

import random
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import csnc

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from browsing import FLAGS, chromium, explorer, new_page, problem_file

CLICKS, PINS = 60, 20
TIMED_CLICK = """async ([selector, section]) => {
  const { on } = await import("csnc/store.js");
  const arrived = new Promise((resolve) => on(section, resolve));
  const began = performance.now();
  document.querySelector(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
  await arrived;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - began;
}"""


def settling(page):
    page.wait_for_selector("#now:has-text('cycle 0:')")
    page.wait_for_selector("body:not(.is-searching)")
    names = csnc.load(problem_file("jets_and_sharks")).hypotheses
    cues, steps = [], []
    for name in random.Random(0).choices(names, k=CLICKS):
        cues.append(page.evaluate(TIMED_CLICK, [f'.node[data-title="{name}"]', "run"]))
        steps.append(page.evaluate(TIMED_CLICK, ["#step", "run"]))
    return [("Jets and Sharks: a cue", cues, 100), ("Jets and Sharks: a step", steps, 100)]


def pinning(page):
    """Each pin turns a hypothesis the other way from the first answer, and is then undone."""
    page.wait_for_selector("#summary:has-text('optimal')")
    times, proved = [], 0
    for name in random.Random(0).sample(csnc.load(problem_file("nurses")).hypotheses, PINS):
        page.fill("#search", name)
        page.press("#search", "Enter")
        button = "first-child" if "not true" in page.inner_text("#details .reading") else "last-child"
        times.append(page.evaluate(TIMED_CLICK, [f"#details .joined :{button}", "answer"]))
        proved += "optimal" in page.inner_text("#summary")
        page.evaluate(TIMED_CLICK, ["#undo", "answer"])
    return [(f"nurses: a pin ({proved} proved best)", times, 1000)]


def main():
    print("| Action | Clicks | Median, ms | Worst, ms | Aim, ms | Within it |\n| --- | --: | --: | --: | --: | --: |")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        for name, measure in (("jets_and_sharks", settling), ("nurses", pinning)):
            csnc.load(problem_file(name)).solve(seed=0)
            with explorer(problem_file(name)) as (_, address):
                page = new_page(browser, address, [])
                for action, times, aim in measure(page):
                    within = sum(time <= aim for time in times)
                    print(f"| {action} | {len(times)} | {median(times):.0f} | {max(times):.0f} | {aim} | {within} |")
                page.close()


if __name__ == "__main__":
    main()
