"""Settling one step of a statement: directly, as a series, or by induction."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import sympy as sp

from ..errors import Unsettled
from ..nodes import (
    Expectation,
    Expr,
    Variance,
    reached,
    shape_of,
)
from ..statement import Statement, Step
from ..survey import Survey
from .algebra import factors, linear, sign
from .atoms import (
    Infinite,
    Sign,
    Size,
    free_indices,
    ordered,
)
from .extrema import without_an_extremum
from .induction import by_induction, counters
from .lowering import At, Scope
from .series import is_remainder
from .setting import Setting, Undecided


def settle(statement: Statement, step: int, sizes: Mapping[Expr, Expr]) -> None:
    """Return if a step (counted from 1) is proved, and raise Unsettled if not."""
    for stronger in filter(None, [_insides(statement, step), *without_an_extremum(statement, step)]):
        with contextlib.suppress(Unsettled):
            return settle(stronger, len(stronger.steps) - 1, sizes)
    obstacles = []
    for assumed in _selections(statement, step):
        try:
            for side in (-1, 1, 0, -2, 2):
                attempts = _branches(functools.partial(Attempt, statement, sizes, side, assumed))
                if (failed := next((a for a in attempts if not a.proves(step)), None)) is None:
                    return
                if not failed.lower.met_kink:
                    break
        except Unsettled as obstacle:
            obstacles.append(obstacle)
    raise obstacles[0] if obstacles else Unsettled("no rule turns one line into the other")


def _selections(statement: Statement, step: int) -> list[tuple[Expr, ...]]:
    """All hypotheses, then fewer: one that rewrites the lines can destroy the form that a step relies on."""
    inequalities = tuple(c for c in statement.conditions if c.rel_op != "==")
    present = reached(sp.Tuple(*statement.lines[step - 1 : step + 1]))
    relevant = tuple(c for c in inequalities if reached(c) <= present)
    equations = [c for c in statement.conditions if c.rel_op == "=="]
    singly = [(*inequalities, c) for c in equations if len(equations) > 1 and reached(c) <= present]
    return list(dict.fromkeys([statement.conditions, *singly, inequalities, relevant, ()]))


def _branches(
    attempt: Callable[[tuple[bool, ...]], "Attempt"], zeros: tuple[bool, ...] = ()
) -> Iterator["Attempt"]:
    """Attempts that between them cover all values that meet the hypotheses."""
    try:
        yield attempt(zeros)
    except Undecided:
        for zero in (False, True):
            yield from _branches(attempt, (*zeros, zero))


def _insides(statement: Statement, step: int) -> Statement | None:
    """For E[a] = E[b], the statement with the step a = b added: what is always equal has equal moments."""
    before, after = statement.steps[step - 1 : step + 1]
    alike = isinstance(before.line, Expectation | Variance) and before.line.func == after.line.func
    if not alike or after.relation != "==":
        return None
    if reached(sp.Tuple(*statement.conditions)) & {law.variable for law in statement.laws}:
        return None
    return replace(statement, steps=(*statement.steps, Step(before.line.args[0]), Step(after.line.args[0])))


class Attempt(Setting):
    def proves(self, step: int) -> bool:
        if self.impossible:
            return True
        before, after = self.statement.steps[step - 1 : step + 1]
        shape = shape_of(before.line) or shape_of(after.line)
        found = Survey([before.line, after.line])
        self.lower.averages = bool(found.averaged)
        for x in ordered(found.inverted):
            self._assume_invertible(x)
        used = [k for k in found.symbols if k in self.indices]
        # Hypotheses about particular indices were stated in terms of self.indices.
        cases = self._cases([] if self.normal.nonzero else used, shape)
        return all(
            self._holds(before.line, after.relation, after.line, Scope({**self.indices, **scope.bound}), at)
            for scope, at in cases
        )

    def _holds(self, before: Expr, relation: str, after: Expr, scope: Scope, at: At) -> bool:
        self.decider.facts = list(self._facts(scope))
        if after.has(sp.Order) and relation == "==":
            self.lower.values |= scope.bound
            return is_remainder(before, after, self.lower, self.decider)

        def gap() -> Expr:
            difference = self.lower(before, scope, at) - self.lower(after, scope, at)
            return -difference if relation[0] == "<" else difference

        self.lower.divisors.clear()
        first = gap()
        self.decider.divisors = {
            f
            for e in self.lower.divisors
            if first.has(Sign, Size, sp.Abs) and not free_indices(e)
            for f, n in factors(self.normal(e))
            if n > 0
        }
        if first.has(Infinite) or {before, after} & {sp.oo, -sp.oo}:
            a, b = (self._infinity(self.lower(line, scope, at)) for line in (before, after))
            if a == b == 0:
                raise Unsettled("something infinite stands inside a line")
            return bool(sp.Rel(a, b, relation))
        if self.decider.follows(first, relation.replace("<", ">")):
            return True
        return relation in ("==", "<=", ">=") and any(
            by_induction(self, gap, t, relation.replace("<", ">"))
            for t in counters(self, before, after, scope, at)
        )

    def _infinity(self, e: Expr) -> Expr:
        """1 for a line that is +∞, −1 for −∞, and 0 for a real number."""
        if e in (sp.oo, -sp.oo):
            return sp.sign(e)
        directions, rest = set(), self.normal(e)
        for x in e.atoms(Infinite):
            slope, rest = linear(rest, x) or (sp.S.Zero, rest)
            directions.add(sp.S.Zero if slope.has(Infinite) else sign(slope))
        if not rest.is_real or directions not in (set(), {1}, {-1}):
            raise Unsettled("a line is not known to be a real number, +∞ or −∞")
        return sum(directions, sp.S.Zero)
