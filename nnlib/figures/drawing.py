"""Draws scenes with matplotlib: for notebooks, and for readers without JavaScript.

Pillow sets the text that changes from frame to frame, since matplotlib takes ten times as long over it.
"""

from __future__ import annotations

import functools
import io
from typing import TYPE_CHECKING, Any

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, TransformedBbox

from nnlib.figures.marks import ROW
from nnlib.figures.palette import COLORS

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from nnlib.figures.scene import Scene
    from nnlib.figures.shapes import Shape

# At this resolution a point is a pixel, so sizes mean the same as on the web.
_DPI = 72
_WIDTH, _LOWEST, _TALLEST = 780, 100, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 14, 28, 44
_TIGHT = 8
_KEY_ROW = 17
# How strongly a previous run's lines show, by the panel's `previous`.
_FAINT = {"running": 0.2, "always": 0.3}
_MARKERS = {"circle": "o", "ring": "o", "square": "s", "cross": "x"}
_SYMBOLS = {"line": "━", "dashed": "╍", "circle": "●", "ring": "○", "square": "■", "cross": "✕"}
_ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}


class Canvas:
    """Draws one figure's frames. The axes are most of the work, so they are kept until they change."""

    def __init__(self) -> None:
        self._layout: object = None

    def png(self, scene: Scene, previous: Scene | None = None, running: bool = True) -> bytes:
        """A scene as a picture, over the faint lines of a previous run in the panels that want them."""
        layout = [panel["frame"] for panel in scene], _arrange(scene)
        if layout != self._layout:
            self._draw_axes(scene)
            self._layout = layout
        self._canvas.restore_region(self._background)  # type: ignore[no-untyped-call]
        for index, (axes, panel) in enumerate(zip(self._axes, scene, strict=True)):
            before = previous[index] if previous and index < len(previous) else None
            when = panel["frame"]["previous"]
            wanted = when == "always" or (when == "running" and running)
            traces = before["shapes"] if wanted and before and before["frame"] == panel["frame"] else []
            for shape in [
                *({**s, "opacity": _FAINT[when] * s["opacity"]} for s in traces if s.get("trace")),
                *panel["shapes"],
            ]:
                if shape["kind"] != "text":
                    artist = artist_of(shape, axes)
                    artist.set_figure(self._canvas.figure)
                    axes.draw_artist(artist)
        rgba = np.asarray(self._canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        pixels, picture = PIL.Image.fromarray(rgba).convert("RGB"), io.BytesIO()
        for axes, panel in zip(self._axes, scene, strict=True):
            _write(pixels, axes, panel)
        pixels.save(picture, "png", compress_level=1)
        return picture.getvalue()

    def _draw_axes(self, scene: Scene) -> None:
        boxes, total = _arrange(scene)
        figure = Figure((_WIDTH / _DPI, total / _DPI), dpi=_DPI, facecolor="white")
        self._canvas, self._axes = FigureCanvasAgg(figure), []
        for panel, (left, top, width, height) in zip(scene, boxes, strict=True):
            axes = figure.add_axes(
                (left / _WIDTH, 1 - (top + height) / total, width / _WIDTH, height / total)
            )
            style_axes(axes, panel["frame"])
            self._axes.append(axes)
        self._canvas.draw()  # type: ignore[no-untyped-call]
        self._background = self._canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]


@functools.cache
def _font(size: float) -> PIL.ImageFont.FreeTypeFont:
    return PIL.ImageFont.truetype(findfont("DejaVu Sans"), size)


def _write(pixels: PIL.Image.Image, axes: Axes, panel: dict[str, Any]) -> None:
    """A panel's title, its key and its text shapes. Pillow counts rows from the top."""
    pen = PIL.ImageDraw.Draw(pixels, "RGBA")
    left, baseline = axes.bbox.x0, pixels.height - axes.bbox.y1 - 8
    for row in reversed(_key_rows(panel["key"], axes.bbox.width)):
        for offset, text, color in row:
            pen.text((left + offset, baseline), text, color, _font(12), "ls")
        baseline -= _KEY_ROW
    pen.text((left, baseline), panel["title"], _hex("ink"), _font(13), "ls")
    for shape in panel["shapes"]:
        if shape["kind"] == "text":
            x, y = axes.transAxes.transform(shape["at"])
            at, font, anchor = (x, pixels.height - y), _font(shape["size"]), _ANCHORS[shape["anchor"]]
            ink = 1 - min(shape["opacity"], 1) * (1 - np.array(to_rgb(_hex(shape["color"]))))
            pen.rectangle(pen.textbbox(at, shape["text"], font, anchor, stroke_width=1), "#ffffffc0")
            pen.text(at, shape["text"], to_hex(tuple(ink)), font, anchor)


