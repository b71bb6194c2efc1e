"""What every chapter owes its reader, beyond running from top to bottom, which nbval tests."""

import json
import math
import re

import numpy as np
import pytest

from nnlib.figures import Figure
from nnlib.figures.drawing import Canvas
from nnlib.figures.scene import to_json
from nnlib.symbolic import assert_alterations_rejected, collect_claims
from tests.browser import live_pages
from tests.chapters import cells_of, claim_cells, figure_cells, graded_exercises, run

each_chapter = pytest.mark.parametrize("name", live_pages())
each_page_with_claims = pytest.mark.parametrize("name", [*live_pages(), "appendix/matrix-calculus"])


@each_page_with_claims
def test_each_claim_is_rejected_once_its_last_line_is_altered(name):
    with collect_claims() as claims:
        run(name, claim_cells(name))
    statuses = [claim.status for claim in claims if claim.status != "definition"]
    assert statuses.count("argued") <= 0.1 * len(statuses)
    assert assert_alterations_rejected(claims) >= len(statuses) - statuses.count("argued") > 0


def corners(figure):
    """Each control at each extreme, and then a seeded sample of the corners where all are at one."""
    extremes = {name: control.extremes() for name, control in figure.controls.items()}
    yield from ({name: value} for name, values in extremes.items() for value in values)
    counts = [len(values) for values in extremes.values()]
    total = math.prod(counts)
    for index in np.random.default_rng(0).choice(total, min(16, total), replace=False):
        picks = np.unravel_index(index, counts)
        yield {name: values[pick] for (name, values), pick in zip(extremes.items(), picks, strict=True)}


def shows_data(panel):
    """Whether a panel has more than its axes and its guide lines."""
    guides = [shape for shape in panel["shapes"] if shape["kind"] == "line" and not shape["trace"]]
    content = [shape for shape in panel["shapes"] if shape not in guides and shape.get("color") != "gray"]
    return any(shape.get("pieces") or shape.get("at") or shape.get("pixels") for shape in content)


@each_chapter
def test_each_figure_draws_something_on_still_axes_at_its_extremes(name):
    figures = [value for value in run(name, figure_cells(name)).values() if isinstance(value, Figure)]
    assert figures
    for figure in figures:
        canvas, axes = Canvas(), [panel["frame"] for panel in figure()]
        for values in corners(figure):
            scene = figure(**values)
            assert canvas.png(scene)
            assert all(map(shows_data, json.loads(to_json(scene)))), (figure.name, values)
            if not any(
                figure.controls[control].describe()["kind"] in ("choice", "switch") for control in values
            ):
                assert [panel["frame"] for panel in scene] == axes, (figure.name, values)


@each_page_with_claims
def test_the_source_keeps_the_conventions(name):
    for number, cell in enumerate(cells_of(name), 1):
        if cell.cell_type == "markdown":
            assert "$$" not in cell.source, f"cell {number}: a displayed equation must be a claim"
            # The web replaces a citation's words, and puts an equation's number after its link.
            citations = re.findall(r"\[([^][]*)\]\([./]*references\.bib", cell.source)
            assert all(re.search(r"\(\d{4}[a-z]?\)$", words) for words in citations), f"cell {number}"
            assert not re.search(r"#equation-[\w-]+\)\s+[$\d]", cell.source), f"cell {number}"
            continue
        assert not cell.outputs and cell.execution_count is None, f"cell {number}: commit no outputs"
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            assert cell.source.startswith("# "), f"cell {number}: a folded cell shows its first line"
        elif "@live(" not in cell.source:
            assert cell.source.count("\n") < 35, f"cell {number}: a visible cell fits on a screen"


def spoil(result, change):
    if isinstance(result, tuple | list):
        return [*result[:-1], spoil(result[-1], change)]
    return change(np.asarray(result, dtype=float))


@each_chapter
def test_a_chapter_has_exercises_and_they_refuse_cheap_answers(name):
    count = sum("exercise" in cell.metadata for cell in cells_of(name))
    graded = graded_exercises(name)
    assert name == "index" or (8 <= count <= 12 and len(graded) >= 5)
    changes = [
        np.zeros_like,
        np.ones_like,
        np.negative,
        lambda x: x * np.nan,
        lambda x: x[None],
        lambda x: 1.2 * x,
    ]
    for title, exercise in graded.items():
        if exercise.kind == "code":
            for change in changes:

                def cheap(*arguments, solution=exercise.solution, change=change):
                    return spoil(solution(*arguments), change)

                assert exercise.check(cheap).status == "wrong" or (
                    exercise.measure and change is np.negative
                ), title
        elif exercise.kind != "choice":
            assert len(exercise.mistakes) >= 2
            for answer in "0", f"-({exercise.right[0]})", f"1.05 ({exercise.right[0]})":
                assert exercise.check(answer).status == "wrong", title
