import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnlib.figures import (
    Arrow,
    Band,
    Bars,
    Contour,
    Group,
    Image,
    Line,
    Panel,
    Paths,
    Points,
    Preset,
    Rule,
    Slider,
    Text,
    live,
)
from nnlib.figures.drawing import Canvas
from nnlib.figures.geometry import clip_line
from nnlib.figures.scene import compose, to_json


def scene_of(*marks, **options):
    return live()(lambda: Panel(*marks, **options))()


def shapes(scene, kind):
    return [shape for shape in scene[0]["shapes"] if shape["kind"] == kind]


def words(scene):
    return [entry["text"] for entry in shapes(scene, "text") + scene[0]["key"]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**6))
def test_clipping_keeps_exactly_the_length_that_is_inside(seed):
    points = np.random.default_rng(seed).uniform(-1, 2, (6, 2))
    along = np.linspace(points[:-1], points[1:], 4001)
    share_inside = ((along >= 0) & (along <= 1)).all(axis=2).mean(axis=0)
    expected = share_inside @ np.linalg.norm(np.diff(points, axis=0), axis=1)
    length = sum(np.linalg.norm(np.diff(piece, axis=0), axis=1).sum() for piece in clip_line(points))
    assert length == pytest.approx(expected, abs=0.005)


def test_a_logarithmic_axis_places_points_by_their_exponent():
    (line,) = shapes(scene_of(Line([1, 10, 100]), ylim=(1, 100), xlim=(0, 2), log_y=True), "line")
    assert np.allclose(line["pieces"][0], [[0, 0], [0.5, 0.5], [1, 1]])


@pytest.mark.parametrize(
    ("mark", "said"),
    [
        (Line([1, 2, np.inf]), ["diverged"]),
        (Line([np.nan, np.nan], label="run"), ["run (diverged)"]),
        (Points([0], [np.nan], label="dot"), ["dot (diverged)"]),
        (Image([[np.nan]]), ["diverged"]),
        (Line([1e300, 1e301]), ["off the scale"]),
        (Line([0, 0], label="run"), ["run (off the scale)"]),
        (Line([1, 0]), []),
        (Line([]), []),
    ],
)
def test_what_cannot_be_drawn_is_said(mark, said):
    assert words(scene_of(mark, xlim=(0, 2), ylim=(0.1, 10), log_y=True)) == said


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(), min_size=2, max_size=5), st.booleans())
def test_any_numbers_give_a_scene_that_both_views_can_take(values, log):
    a, b = values[:2]
    marks = [
        Line(values, label="a"),
        Points(values, values),
        Bars(values),
        Band(values, values, b),
        Rule(y=a),
    ]
    marks += [Arrow((a, b), (b, 1)), Text(a, b, "t"), Image([values]), Contour(lambda p: a * p[:, 0] + b)]
    marks += [Paths([[(a, b), (b, 1)]])]
    scene = scene_of(marks, log_y=log)
    for shape in json.loads(to_json(scene))[0]["shapes"]:
        for positions in [shape.get("at", []), *shape.get("pieces", [])]:
            assert np.all(np.abs(np.array(positions) - 5000) <= 5200)
    assert Canvas().png(scene).startswith(b"\x89PNG")


def test_labels_of_lines_that_end_together_do_not_overlap():
    scene = scene_of([Line([0, 1], label=f"line {n}") for n in range(4)])
    assert np.diff(sorted(shape["at"][1] for shape in shapes(scene, "text"))).min() > 0.06


@pytest.mark.parametrize("way", [(1, 1), (-1, 1), (-1, -1), (1, -1)])
def test_an_arrows_label_stands_beyond_its_tip(way):
    (panel,) = compose([Panel(Arrow((0, 0), way, label="g"), xlim=(-4, 4), ylim=(-4, 4))], {})
    arrow, label = panel["shapes"]
    assert tuple(np.sign(label["at"] - arrow["at"][-1])) == way
    assert label["anchor"] == ("start" if way[0] > 0 else "end")


