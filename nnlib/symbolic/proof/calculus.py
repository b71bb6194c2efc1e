"""Derivatives and integrals of lowered expressions."""

import sympy as sp

from ..errors import Unsettled
from ..nodes import Expr, Node
from .algebra import distribute, is_nonzero, linear, sign
from .atoms import (
    Applied,
    Infinite,
    IsZero,
    Opaque,
    Repeated,
    Series,
    Sign,
    Size,
    Table,
    Total,
    free_indices,
    opened,
    ordered,
    substitute,
)
from .normal_form import Normalizer

KINKS = (Sign, Size, IsZero)
ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc)
SMOOTH = (*ENTIRE, sp.log, sp.tan, sp.tanh, sp.cot, sp.coth, sp.sech, sp.atan, sp.atanh, sp.asin, sp.asinh)


def differentiate(e: Expr, x: Expr) -> Expr:
    if not e.has(x):
        return sp.S.Zero
    if e == x:
        return sp.S.One
    if e.is_Add:
        return sp.Add(*(differentiate(term, x) for term in e.args))
    if e.is_Mul:
        return sp.Add(
            *(sp.Mul(*e.args[:n], differentiate(f, x), *e.args[n + 1 :]) for n, f in enumerate(e.args))
        )
    if e.is_Pow:
        by_base = e.exp * e.base ** (e.exp - 1) * differentiate(e.base, x)
        return by_base + (e * sp.log(e.base) * differentiate(e.exp, x) if e.exp.has(x) else 0)
    if isinstance(e, Total) and not sp.Tuple(*e.indices).has(x):
        return Total(differentiate(e.body, x), *e.indices)
    if isinstance(e, Applied) and not e.args[1].has(x) and not isinstance(e.args[0], Opaque):
        return sp.Add(*(_chain(e, position, x) for position, a in enumerate(e.args[2:]) if a.has(x)))
    if isinstance(e, SMOOTH):
        return e.fdiff() * differentiate(e.args[0], x)
    raise Unsettled(f"there is no rule for the derivative of {type(e).__name__}")


def _chain(e: Expr, position: int, x: Expr) -> Expr:
    tag, taken, *arguments = e.args
    inner, indices = (
        opened(arguments[position]) if isinstance(arguments[position], Table) else (arguments[position], ())
    )
    term = Applied(tag, sp.Tuple(*taken, sp.Tuple(position, *indices)), *arguments) * differentiate(inner, x)
    return Total(term, *indices) if indices else term


def derivative_at_zero(e: Expr, x: Expr, side: int) -> Expr:
    """The derivative from the right (side 1), from the left (−1), or their mean (0).

    With side ±2 it is from where the inside of the first kink is positive, or negative. Wherever the
    derivative exists it equals all five, so a line may be proved with any of them.
    """
    e = e.replace(lambda a: isinstance(a, sp.Abs) and a.args[0].is_real, lambda a: Size(*a.args))
    if side == 0 and e.has(*KINKS):
        return (derivative_at_zero(e, x, 1) + derivative_at_zero(e, x, -1)) / 2
    if abs(side) == 2:
        side = side // 2 * _uphill(e, x)

    def beside(kink: Expr) -> Expr:
        slope = differentiate(kink.args[0], x)
        value, first = (substitute(part, {x: sp.S.Zero}) for part in (kink.args[0], slope))
        if slope.has(x) and not is_nonzero(Normalizer()(first)):
            raise Unsettled("a derivative crosses a kink whose position is not linear in the variable")
        if isinstance(kink, IsZero):
            return IsZero(value) * IsZero(first)
        direction = Sign(value) + (1 - Sign(value) ** 2) * side * Sign(first)
        return direction if isinstance(kink, Sign) else Size(value) + direction * (kink.args[0] - value)

    smooth = e.replace(lambda a: isinstance(a, KINKS) and a.has(x), beside)
    return substitute(differentiate(smooth, x), {x: sp.S.Zero})


def _uphill(e: Expr, x: Expr) -> Expr:
    """±1: the direction of x in which the first kink's inside grows. It is one for all terms of a sum."""
    for kink in ordered(e.atoms(Sign, Size)):
        if kink.has(x) and not kink.args[0].has(*KINKS):
            slope = substitute(differentiate(kink.args[0], x), {x: sp.S.Zero})
            if slope.is_real and free_indices(slope) <= free_indices(e):
                return Sign(slope) + 1 - Sign(slope) ** 2
    return sp.S.One


def integrate(body: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    """Split at kinks and take out constants. What is left is elementary, and goes to SymPy."""
    body = Normalizer()(body)
    for kink in ordered(body.atoms(Sign)):
        if kink.has(x) and (line := linear(kink.args[0], x)) and (direction := sign(line[0])).is_Integer:
            root = -line[1] / line[0]
            if (root - low).is_extended_nonnegative and (high - root).is_extended_nonnegative:
                left, right = (body.xreplace({kink: s * direction}) for s in (-1, 1))
                return integrate(left, x, low, root) + integrate(right, x, root, high)
    result = sp.S.Zero
    for term in distribute(body, lambda e: e.has(x)):
        constant, varying = term.as_independent(x, as_Add=False)
        require_elementary(sp.Tuple(varying, low, high))
        result += constant * sp.integrate(varying, (x, low, high)) if constant != 0 else 0
    if result.has(sp.Integral, sp.Piecewise, sp.nan, sp.oo, -sp.oo, sp.zoo):
        raise Unsettled("SymPy finds no closed form of an integral that holds without conditions")
    return result


def is_regular(e: Expr, x: Expr) -> bool:
    """Whether an expression is built of arithmetic, exp and log, and is smooth for every value of x."""
    if e == x or not e.has(x):
        return True
    if isinstance(e, sp.log) or (e.is_Pow and not e.exp.is_Integer):
        regular = bool(e.args[0].is_positive)
    elif e.is_Pow:
        regular = bool(e.exp > 0) or is_nonzero(e.base)
    else:
        regular = isinstance(e, sp.Add | sp.Mul | sp.exp)
    return regular and all(is_regular(part, x) for part in e.args)


def masked(e: Expr, x: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """An expression with plain symbols for the prover's atoms that are free of x, and the way back."""
    symbols = {
        atom: sp.Dummy(**{fact: getattr(atom, f"is_{fact}") for fact in ("real", "positive", "nonnegative")})
        for atom in e.atoms(Node)
        if not atom.has(x)
    }
    return e.xreplace(symbols), {symbol: atom for atom, symbol in symbols.items()}


def require_elementary(e: Expr) -> None:
    if e.has(Applied, Total, Repeated, Series, Infinite, *KINKS):
        raise Unsettled(
            "an integral or a limit holds a sum, an unknown function or a kink that cannot be placed"
        )
