"""Inequalities with an infimum or a supremum for a side, from inequalities between their bodies."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from ..nodes import (
    Array,
    AsMatrix,
    Call,
    Expr,
    Extremum,
    Infimum,
    Max,
    Min,
    Minus,
    Norm,
    Over,
    Plus,
    Supremum,
    Times,
    meaning_of,
    variable_of,
)
from ..statement import Statement, Step
from ..survey import Survey
from .calculus import ENTIRE

_ARITHMETIC = (Plus, Minus, Times, sp.Add, sp.Mul, sp.Transpose, AsMatrix, sp.Tuple)
_TOTAL = (*_ARITHMETIC, *ENTIRE, Max, Min, sp.Max, sp.Min, sp.Abs, Norm, Call, Extremum)


def without_an_extremum(statement: Statement, step: int) -> Iterator[Statement]:
    """The statement with a last step added that implies this one, and has a body in place of an extremum."""
    before, after = statement.steps[step - 1 : step + 1]
    if after.relation not in ("<=", ">="):
        return
    low, high = (before.line, after.line) if after.relation == "<=" else (after.line, before.line)
    if (body := _body(low, Supremum, high, statement)) is not None:
        yield replace(statement, steps=(*statement.steps, Step(body), Step(high, "<=")))
    if (body := _body(high, Infimum, low, statement)) is not None:
        yield replace(statement, steps=(*statement.steps, Step(low), Step(body, "<=")))


def _body(side: Expr, hard: type, other: Expr, statement: Statement) -> Expr | None:
    """An infimum is at most any value of its body, and at least any bound on all of them.

    `hard` is the kind that needs all values on this side: nothing else may then mention its variables.
    """
    side = _unfolded(side)
    if not isinstance(side, Extremum) or not _is_total(side):
        return None
    body, variables = side.args[0], {variable_of(x)[0] for x in side.args[1:]}
    inside = Survey([body])
    # A size, an index or a random variable does not range over all that its assumptions allow.
    if variables & (inside.sizes | inside.indices | {law.variable for law in statement.laws}):
        return None
    if not isinstance(side, hard):
        return body
    parameters = [p for law in statement.laws for p in law.parameters if p is not None]
    outside = Survey([other, *statement.conditions, *parameters])
    return None if variables & (outside.symbols.keys() | outside.arrays) else body


def _unfolded(e: Expr) -> Expr:
    """What a name stands for, or a defined function at its own parameters."""
    name, arguments = (e.args[0], e.args[3:]) if isinstance(e, Call) and not e.args[1] else (e, ())
    meaning = meaning_of(name)
    return _unfolded(meaning.body) if meaning and meaning.parameters == arguments else e


def _is_total(e: Expr) -> bool:
    """Whether a body has a value everywhere. A step says nothing of points at which a line has none."""
    if meaning := meaning_of(e):
        return not meaning.recurrent and _is_total(meaning.body)
    if isinstance(e, Array):
        return _is_total(e.args[0])
    if isinstance(e, sp.Indexed):
        return _is_total(e.base) and all(k.is_Atom and not meaning_of(k) for k in e.indices)
    if isinstance(e, sp.Sum):
        return not e.has(sp.oo, -sp.oo) and _is_total(e.function)
    if isinstance(e, sp.Pow):
        return bool(e.exp.is_Integer and e.exp > 0) and _is_total(e.base)
    if isinstance(e, Over):
        return bool(e.args[1].is_nonzero) and all(map(_is_total, e.args))
    if isinstance(e, Call) and e.args[1]:  # A defined function may have a kink.
        return False
    return bool(e.is_Atom) or (isinstance(e, _TOTAL) and all(map(_is_total, e.args)))
