"""The widgets, driven as the kernel drives them: from an event loop."""

import asyncio
import math
import subprocess
import sys

from nnlib.figures import (
    Choice,
    Group,
    Line,
    Panel,
    Point,
    Preset,
    Seed,
    Slider,
    Switch,
    live,
    show_source,
    show_table,
)
from nnlib.figures.drawing import Canvas
from nnlib.figures.notebook import NotebookView


def counting_view(seen, frames=5):
    @live(n=Slider(0, 100, 1))
    def figure(n):
        for frame in range(frames):
            seen.append((n, frame))
            yield Panel(Line([0, n + frame]), ylim=(0, 110), title=f"{1 / (n - 13)}")

    view = NotebookView(figure)
    seen.clear()
    return view


def test_quick_moves_draw_only_the_last_and_cancel_the_run():
    async def drag():
        seen = []
        view = counting_view(seen)
        view.inputs["n"][0].value = 2
        while not seen:
            await asyncio.sleep(0)
        for value in range(20, 60):
            view.inputs["n"][0].value = value
        await view.task
        assert seen == [(2, 0), *((59, frame) for frame in range(5))]
        assert view.picture.value == Canvas().png(view.figure(n=59))

    asyncio.run(drag())


def test_step_shows_one_frame_over_the_last_run_and_play_goes_on():
    async def press():
        seen = []
        view = counting_view(seen)
        for expected in [(1, 0)], [(1, 0), (1, 1)]:
            view.step.click()
            await view.task
            assert seen == expected
        second = list(view.figure.frames({}))[1]
        assert view.picture.value == Canvas().png(second, view.figure()) != Canvas().png(second)
        seen.clear()
        view.play.click()
        await view.task
        assert seen == [(1, 2), (1, 3), (1, 4)]

    asyncio.run(press())


def test_an_error_is_shown_until_a_value_works():
    async def drag():
        view = counting_view([])
        for value, fails in (13, True), (14, False):
            view.inputs["n"][0].value = value
            await view.task
            assert ("ZeroDivisionError" in view.error.value) == fails

    asyncio.run(drag())


def test_each_kind_of_control_reaches_the_function():
    calls = []
    controls = {"a": Slider(0.1, 10, 1, log=True), "b": Choice({"x": 1, "y": 2}), "c": Switch(), "d": Seed()}

    @live(**controls, e=Point((0, 1), (0, 2), (0.5, 0.5)))
    def figure(a, b, c, d, e):
        calls.append((a, b, c, d, e.tolist()))
        return Panel(Line([0, 1]))

    async def change():
        view = NotebookView(figure)
        for name, value in {"a": 0.3, "b": "y", "c": True, "d": 7, "e": 2}.items():
            view.inputs[name][-1].value = value
        await view.task

    asyncio.run(change())
    assert calls == [(1, 1, False, 0, [0.5, 0.5]), (0.3, 2, True, 7, [0.5, 2])]


def test_figures_import_nothing_heavier_than_numpy():
    probe = "import sys, nnlib.session; print({'matplotlib', 'ipywidgets', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_listings():
    def double(x):
        """Not shown,
        nor this."""
        return 2 * x

    assert show_source(double) == "```python\ndef double(x):\n    return 2 * x\n```"
    assert show_table(["a", "|b|"], [("c", -0.12345)]).splitlines()[::2] == [
        r"| a | \|b\| |",
        "| c | −0.123 |",
    ]
    row = ["2-fold", "MNIST-1D", "-4.0 ± 0.8", (-1, 2), 2e-14, -math.inf]
    assert show_table(row, []).startswith("| 2-fold | MNIST-1D | −4.0 ± 0.8 | (−1, 2) | 2e−14 | −inf |")


def test_a_preset_sets_every_control_and_runs_once():
    calls = []

    @live(
        Group("All", a=Slider(0.1, 10, 1, log=True), b=Choice([1, 2]), e=Point((0, 1), (0, 2), (0.5, 0.5))),
        Preset("Odd", "Now move b.", a=0.33, e=(1, 2)),
    )
    def figure(a, b, e):
        calls.append((a, b, e.tolist()))
        return Panel(Line([0, 1]))

    async def pick():
        view = NotebookView(figure)
        view.inputs["b"][0].value = "2"
        view.controls.menu.value = "Odd"
        await view.task
        assert calls[1:] == [(0.33, 1, [1, 2])]
        view.inputs["b"][0].value = "2"
        await view.task
        assert (view.controls.menu.value, view.controls.note.value) == (None, "Now move b.")

    asyncio.run(pick())


def test_a_panel_can_keep_the_previous_run_even_if_it_was_cancelled():
    @live(n=Slider(0, 100, 1))
    def figure(n):
        for frame in range(12):
            yield Panel(Line([0, n + frame]), ylim=(0, 120), previous="always")

    async def move():
        view = NotebookView(figure)
        for _ in range(10):
            view.step.click()
            await view.task
        view.inputs["n"][0].value = 50
        await view.task
        view.inputs["n"][0].value = 90
        await view.task
        view.play.click()
        await view.task
        tenth = list(figure.frames({}))[9]
        assert view.picture.value == Canvas().png(figure(n=90), tenth) != Canvas().png(figure(n=90))

    asyncio.run(move())
