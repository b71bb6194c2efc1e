"""Deciding that a lowered expression is zero, or has a sign, by cases where it has kinks or deltas."""

import itertools
from collections.abc import Sequence

import sympy as sp

from ..errors import Unsettled
from ..nodes import Expr
from .algebra import (
    Quotient,
    canonical,
    distribute,
    factors,
    is_nonnegative,
    is_nonzero,
    leaves,
    never_negative,
    numerator,
    sign,
)
from .atoms import IsZero, Sign, Total, free_indices, fresh, ordered, substitute
from .bounds import is_bounded_below
from .estimates import of_one_sign, with_ranges
from .facts import Fact, making_positive, rewritten, solved
from .normal_form import Normalizer
from .reindexing import reindexed
from .summation import summed_up

_MOST_FORMS, _MOST_FORMS_IN_DEPTH = 60, 6


class Decider:
    def __init__(self, normal: Normalizer, equations: Sequence[Expr] = ()) -> None:
        self.normal = normal
        self.equations = equations  # hypotheses that could not be turned into rules
        self.divisors: set[Expr] = set()  # factors that are not zero wherever the lines are defined
        self.facts: list[Fact] = []

    def follows(self, e: Expr, relation: str = "==") -> bool:
        """As `holds`, with the help of the inequalities among the hypotheses."""
        facts = [fact for fact in self.facts if not self._plainly(fact.gap, fact.relation)]
        if not facts:
            return self.holds(e, relation)
        forms = list(itertools.islice(rewritten(self.normal(e), facts, self.normal), _MOST_FORMS))
        if any(self._plainly(form, relation) for form in forms) or self.holds(e, relation):
            return True
        return any(self.holds(form, relation) for form in forms[:_MOST_FORMS_IN_DEPTH])

    def holds(self, e: Expr, relation: str = "==") -> bool:
        """Whether `e relation 0` is shown, for ==, !=, > or >=."""
        if relation == ">=" and self._differs_by_a_square(e):
            return True
        if relation in (">", ">=") and self._for_all(with_ranges(e, self.normal), relation):
            return True
        e = self.normal(e)
        if self._plainly(e, relation):
            return True
        kinks = [k for k in e.atoms(Sign, IsZero) if all(i.args[0].is_Dummy for i in free_indices(k))]
        if innermost := ordered(k for k in kinks if not k.args[0].has(*kinks)):
            return self._by_cases(e, innermost[0], relation)
        if relation != "!=" and self._term_by_term(e, relation):
            return True
        if relation == "==" and self._follows_from_equations(e):
            return True
        if relation == "==" and any(self._plainly(self.normal(form), "==") for form in reindexed(e)):
            return True
        if (shorter := summed_up(e, self.normal)) != e:
            return self.holds(shorter, relation)
        if relation != "!=" and self._by_logarithms(e, relation):
            return True
        if relation in (">", ">=") and any(
            self._plainly(form, relation) for form in of_one_sign(e, self.normal)
        ):
            return True
        return relation == ">=" and is_bounded_below(e, self.normal, self._plainly)

    def _differs_by_a_square(self, e: Expr) -> bool:
        """A sum of squares shows its sign only before it is multiplied out."""
        terms = sp.Add.make_args(e)
        squares = [term for term in terms if term.has(Total) and self._is_never_negative(term)]
        if e.is_nonnegative or len(squares) == len(terms):
            return True
        return any(self._plainly(self.normal(e - term), ">=") for term in squares)

    def _for_all(self, forms: list[Expr], relation: str) -> bool:
        return bool(forms) and all(self._plainly(self.normal(form), relation) for form in forms)

    def _is_never_negative(self, e: Expr) -> bool:
        if e.is_nonnegative:
            return True
        if isinstance(e, Total):
            return self._is_never_negative(e.body)
        if e.is_Mul:
            return all(map(self._is_never_negative, sorted(e.args, key=lambda factor: factor.has(Total))))
        return self._plainly(self.normal(e), ">=")

    def _plainly(self, e: Expr, relation: str) -> bool:
        if numerator(e) == 0:
            return relation in ("==", ">=")
        if relation in ("==", "!="):
            return relation == "!=" and (is_nonzero(e) or self.normal(IsZero(e)) == 0)
        product = sp.Mul(*(factor ** abs(n) for factor, n in factors(e)))
        if any(x.is_positive if relation == ">" else is_nonnegative(x) for x in (e, product)):
            return True
        return all(f.is_real for f, _ in factors(e)) and bool(
            sign(e) == 1 if relation == ">" else never_negative(sign(e))
        )

    def _by_cases(self, e: Expr, kink: Expr, relation: str) -> bool:
        g = kink.args[0]
        # At zero, a variable that gets a positive root keeps what was known about its sign.
        roots = sorted(solved(g), key=lambda option: not option[2].is_positive)
        at_zero = [{x: root} for x, _, root in roots]
        cases = [(1, at_zero), (0, [])] if isinstance(kink, IsZero) else [(0, at_zero)]
        if isinstance(kink, Sign):
            cases = [] if g in self.divisors else cases
            cases += [(s, making_positive(s * g)) for s in (1, -1) if not is_nonnegative(-s * g)]
        return all(
            self._after_any(
                changes[: 1 if isinstance(kink, IsZero) else 3],
                e.xreplace({kink: sp.Integer(value)}),
                relation,
            )
            for value, changes in cases
        )

    def _after_any(self, changes: list[dict[Expr, Expr]], e: Expr, relation: str) -> bool:
        poles = 0
        for change in changes:
            try:
                if self.holds(substitute(e, change), relation):
                    return True
            except Unsettled:
                poles += 1
        return poles == len(changes) and self.holds(e, relation)

    def _by_logarithms(self, e: Expr, relation: str) -> bool:
        """Two positive products compare as their logarithms do, which are sums."""
        if not e.is_Add or len(e.args) != 2 or not any(x.has(Total) for x in e.atoms(sp.exp)):
            return False
        return any(
            sign(a) == 1 and sign(b) == -1 and self.holds(sp.log(a) - sp.log(-b), relation)
            for a, b in (e.args, e.args[::-1])
        )

    def _term_by_term(self, e: Expr, relation: str) -> bool:
        """Sums over the same range may cancel, or show a sign, only once their terms are side by side."""
        e = numerator(e) if relation == "==" else e
        for sizes in ordered({tuple(k.size for k in x.indices) for x in leaves(e) if isinstance(x, Total)}):
            filled = all(size.is_positive for size in sizes)
            if not filled and (relation == ">" or not all(size.is_nonnegative for size in sizes)):
                continue
            indices = [fresh(size) for size in sizes]
            sums = [
                x
                for x in set(leaves(e))
                if isinstance(x, Total) and tuple(k.size for k in x.indices) == sizes
            ]
            merged, loose = sp.S.Zero, sp.S.Zero
            for term in distribute(e, lambda part, sums=sums: part.has(*sums)):  # type: ignore[misc]
                x = next((x for x in ordered(sums) if x in sp.Mul.make_args(term)), None)
                if x is None:
                    loose += term
                else:
                    merged += term / x * substitute(x.body, dict(zip(x.indices, indices, strict=True)))
            share = canonical(loose / sp.Mul(*sizes))
            if not filled and not all(is_nonzero(f) for f, power in factors(share) if power < 0):
                continue
            merged += share
            if any(x not in set(leaves(merged)) for x in sums) and self.holds(merged, relation):
                return True
        return False

    def _follows_from_equations(self, e: Expr) -> bool:
        """Whether the numerator is a polynomial combination of the hypotheses."""
        equations = [top for x in self.equations if (top := numerator(self.normal(x))) != 0]
        if not equations:
            return False
        marks = [sp.Dummy() for _ in range(len(equations) + 1)]
        q = Quotient(
            sp.Add(*(m * x for m, x in zip(marks, [numerator(self.normal(e)), *equations], strict=True)))
        )
        goal, *known = (q.top.diff(q.generators[m, sp.S.One]).as_expr() for m in marks)
        basis = sp.groebner(known, *q.ring.symbols, order="grevlex", domain=sp.QQ)
        return bool(basis.exprs != [1] and basis.contains(goal))