def _rows(scene: Scene) -> list[list[tuple[dict[str, Any], float]]]:
    """The panels row by row, each with its width."""
    rows: list[list[tuple[dict[str, Any], float]]] = []
    filled = ROW
    for panel in scene:
        span = panel["frame"]["span"] or ROW // (2 if len(scene) == 4 else min(len(scene), 3))
        if filled + span > ROW:
            rows.append([])
            filled = 0
        rows[-1].append((panel, _WIDTH * span / ROW))
        filled += span
    return rows


def _arrange(scene: Scene) -> tuple[list[tuple[float, float, float, float]], int]:
    """The left, top, width and height of each panel's axes, and the height of the picture."""
    boxes, above = [], 0.0
    for row in _rows(scene):
        start, key_rows, depth, placed = 0.0, 0, 0.0, []
        for panel, cell in row:
            frame = panel["frame"]
            tight = frame["span"] and not frame["axes"]
            left, right, bottom = (_TIGHT,) * 3 if tight else (_LEFT, _RIGHT, _BOTTOM)
            room = max(cell - left - right, 1)
            height = min(
                max(room * frame["aspect"], 0 if frame["equal"] or not frame["span"] else _LOWEST), _TALLEST
            )
            width = height / frame["aspect"] if frame["equal"] else room
            placed.append((start + left + (room - width) / 2, width, height))
            key_rows = max(key_rows, len(_key_rows(panel["key"], room)))
            start, depth = start + cell, max(depth, height + bottom)
        top = above + _TOP + _KEY_ROW * key_rows
        boxes += [(left_edge, top, width, height) for left_edge, width, height in placed]
        above = top + depth
    return boxes, round(above)


def _hex(color: str) -> str:
    return COLORS[color][0] if color in COLORS else color


def _key_rows(key: list[dict[str, Any]], width: float) -> list[list[tuple[float, str, str]]]:
    rows: list[list[tuple[float, str, str]]] = []
    offset = np.inf
    for entry in key:
        text = f"{_SYMBOLS[entry['symbol']]} {entry['text']}"
        if offset + 7 * len(text) > width + _RIGHT:
            rows.append([])
            offset = 0
        rows[-1].append((offset, text, _hex(entry["color"])))
        offset += 7 * len(text) + 20
    return rows


def style_axes(axes: Axes, frame: dict[str, Any]) -> None:
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        wanted = frame[name]
        axes.set(**{f"{name}scale": "log" if wanted["log"] else "linear"})
        axis.set_label_text(wanted["label"], size=12, color=_hex("ink"), parse_math=False)
        if wanted["ticks"] is None:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        else:
            axis.set_ticks([at for at, _ in wanted["ticks"]], [text for _, text in wanted["ticks"]])
        axes.set(**{f"{name}lim": (wanted["low"], wanted["high"])})
    axes.minorticks_off()
    axes.spines[:].set_visible(False)
    axes.tick_params(labelsize=11, colors=_hex("gray"), length=0, pad=5)
    axes.grid(color="#e4e6e9", linewidth=1)
    if not frame["axes"]:
        axes.set_axis_off()


def artist_of(shape: Shape, axes: Axes) -> Artist:
    """Any shape but text."""
    if shape["kind"] == "image":
        return BboxImage(
            TransformedBbox(Bbox(shape["box"]), axes.transAxes),
            data=shape["pixels"],
            origin="upper",
            interpolation="bilinear" if shape["smooth"] else "nearest",
        )
    color = _hex(shape["color"])
    common = {"transform": axes.transAxes, "alpha": shape["opacity"]}
    match shape["kind"]:
        case "line":
            dashes = (0, (4, 3)) if shape["dashed"] else "solid"
            return LineCollection(
                shape["pieces"],
                colors=color,
                linewidths=shape["width"],
                linestyles=[dashes],
                joinstyle="round",
                **common,
            )
        case "area":
            return PolyCollection(shape["pieces"], facecolors=color, linewidths=0, **common)
        case "dots":
            return Line2D(
                *shape["at"].T,
                linestyle="none",
                color=color,
                marker=_MARKERS[shape["shape"]],
                markersize=2 * shape["size"],
                markerfacecolor="white" if shape["shape"] == "ring" else color,
                markeredgewidth=1.5 if shape["shape"] in ("ring", "cross") else 0,
                **common,
            )
        case _:
            start, end = shape["at"]
            return FancyArrowPatch(
                start,
                end,
                arrowstyle="->",
                mutation_scale=12,
                shrinkA=0,
                shrinkB=0,
                color=color,
                lw=shape["width"],
                **common,
            )