def test_open_axes_fit_the_last_opening_frame_and_then_hold_still():
    @live(top=Slider(1, 100, 10))
    def figure(top):
        yield Panel(Line([0, 1]))
        yield Panel(Line([0, top]))

    opening = figure()[0]["frame"]
    assert 10 <= opening["y"]["high"] < 11
    assert all(scene[0]["frame"] == opening for scene in figure.frames({"top": 100}))


def test_a_training_error_is_drawn_over_the_last_frame():
    @live()
    def figure():
        yield Panel(Line([1, 2]))
        raise FloatingPointError

    assert figure()[0]["title"] == "the run diverged" and shapes(figure(), "line")


def test_a_paused_stream_leaves_numpy_warnings_on():
    frames = live()(lambda: (yield Panel(Line(np.ones(2) / 0)))).frames({})
    assert words(next(frames)) == ["diverged"]
    assert np.geterr()["divide"] == "warn"


def test_a_stream_must_end(monkeypatch):
    monkeypatch.setattr("nnlib.figures.figure.MOST_FRAMES", 3)

    @live()
    def figure():
        while True:
            yield Panel(Line([1]))

    with pytest.raises(ValueError, match="within 3 frames"):
        figure()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Line([1, 2], [1, 2, 3]), r"\(2,\) and \(3,\)"),
        (lambda: Line(np.ones((3, 3))), r"\(3, 3\)"),
        (lambda: Paths([[0, 1]]), r"\(N, K, 2\)"),
        (lambda: scene_of(Image([[1]], box=[(0, 0), (2, 2)]), xlim=(0, 1)), "inside its panel"),
        (lambda: Panel(span=13), "span from 1 to 12"),
        (lambda: Panel(previous="yes"), "running, always or never"),
        (lambda: live(Slider(0, 1, 0))(lambda: None), "a Group, a Preset or name=control"),
        (lambda: live(Group("A", a=Slider(0, 1, 0)), a=Slider(0, 1, 0))(lambda a: None), "two for a"),
        (lambda: live(Preset("A", a=2), a=Slider(0, 1, 0))(lambda a: None), "from 0 to 1, got 2"),
        (lambda: live(Preset("A", b=1), a=Slider(0, 1, 0))(lambda a: None), "got one for .'b'"),
        (lambda: Rule(), "either x or y"),
        (lambda: Panel([1, 2]), "got int"),
        (lambda: Panel(ylim=(0, 1), log_y=True), "positive limits"),
        (lambda: scene_of(Line([1], color="mauve")), "mauve"),
        (lambda: scene_of(Contour(lambda p: p)), "one value for each"),
        (lambda: live()(lambda: None)(), "got None"),
    ],
)
def test_a_bad_mark_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_matrix_and_a_function_give_the_same_contour():
    def height(p):
        return p[:, 0] + 2 * p[:, 1]

    of_matrix, of_function = (
        shapes(scene_of(Contour(values, levels=[0.5], resolution=2), xlim=(0, 1), ylim=(0, 1)), "line")[0]
        for values in ([[2, 3], [0, 1]], height)
    )
    assert np.allclose(of_matrix["pieces"], of_function["pieces"])
    assert np.allclose(height(of_matrix["pieces"][0]), 0.5)


def test_an_image_samples_its_function_inside_its_box():
    image = Image(lambda p: p[:, 0] / 4, box=[(4, 100), (2, 10)], resolution=2)
    (shape,) = shapes(scene_of(image, xlim=(0, 4), ylim=(1, 100), log_y=True), "image")
    assert np.allclose(shape["box"], [[0.5, 0.5], [1, 1]])
    assert shape["pixels"][0, :, 3].tolist() == [127, 255]


def test_paths_are_clipped_and_never_joined():
    lines = [[(0, 0), (1, 1)], [(0, 1), (4, 1)]]
    (shape,) = shapes(scene_of(Paths(lines), xlim=(0, 2), ylim=(0, 2)), "line")
    assert np.allclose(shape["pieces"], [[(0, 0), (0.5, 0.5)], [(0, 0.5), (1, 0.5)]])
