"""What a proof may assume: the kinds of its symbols, and its hypotheses as rules or changes of variable."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence

import sympy as sp

from ..errors import Unsettled
from ..nodes import (
    Array,
    Entries,
    Expr,
    Minus,
    Name,
    Times,
    as_matrix,
    shape_of,
    variable_of,
)
from ..statement import Statement
from ..survey import Survey
from .algebra import canonical, numerator, sign
from .atoms import (
    Applied,
    Index,
    Infinite,
    IsZero,
    Pointer,
    Sign,
    Total,
    entry,
    free_indices,
    ordered,
    substitute,
)
from .cases import Decider
from .facts import Fact, making_positive, solved
from .lowering import CORNER, At, Lowering, Scope
from .normal_form import Normalizer, Rule

_MOST_CASES = 500  # of indices whose range is a number; past that they stay symbolic


class Undecided(Exception):
    """A hypothesis can be used only once it is known whether some variable is zero or positive."""


class Setting:
    """Lowers and normalizes under the hypotheses in `assumed`. `zeros` answers each Undecided in turn."""

    def __init__(
        self,
        statement: Statement,
        sizes: Mapping[Expr, Expr],
        side: int,
        assumed: Sequence[Expr],
        zeros: Sequence[bool],
    ) -> None:
        self.statement, self.survey = statement, Survey.of(statement)
        self.lower, self.normal = Lowering(statement.laws, side), Normalizer()
        self.equations: list[Expr] = []
        self.decider = Decider(self.normal, self.equations)
        self.assumed, self.zeros = assumed, list(zeros)
        self.impossible = False  # whether no values meet the hypotheses in this branch
        self._type_symbols(sizes)
        for condition in assumed:
            if condition.rel_op not in ("==", "!="):
                self._assume_inequality(condition)
        for x, size in self.survey.pointers.items():
            self.lower.tags[x] = tag = Pointer("x", integer=True, positive=True)
            tag.size = self.lower(size, Scope())
        for x, bounds in self.survey.bounds.items():
            if bounds[0] in assumed:
                self._assume_bound(x, bounds[0])
        self.indices = {k: self._ranging(k) for k in self.survey.symbols if k in self.survey.ranges}
        for condition in assumed:
            if condition.rel_op == "==":
                self._assume_equation(condition)
            elif condition.rel_op == "!=" and not shape_of(condition.lhs):
                self.normal.nonzero.add(self.normal(IsZero(self._gap(condition, Scope(self.indices)))))
                self.normal.known.clear()
        for condition in assumed:
            if condition.rel_op != "==" and not self.survey.is_bound(condition):
                self._assume_for_all(condition)

    def _facts(self, scope: Scope) -> Iterator[Fact]:
        """The inequalities among the hypotheses, at the values that their free indices have in a scope."""
        for condition in self.assumed:
            if condition.rel_op not in ("==", "!=") and not self.survey.universal(condition):
                with contextlib.suppress(Unsettled):
                    gap = self.lower(condition.gts, scope) - self.lower(condition.lts, scope)
                    if not gap.has(Infinite, sp.oo, -sp.oo):
                        yield Fact(self.normal(gap), condition.rel_op.replace("<", ">"))

    def _assume_invertible(self, x: Expr) -> None:
        """An inverse of symbolic size is an unknown matrix with these two properties."""
        inverse = sp.MatPow(x, -1)
        if not self.lower(x.rows, Scope()).is_Integer and not Survey([x]).indices:
            for product in (Times(x, inverse), Times(inverse, x)):
                self._assume_equation(sp.Eq(as_matrix(product), sp.Identity(x.rows), evaluate=False))

    def _type_symbols(self, sizes: Mapping[Expr, Expr]) -> None:
        """Sizes and indices are whole numbers, and an axis that a free index ranges over is not empty."""
        occupied = {high - low + 1 for low, high in self.survey.ranges.values()}
        occupied |= {size for line in self.statement.lines for size in shape_of(line) or ()}
        stated = {c.lhs: c.rhs for c in self.assumed if c.rel_op == "==" and c.rhs.is_Integer}
        sizes = {x: n for x, n in stated.items() if x in self.survey.dimensions} | dict(sizes)
        for x in self.survey.symbols:
            if (x.is_integer and x in self.survey.sizes) or x in self.survey.whole | self.survey.indices:
                positive = x.is_positive or x in occupied
                nonnegative = positive or x.is_nonnegative or x in self.survey.dimensions
                facts = {"positive": positive or None, "nonnegative": nonnegative or None, "even": x.is_even}
                self.lower.values[x] = sizes.get(x, sp.Dummy(x.name, integer=True, **facts))
        # A hypothesis about the entry v[2] says that there is one.
        for x in (side for condition in self.statement.conditions for side in condition.args):
            if isinstance(x, sp.Indexed) and isinstance(x.base, Entries):
                for index, size in zip(x.indices, x.base.shape, strict=True):
                    value = self.lower.values.get(size, sp.S.Zero)
                    if index.is_Integer and value.free_symbols and not (value - index).is_nonnegative:
                        self.lower.values[size] = index + sp.Dummy(integer=True, nonnegative=True)

    def _ranging(self, k: Expr) -> Expr:
        low, high = self.lower.parts(self.survey.ranges[k], Scope())
        return self.lower.index(high - low + 1) + low - 1

    def _gap(self, relation: Expr, scope: Scope, at: At = CORNER) -> Expr:
        return self.lower(relation.lhs, scope, at) - self.lower(relation.rhs, scope, at)

    def _assume_inequality(self, condition: Expr) -> None:
        """Change a variable so that the inequality holds by itself. Leaving a hypothesis unused is safe."""
        if Survey([condition]).symbols.keys() & self.survey.ranges.keys() or self.survey.is_bound(condition):
            return
        small, large = condition.lts, condition.gts
        if isinstance(small, sp.Abs) and self.lower(small.args[0], Scope()).is_real:
            for side in (small.args[0], Minus(small.args[0])):
                self._assume_inequality(
                    (sp.Lt if len(condition.rel_op) == 1 else sp.Le)(side, large, evaluate=False)
                )
            return
        gap = self.normal(self.lower(large, Scope()) - self.lower(small, Scope()))
        number, unknown = sign(gap).as_coeff_Mul()
        strict = len(condition.rel_op) == 1
        self.impossible |= bool(gap.is_negative or (strict and gap.is_nonpositive))
        if not isinstance(unknown, Sign) or (gap.is_nonnegative and not strict):
            return
        gap = number * unknown.args[0]
        changes = [c for c in making_positive(gap, strict) if all(x.is_Symbol for x in c)][:1]
        forgets = any(
            (x.is_nonnegative and not v.is_nonnegative) or (x.is_positive and not v.is_positive)
            for c in changes
            for x, v in c.items()
        )
        for x, slope, _ in solved(gap) if forgets else ():
            # No one change of variable covers an interval with both its ends.
            if (
                x.is_Symbol
                and x.is_nonnegative
                and not x.is_positive
                and not x.is_integer
                and sign(slope) == -1
            ):
                if not self.zeros:
                    raise Undecided
                self._change({x: sp.S.Zero if self.zeros.pop(0) else sp.Dummy("p", positive=True)})
                return self._assume_inequality(condition)
        for change in changes:
            self._change(change)

    def _change(self, change: Mapping[Expr, Expr]) -> None:
        values = {x: self.lower.values.get(x, x) for x in self.survey.symbols}
        self.lower.values |= {x: canonical(substitute(v, change)) for x, v in values.items()}

    def _assume_bound(self, x: Expr, bound: Expr) -> None:
        """The same change of variable for all entries of an array."""
        if x in self.lower.laws or x in self.survey.pointers:
            return
        value = sp.Dummy(**self.lower.tag_of(x).assumptions0)
        gap = self._gap(bound, Scope({x: lambda *indices: value})) * (1 if bound.rel_op[0] == ">" else -1)
        number, unknown = sign(self.normal(gap)).as_coeff_Mul()
        if isinstance(unknown, Sign):
            changes = making_positive(number * unknown.args[0], strict=len(bound.rel_op) == 1)
            for formula in [change[value] for change in changes if value in change][:1]:
                (slack,) = formula.free_symbols - gap.free_symbols
                self.lower.formulas[x] = slack, formula

    def _assume_for_all(self, condition: Expr) -> None:
        """An inequality for all values of its indices rewrites one entry by the gap, which has a sign."""
        indices = self.survey.universal(condition)
        if not indices or Survey([condition]).symbols.keys() & self.indices.keys() - set(indices):
            return
        for scope, _ in self._cases(indices, None):
            gap = self.normal(self.lower(condition.gts, scope) - self.lower(condition.lts, scope))
            free = tuple(ordered(free_indices(gap)))
            slack = sp.Dummy("p", **{"positive" if len(condition.rel_op) == 1 else "nonnegative": True})
            options = [
                (x, root + entry(slack, *free) / slope)
                for x, slope, root in solved(gap)
                if isinstance(x, Applied)
                and free_indices(x) == set(free)
                and not (free and root.has(x.args[0]))
            ]
            # An entry that is rewritten loses its own sign.
            for x, value in sorted(options, key=lambda option: bool(option[0].is_nonnegative))[:1]:
                self.normal.rules.append(Rule(x, (), free, value))
                self.normal.known.clear()

    def _cases(self, indices: Sequence[Expr], shape: Expr) -> Iterator[tuple[Scope, At]]:
        """Free indices and the entry of a matrix: symbolic, or one by one where their range is a number."""
        values = [self._ranging(k) for k in indices]
        values += [self.lower.index(size) for size in self.lower.parts(shape or CORNER, Scope())]
        listed = [k for k in ordered(sp.Tuple(*values).atoms(Index)) if k.size.is_Integer]
        listed = (
            listed if sp.prod(k.size for k in listed) <= _MOST_CASES else [k for k in listed if k.size == 1]
        )
        for numbers in itertools.product(*(range(1, k.size + 1) for k in listed)):
            *chosen, i, j = sp.Tuple(*values).xreplace(
                dict(zip(listed, map(sp.Integer, numbers), strict=True))
            )
            yield Scope(dict(zip(indices, chosen, strict=True))), (i, j)

    def _assume_equation(self, equation: Expr) -> None:
        for x, other in (equation.args, equation.args[::-1]):
            # As a rule this would swap the indices for ever.
            if isinstance(x, Array | sp.MatrixSymbol) and other == sp.Transpose(x) and not x.has(Name):
                self.normal.symmetric.add(self.lower.tag_of(variable_of(x)[0]))
                self.normal.known.clear()
                return
        for scope, at in self._cases(self.survey.universal(equation), shape_of(equation.lhs)):
            left, right = (self.normal(self.lower(side, scope, at)) for side in equation.args)
            free = tuple(ordered(free_indices(left - right)))
            # Rewrite what stands on the left, if it can be solved for.
            options = sorted(
                solved(numerator(left - right)),
                key=lambda o: (not left.has(o[0]), not isinstance(o[0], Total)),
            )
            options = [o for o in options if not isinstance(o[0], Index) and free_indices(o[0]) == set(free)]
            if options and not options[0][0].is_Dummy:
                x, _, value = options[0]
                body, summed = (x.body, x.indices) if isinstance(x, Total) else (x, ())
                self.normal.rules.append(Rule(body, summed, free, value))
                self.normal.known.clear()
            else:
                self.equations.append(Total(left - right, *free) if free else left - right)
