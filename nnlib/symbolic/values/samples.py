"""Infima and suprema over a few values of each variable.

That is not their value. But the prover's rules for them hold over any set that has the point's own value in
it, so a line that fails here must not be proved.
"""

import functools
import itertools

from ..nodes import Array, Expr, Infimum, variable_of
from .averages import Averager
from .evaluation import Frame, real
from .points import Point, Value


class Sampler(Averager):
    @functools.cached_property
    def samples(self) -> list[Point]:
        here = self.point
        return [here, *(Point(here.survey, here.seed + n, {}, real=True) for n in (1000, 2000))]

    def Extremum(self, e: Expr, frame: Frame) -> Value:
        def value(x: Expr, point: Point) -> Value:
            return (lambda indices: point[x.args[0], indices]) if isinstance(x, Array) else point[x, ()]

        self.point.stand_ins.add("range")
        body, *variables = e.args
        choices = [[(variable_of(x)[0], value(x, point)) for point in self.samples] for x in variables]
        values = [real(self(body, frame.binding(dict(chosen)))) for chosen in itertools.product(*choices)]
        return min(values) if isinstance(e, Infimum) else max(values)
