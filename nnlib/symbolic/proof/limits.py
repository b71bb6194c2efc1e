"""Limits. SymPy's hold for typical values of the other symbols, so any with exceptions is refused."""

import sympy as sp

from ..errors import Unsettled
from ..nodes import Expr
from .algebra import canonical, distribute, factors, is_nonzero, numerator, sign
from .atoms import Infinite, IsZero, Sign, substitute
from .calculus import ENTIRE, KINKS, SMOOTH, masked, require_elementary
from .normal_form import Normalizer
from .taylor import expansion

_ORDERS = 5  # of a series, that are searched for a term that is not zero


def limit(body: Expr, x: Expr, target: Expr, side: str) -> Expr:
    """The target is +∞, or a number that is approached from the sides in `side`."""
    if target is not sp.oo and len(side) > 1:
        right, left = (limit(body, x, target, one) for one in "+-")
        if numerator(Normalizer()(right - left)) != 0:
            raise Unsettled("the limits from the two sides are not known to agree")
        return right
    h = sp.Dummy("h", positive=True)
    near = {x: 1 / h if target is sp.oo else target + h if side == "+" else target - h}
    body = _past_kinks(body, near, h)
    try:
        return _elementary_limit(body, x, target, side)
    except Unsettled:
        if body.has(Infinite) or not (target is sp.oo or target.is_real):
            raise
        power, coefficient = _leading(substitute(body, near), h, highest=0) or (-1, None)
        if power < 0:
            raise
        return coefficient


def _leading(e: Expr, h: Expr, highest: int) -> tuple[int, Expr] | None:
    """The first term of the series in h that is not plainly zero, or else the term of the highest power."""
    for power, coefficient in expansion(e, h):
        if numerator(coefficient := Normalizer()(coefficient)) != 0 or power >= highest:
            return power, coefficient
    return None


def _past_kinks(body: Expr, near: dict[Expr, Expr], h: Expr) -> Expr:
    """Give each kink the sign that it keeps for all small h."""

    def resolved(kink: Expr) -> Expr:
        inside = substitute(kink.args[0], near)
        leading = _leading(inside, h, _ORDERS) if inside.is_real else None
        if not leading or not leading[1].is_real or not is_nonzero(leading[1]):
            return kink
        s = sign(leading[1])
        return s if isinstance(kink, Sign) else sp.S.Zero if isinstance(kink, IsZero) else s * kink.args[0]

    return body.replace(lambda e: isinstance(e, (*KINKS, sp.Abs)) and e.has(*near), resolved)


def _elementary_limit(body: Expr, x: Expr, target: Expr, side: str) -> Expr:
    if target is sp.oo and not body.has(Infinite):
        if (value := _by_continuity(body, x)) is not None:
            return value
        body = canonical(Normalizer()(body))
        settled = sp.Add(*(term for term in distribute(body, lambda e: e.has(x)) if not dies_out(term, x)))
        if not settled.has(x):
            return settled
    (body, target), restore = masked(sp.Tuple(body, target), x)
    require_elementary(sp.Tuple(body, target, *(atom for atom in restore.values() if atom.has(Infinite))))
    typical = _grows_one_way(body, x) if target.is_infinite else _has_fixed_poles(body, x, target)
    if not typical or _may_jump(body, x, target):
        raise Unsettled("a limit may depend on the values of the other symbols")
    result = sp.limit(body, x, target, side)
    if result in (sp.oo, -sp.oo) and target is sp.oo:
        return sp.sign(result) * Infinite("oo", positive=True)
    if result.has(sp.Limit, sp.AccumBounds, sp.nan, sp.oo, -sp.oo, sp.zoo):
        raise Unsettled("SymPy finds no finite limit")
    return result.xreplace(restore)


def dies_out(term: Expr, x: Expr) -> bool:
    """Whether a term is a constant times rˣ with |r| < 1."""
    ratio = sp.S.One
    for factor in sp.Mul.make_args(term):
        if factor.has(x):
            base, exponent = factor.as_base_exp()
            step = exponent / x
            if base.has(x) or step.has(x) or not (step.is_integer or (base.is_positive and step.is_real)):
                return False
            ratio *= base**step
    ratio = Normalizer()(ratio)
    return bool(ratio.is_real) and (
        sign(1 - ratio**2) == 1 or (bool(ratio.is_positive) and sign(1 - ratio) == 1)
    )


def _by_continuity(e: Expr, x: Expr) -> Expr | None:
    """The limit of a continuous function of powers that die out."""
    if not e.has(x):
        return e
    if dies_out(e, x):
        return sp.S.Zero
    if not (e.is_Add or e.is_Mul or e.is_Pow or isinstance(e, sp.exp | sp.log)):
        return None
    parts = [_by_continuity(part, x) for part in e.args]
    if any(part is None for part in parts):
        return None
    if e.is_Pow and e.exp.is_Integer:
        continuous = e.exp > 0 or is_nonzero(Normalizer()(parts[0]))
    else:
        continuous = not (e.is_Pow or isinstance(e, sp.log)) or sign(Normalizer()(parts[0])) == 1
    return e.func(*parts) if continuous else None


def _grows_one_way(body: Expr, x: Expr) -> bool:
    """Whether no value of another symbol can change which terms are the largest."""

    def varies(e: Expr) -> bool:
        return bool(e.free_symbols - {x})

    powers = {e.as_base_exp() for e in body.atoms(sp.Pow, sp.exp) if e.has(x)}
    if any(base.has(x) and varies(exponent) for base, exponent in powers) and body.count(x) > 1:
        return False
    rates = {(b, n.as_coeff_Mul()[1]) for b, n in powers if n.has(x) and varies(sp.Tuple(b, n))}
    if len(rates) > 1 or not all(b.has(x) or is_nonzero(b**2 - 1) for b, _ in rates):
        return False
    for part in body.atoms(sp.Add, sp.Mul) - {body} | ({body} if body.is_Add else set()):
        if not part.has(x) or not varies(part):
            continue
        if part.is_polynomial(x):
            leading = [sp.Poly(part, x).LC()]
        else:
            leading = [
                term.as_independent(x, as_Add=False)[0] for term in sp.Add.make_args(part) if term.has(x)
            ]
        if len(leading) > 1 or not is_nonzero(leading[0]):
            return False
    return True


def _may_jump(body: Expr, x: Expr, target: Expr) -> bool:
    """Whether some value of another symbol could put the target on a step, or on a complex branch cut."""

    def not_entire(e: Expr) -> list[Expr]:
        functions = [f for f in e.atoms(sp.Function) if not isinstance(f, (*ENTIRE, sp.Abs))]
        return functions + [p for p in e.atoms(sp.Pow) if not p.exp.is_integer]

    def stays_real(e: Expr) -> bool:
        return not e.has(sp.I) and all(part.is_real for part in (*e.free_symbols, *not_entire(e)))

    return not all(
        isinstance(f, (sp.Pow, *SMOOTH)) and stays_real(f.args[0])
        for f in not_entire(body)
        if f.has(x) and sp.Tuple(f, target).free_symbols - {x}
    )


def _has_fixed_poles(body: Expr, x: Expr, target: Expr) -> bool:
    """Whether each divisor vanishes at the target for all values of the other symbols, or for none."""
    below = [e.base for e in body.atoms(sp.Pow) if not e.exp.is_nonnegative]
    always = {f for e in below if not e.has(x) for f, _ in factors(e)}
    for e in below:
        there = e.subs(x, target)
        if (
            e.has(x)
            and there.free_symbols
            and not all(f in always or is_nonzero(f) for f, _ in factors(there))
        ):
            return False
    return True
