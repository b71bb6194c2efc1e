"""Reduces one panel's marks to six kinds of shape in the unit square, which is all that a view draws.

Everything that takes judgement happens here, once for both views: clipping, contours, colours, where a label
goes, and how a run that diverged or left the scale is shown.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnlib.figures import marks
from nnlib.figures.geometry import Scale, clip_line, inside
from nnlib.figures.palette import color_of, tint

if TYPE_CHECKING:
    from nnlib.figures.marks import Array

Shape = dict[str, Any]

# A letter's width and a line's height, as shares of the smallest panel that a view draws.
_LETTER, _LINE = 0.026, 0.085
_WHOLE = np.array([[0.0, 0.0], [1.0, 1.0]])
_UP_AND_RIGHT = np.ones(2)
_PLAIN_COLORS = {marks.Contour: "gray", marks.Rule: "gray", marks.Text: "ink", marks.Arrow: "ink"}


class Sketch:
    """The shapes and the key of one panel."""

    def __init__(self, panel: marks.Panel, x: Scale, y: Scale) -> None:
        self.x, self.y, self.legend = x, y, panel.legend
        self.shapes: list[Shape] = []
        self.key: list[dict[str, Any]] = []
        self._labels: list[tuple[float, float, float, Shape]] = []
        self._remarks: set[str] = set()
        uncolored = 0
        for mark in panel.marks:
            color = _PLAIN_COLORS.get(type(mark)) if mark.color is None else mark.color
            self._add(mark, {"color": color_of(color, mark.label, uncolored), "opacity": float(mark.opacity)})
            uncolored += color is None and not isinstance(mark, marks.Image)
        self.shapes += [shape for *_, shape in self._labels]

    def _add(self, mark: marks.Mark, style: Shape) -> None:
        points = self._unit(mark.extent())
        match mark:
            case marks.Line():
                pieces = clip_line(points)
                self._line(pieces, style, mark.width, mark.dashed, trace=True)
                if mark.dots or len(points) == 1:
                    self._dots(points, style, mark.width + 0.6, "circle")
                seen = pieces[-1] if pieces else points[inside(points)]
                self._name(mark, style, points, seen, "dashed" if mark.dashed else "line")
            case marks.Points():
                self._dots(points, style, mark.size, mark.shape)
                self._name(mark, style, points, points[inside(points)], mark.shape)
            case marks.Bars() | marks.Band():
                outlines = points.reshape(-1, 4, 2) if isinstance(mark, marks.Bars) else points[None]
                pieces = [outline[~np.isnan(outline).any(axis=1)].clip(0, 1) for outline in outlines]
                style["opacity"] *= 0.8 if isinstance(mark, marks.Bars) else 0.2
                self.shapes.append({"kind": "area", "pieces": [p for p in pieces if len(p) > 2], **style})
                self._name(mark, style, points, points[~np.isnan(points).any(axis=1)].clip(0, 1), "square")
            case marks.Paths():
                lines = points.reshape(np.shape(mark.points))
                whole = inside(points).all()
                paths = lines if whole else [piece for line in lines for piece in clip_line(line)]
                self._line(paths, style, mark.width, False, trace=False)
                self._name(mark, style, points, points[inside(points)], "line")
            case marks.Contour():
                self._contour(mark, style)
            case marks.Image():
                self._image(mark, points)
            case marks.Arrow():
                for piece in clip_line(points):
                    if np.ptp(piece, axis=0).max() > 1e-3:
                        self.shapes.append({"kind": "arrow", "at": piece, "width": mark.width, **style})
                    self._label(mark.label, piece[-1], style, piece[-1] - piece[0])
            case marks.Text():
                if inside(points).all():
                    self.shapes.append(_text(str(mark.text), points[0], style, mark.anchor, mark.size))
            case marks.Rule():
                self._rule(mark, style)

    def _unit(self, points: Array) -> Array:
        return np.column_stack([self.x.to_unit(points[:, 0]), self.y.to_unit(points[:, 1])])

    def _line(
        self, pieces: Array | list[Array], style: Shape, width: float, dashed: bool, *, trace: bool
    ) -> None:
        self.shapes.append(
            {"kind": "line", "pieces": pieces, "width": width, "dashed": dashed, "trace": trace, **style}
        )

    def _dots(self, points: Array, style: Shape, size: float, shape: str) -> None:
        if shape not in ("circle", "ring", "square", "cross"):
            raise ValueError(f"expected the shape circle, ring, square or cross, got {shape!r}")
        self.shapes.append(
            {"kind": "dots", "at": points[inside(points)], "size": size, "shape": shape, **style}
        )

    def _matrix(self, mark: marks.Contour | marks.Image, box: Array = _WHOLE) -> Array:
        """A mark's values over a box of the unit square, with the top row first."""
        if not callable(mark.values):
            values = np.asarray(mark.values, dtype=float)
            if values.ndim != 2 or not values.size:
                raise ValueError(f"expected a matrix for {type(mark).__name__}(…), got shape {values.shape}")
            return values
        across, up = self.x.part(*box[:, 0]), self.y.part(*box[:, 1])
        x, y = np.meshgrid(across.spread(mark.resolution), up.spread(mark.resolution))
        values = np.asarray(mark.values(np.column_stack([x.ravel(), y.ravel()])), dtype=float)
        if values.size != x.size:
            raise ValueError(f"expected one value for each of {x.size} points, got shape {values.shape}")
        return values.reshape(x.shape)[::-1]

    def _contour(self, mark: marks.Contour, style: Shape) -> None:
        from contourpy import contour_generator

        heights = self._matrix(mark)[::-1]
        finite = heights[np.isfinite(heights)]
        if not finite.size:
            self._remark("diverged", np.array([0.5, 0.5]), style)
            return
        levels = mark.levels
        if isinstance(levels, int):  # levels that enclose evenly growing radii, whatever the function's scale
            levels = np.sort(finite)[(np.linspace(0, 1, levels + 2)[1:-1] ** 2 * finite.size).astype(int)]
        up, across = (np.linspace(0, 1, count) for count in heights.shape)
        curves = contour_generator(across, up, heights, line_type="Separate")
        pieces = [np.asarray(piece) for level in np.ravel(levels) for piece in curves.lines(level)]
        if mark.color is None:
            style["opacity"] *= 0.45
        self._line(pieces, style, mark.width, False, trace=False)
        if mark.label:
            self.key.append({"text": mark.label, "color": style["color"], "symbol": "line"})

    def _image(self, mark: marks.Image, corners: Array) -> None:
        if not inside(corners).all():
            raise ValueError(f"expected an Image's box inside its panel, got {mark.box}")
        box = _WHOLE if mark.box is None else np.sort(corners, axis=0)
        values = self._matrix(mark, box)
        pixels, smooth = tint(values / mark.scale, mark.opacity), mark.smooth or callable(mark.values)
        self.shapes.append({"kind": "image", "pixels": pixels, "smooth": smooth, "box": box})
        if not np.isfinite(values).all():
            self._remark("diverged", np.array([0.5, 0.5]), {"color": "red"})

    def _rule(self, mark: marks.Rule, style: Shape) -> None:
        if mark.x is None:
            at = self.y.to_unit(np.array(mark.y, dtype=float))
            ends = np.array([[0, at], [1, at]])
        else:
            at = self.x.to_unit(np.array(mark.x, dtype=float))
            ends = np.array([[at, 0], [at, 1]])
        if inside(ends).all():
            self._line([ends], style, 1.0, True, trace=False)
            self._label(mark.label, ends[-1], style)

    def _name(self, mark: marks.Mark, style: Shape, points: Array, seen: Array, symbol: str) -> None:
        """Label a series, and say so if it diverged or if none of it is in view."""
        if not len(points):
            return
        finite = points[~np.isnan(points).any(axis=1)]
        end = seen[-1] if len(seen) else finite[-1].clip(0, 1) if len(finite) else np.array([0.5, 1.0])
        remark = "diverged" if len(finite) < len(points) else "" if len(seen) else "off the scale"
        if remark == "diverged":
            self._dots(end[None], {**style, "opacity": 1.0}, 5, "cross")
        text = f"{mark.label} ({remark})" if remark else mark.label
        if not mark.label:
            self._remark(remark, end, style)
        elif self.legend or not isinstance(mark, marks.Line):
            self.key.append({"text": text, "color": style["color"], "symbol": symbol})
        else:
            self._label(text, end, style)

    def _remark(self, remark: str, near: Array, style: Shape) -> None:
        if remark not in self._remarks:
            self._remarks.add(remark)
            self._label(remark, near, style)

    def _label(self, text: str | None, near: Array, style: Shape, way: Array = _UP_AND_RIGHT) -> None:
        """Set text beside a point, that `way` from it if it fits, on the nearest free line of type."""
        if not text:
            return
        width = _LETTER * len(text)
        leftwards = (near[0] + width > 1 and near[0] > 0.5) or (way[0] < 0 and near[0] > width)
        anchor, upwards = "end" if leftwards else "start", -1 if way[1] < 0 else 1
        x = near[0] + (-0.015 if anchor == "end" else 0.015)
        left = x - width if anchor == "end" else x
        taken = [y for start, end, y, _ in self._labels if start < left + width and left < end]
        rows = [
            near[1] + upwards * _LINE * (row + 0.5)
            for row in sorted(range(-12, 12), key=lambda row: abs(row + 0.4))
        ]
        rows = [y for y in rows if 0.03 < y < 0.98]
        y = next((y for y in rows if all(abs(y - other) > 0.8 * _LINE for other in taken)), rows[0])
        shape = _text(text, np.array([x, y]), {**style, "opacity": 1.0}, anchor, 12)
        self._labels.append((left, left + width, y, shape))


def _text(text: str, at: Array, style: Shape, anchor: str, size: float) -> Shape:
    if anchor not in ("start", "middle", "end"):
        raise ValueError(f"expected the anchor start, middle or end, got {anchor!r}")
    return {"kind": "text", "at": at, "text": text, "anchor": anchor, "size": size, **style}
