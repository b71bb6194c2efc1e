"""Drags a chapter's sliders for ten minutes, on the web or in JupyterLab, and reports the memory in use.

Run `python -m benchmarks.memory web` after `make html`, or `python -m benchmarks.memory lab`.
"""

import sys
from collections.abc import Callable

import psutil
from playwright.sync_api import Locator, Page

from benchmarks.timing import heading, row
from tests.browser import SITE, chromium, jupyter_lab, lab_figure, notebook_of, serving
from tests.chapters import figure_cells
from tests.site.driving import ready_figure

CHAPTER = "03-feedforward"
# Shading and contours, a stream, and a stream that trains four networks.
FIGURES = "hidden_space", "features_race", "unit_race"
MINUTES = 10

DRAG = """async (holder, seconds) => {
  const slider = holder.querySelector("input[type=range], .noUi-handle");
  const end = performance.now() + 1000 * seconds;
  let moves = 0;
  for (; performance.now() < end; moves++) {
    const up = moves % 40 < 20;
    if (slider.stepUp) {
      slider.stepUp(up ? 1 : -1);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    } else {
      slider.dispatchEvent(new KeyboardEvent("keydown", { key: up ? "ArrowRight" : "ArrowLeft" }));
    }
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  return moves;
}"""


def megabytes(word: str) -> str:
    """The memory of this run's own processes that have a word in their command."""
    chosen = [child for child in psutil.Process().children(True) if word in " ".join(child.cmdline())]
    return f"{sum(child.memory_full_info().uss for child in chosen) / 1e6:.0f}"


def watch(page: Page, find: Callable[[Page, str], Locator]) -> None:
    tools, moves = page.context.new_cdp_session(page), 0
    heading("Memory", "Minute", "Moves", "Page's process, MB", "Script heap, MB", "Nodes", "Kernel, MB")
    for minute in range(1, MINUTES + 1):
        moves += sum(find(page, name).evaluate(DRAG, 60 / len(FIGURES)) for name in FIGURES)
        tools.send("HeapProfiler.collectGarbage")
        heap, nodes = tools.send("Runtime.getHeapUsage"), tools.send("Memory.getDOMCounters")["nodes"]
        used = megabytes("--type=renderer"), f"{heap['usedSize'] / 1e6:.1f}", nodes, megabytes("ipykernel")
        row([minute, moves, *used])


def on_the_web() -> None:
    with serving(SITE) as site, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.goto(f"{site}book/{CHAPTER}.html")
        watch(page, ready_figure)


def in_the_lab() -> None:
    with jupyter_lab({"trial.ipynb": notebook_of(figure_cells(CHAPTER))}) as run, chromium() as browser:
        watch(run(browser, "trial.ipynb"), lab_figure)


if __name__ == "__main__":
    {"web": on_the_web, "lab": in_the_lab}[sys.argv[1]]()
