"""Times each figure and each graded exercise in a real JupyterLab.

A figure is timed from a key on a slider to the new picture, and beside the usual `interact`, which runs the
same function and draws the same shapes in a new pyplot figure.
Run `python -m benchmarks.notebook [PAGE ...]`.
"""

import re
import sys
from statistics import median

import ipywidgets
import matplotlib.pyplot as plt
import nbformat
from IPython.display import display
from playwright.sync_api import Page

from benchmarks.timing import heading, row
from nnlib.figures import Figure, drawing
from nnlib.figures.inputs import widgets_for
from tests.browser import chromium, jupyter_lab, lab_cell, lab_figure, live_pages, notebook_of
from tests.chapters import cells_of, figure_cells

# One stop from the opening value and back, and then both ends.
KEYS = ("ArrowLeft", "ArrowRight", "End", "Home")

PRESS = """async ([holder, handle, key]) => {
  const picture = () => holder.querySelector("img")?.src;
  // The handle's ARIA value is rounded to one decimal, and so misses small moves.
  const place = () => handle.parentNode.style.transform;
  const [before, position] = [picture(), place()];
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const start = performance.now();
  const changed = new Promise((resolve) => {
    const isNew = () => picture() && picture() !== before;
    const observer = new MutationObserver(() => isNew() && resolve(observer.disconnect()));
    observer.observe(holder, { subtree: true, childList: true, attributes: true });
  });
  handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
  // Some keys leave the slider where it is, and some moves leave the picture as it is.
  if (place() === position) return null;
  if (await Promise.race([changed, pause(800).then(() => true)])) return null;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const time = performance.now() - start;
  await pause(60);
  return time;
}"""

RUN_CELL = """async () => {
  const start = performance.now();
  await jupyterapp.commands.execute("notebook:run-cell");
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const time = performance.now() - start;
  const { outputs } = jupyterapp.shell.currentWidget.content.activeCell.model;
  if (!JSON.stringify(outputs.toJSON()).includes('"status":"right"')) throw new Error("refused");
  return time;
}"""


def show_as_usual(figure: Figure) -> None:
    """The figure's first slider, with `interact`. This runs in the notebook."""
    control = next(control for control in figure.describe()["controls"] if control["kind"] == "slider")

    def draw(value: float) -> None:
        scene = next(figure.frames({control["name"]: value}))
        _, panels = plt.subplots(1, len(scene), figsize=(7.8, 3.4), squeeze=False)
        for axes, panel in zip(panels[0], scene, strict=True):
            drawing.style_axes(axes, panel["frame"])
            axes.set_title(f"{panel['title']} {value}")
            for shape in panel["shapes"]:
                if shape["kind"] == "text":
                    axes.text(shape["at"][0], shape["at"][1], shape["text"], transform=axes.transAxes)
                else:
                    axes.add_artist(drawing.artist_of(shape, axes))
        plt.show()

    usual = ipywidgets.interactive(draw, value=widgets_for(control)[0])
    display(usual.add_class(f"live-usual_{figure.name}"))


def trial_of(name: str) -> tuple[nbformat.NotebookNode, list[str], list[str]]:
    """A notebook of the figures, their twins and the graders, and the names of figures and graders."""
    sources, figures, graders = ["from benchmarks.notebook import show_as_usual"], [], []
    for source in figure_cells(name):
        sources.append(source)
        if found := re.search(r"@live\(.*?^def (\w+)", source, re.DOTALL | re.MULTILINE):
            figures.append(found[1])
            sources.append(f"def usual_{found[1]}(): show_as_usual({found[1]})\nusual_{found[1]}()")
    for cell in cells_of(name):
        if found := re.search(r"^(exercise_\d+) = \w+Exercise\(", cell.source, re.MULTILINE):
            graders.append(found[1])
            sources += [cell.source, f"{found[1]}.check({found[1]}.right[0])"]
    return notebook_of(sources), figures, graders


def times_by_slider(page: Page, name: str) -> list[list[float]]:
    holder = lab_figure(page, name)
    # After Step a stream stays paused, and each move draws its first frame alone.
    for step in holder.get_by_role("button", name="Step").all():
        step.click()
    page.wait_for_timeout(300)
    element = holder.element_handle()
    return [
        [time for key in KEYS if (time := page.evaluate(PRESS, [element, handle, key])) is not None]
        for handle in holder.locator(".noUi-handle").element_handles()
    ]


def time_verdict(page: Page, grader: str) -> float:
    lab_cell(page, f"{grader}.check({grader}.right")
    page.wait_for_timeout(200)
    return float(page.evaluate(RUN_CELL))


def main(pages: list[str]) -> None:
    trials = {name: trial_of(name) for name in pages}
    notebooks = {f"timing-{name}.ipynb": trial[0] for name, trial in trials.items()}
    medians, ratios, verdicts = [], [], []
    heading("Figures", "Figure", "Median ms", "Worst ms", "First slider, as a share of `interact`")
    with jupyter_lab(notebooks) as run_notebook, chromium() as browser:
        for name, (_, figures, graders) in trials.items():
            page = run_notebook(browser, f"timing-{name}.ipynb")
            page.wait_for_timeout(4000)  # the kernel is busy for a moment after Run All has returned
            for figure in figures:
                ours, (usual,) = times_by_slider(page, figure), times_by_slider(page, f"usual_{figure}")
                moves = [time for slider in ours for time in slider]
                if not moves:
                    row([f"{name}: {figure}", "no slider changes the first frame", "", ""])
                    continue
                medians.append(median(moves))
                ratios.append(median(ours[0] or moves) / median(usual))
                row([f"{name}: {figure}", f"{medians[-1]:.0f}", f"{max(moves):.0f}", f"{ratios[-1]:.2f}"])
            verdicts += [time_verdict(page, grader) for grader in graders]
            # Its kernel would otherwise stay, with all of its figures.
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
            page.close()
    print(f"\nMedian figure {median(medians):.0f} ms, slowest figure {max(medians):.0f} ms")
    print(f"As a share of `interact`: median figure {median(ratios):.2f}, worst figure {max(ratios):.2f}")
    if verdicts:
        print(f"{len(verdicts)} verdicts: median {median(verdicts):.0f} ms, worst {max(verdicts):.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1:] or live_pages())
