"""The search for values at which a line fails."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy as sp

from ..errors import ClaimError, RemainderDropped, Undefined
from ..nodes import Expr, variable_of
from ..notation import NamedFunction
from ..statement import Statement
from ..survey import Survey
from ..written import expression
from .averages import Averager
from .evaluation import Evaluator, Frame, entries, is_matrix, real
from .hypotheses import index_values, solve_equations
from .points import Key, Point, Value, facts_of, mp, obeys, show

_INDEX_CASES = 5  # tried at each point


@dataclass(frozen=True)
class Counterexample:
    line: int  # counted from 1
    earlier: int
    point: Point
    sides: tuple[Value, Value]  # the values of the earlier line, and of this one
    entry: int  # in which they differ
    digits: int  # that it takes to see it

    def __str__(self) -> str:
        at = f"at {self.point.describe()}, " if self.point.values else ""
        a, b = (show(entries(side)[self.entry], max(6, self.digits)) for side in self.sides)
        entry = f" in entry {self.entry + 1}" if is_matrix(self.sides[0]) else ""
        return f"{at}line {self.earlier} is {a}{entry} and line {self.line} is {b}"


class Search:
    """Tries a statement at one seeded point after another. `at` pins symbols, arrays or unknown functions."""

    def __init__(self, statement: Statement, at: Mapping[Expr, Expr] | None = None, *extra: Expr) -> None:
        self.statement, self.survey = statement, Survey.of(statement, *extra)
        self.fixed: dict[Key, Value] = {}
        self.functions: dict[Expr, Expr] = {}
        self.tried = 0
        self.kind: type[Evaluator] = Averager
        self.style: str | None = None  # one kind of value at unequal sizes, in place of every kind in turn
        self.compared = [0] * (len(statement.steps) - 1)  # for each step, at how many points
        self.obstacle = "none of the values tried meets the hypotheses, or was reached in time"
        for target, value in (at or {}).items():
            self._pin(target, value)

    def _pin(self, target: Expr, value: Expr) -> None:
        if isinstance(target, NamedFunction | sp.FunctionClass):
            self.functions[getattr(target, "label", target)] = value
            return
        variable, indices = variable_of(expression(target))
        if variable not in self.survey.symbols and variable not in self.survey.arrays:
            raise ClaimError(f"a value is given for {target}, on which the claim does not depend")
        if not indices and not isinstance(variable, sp.Symbol | sp.Idx):
            table = sp.Matrix(value)
            rank = len(variable.shape) if variable.shape else 1 + (table.cols > 1)
            for size, length in zip(variable.shape or (), table.shape, strict=False):
                if size.is_Symbol:
                    self._pin(size, length)
            origin = [(self.survey.axis(variable, axis) or (0,))[0] for axis in range(rank)]
            for at in itertools.product(*map(range, table.shape)):
                self._pin(variable[tuple(k + low for k, low in zip(at, origin, strict=False))], table[at])
            return
        number = expression(value)
        if not number.is_number or not obeys(sp.nsimplify(number, rational=True), facts_of(variable)):
            raise ClaimError(f"{target} = {value} is not a number that meets the assumptions on {variable}")
        self.fixed[variable, tuple(map(int, indices))] = Evaluator(Point(Survey([]), 0, {})).value(number)

    def evaluator(self, seed: int, kind: type[Evaluator] = Averager) -> Evaluator:
        """An evaluator at a point that meets the equations among the hypotheses."""
        equations = [c for c in self.statement.conditions if c.rel_op == "=="]
        # The outcomes of an expectation multiply with every entry, so its first sizes are smaller.
        smallest = 1 if self.statement.laws and seed < 2 and not self.style else 2
        point = Point(
            self.survey, seed, self.fixed, real=bool(equations), style=self.style, smallest=smallest
        )
        for line in self.statement.lines:
            for remainder in line.atoms(sp.Order):
                point.values[remainder.variables[0], ()] = mp.mpf(10) ** -10
        evaluator = kind(point, self.statement.laws, self.functions)
        point.allows = functools.partial(self._allows, evaluator)
        if equations:
            solve_equations(evaluator, equations, self.survey, set(self.fixed))
        if not all(point.allows(x, value) for (x, _), value in list(point.values.items())):
            raise Undefined("no values were found that meet the hypotheses")
        return evaluator

    def _allows(self, evaluator: Evaluator, array: Expr, value: Value) -> bool:
        size = self.survey.pointers.get(array)
        if size is not None and not 1 <= value <= evaluator(size, Frame()):
            return False
        return all(
            evaluator(
                bound, Frame({array: lambda _: value, **dict.fromkeys(self.survey.universal(bound), 1)})
            )
            for bound in self.survey.bounds.get(array, ())
        )

    def free_indices(self) -> list[Expr]:
        shown = Survey(self.statement.lines).symbols
        return [k for k in shown if k in self.survey.ranges and (k, ()) not in self.fixed]

    def admits(self, evaluator: Evaluator, indices: Mapping[Expr, int]) -> bool:
        conditions = (c for c in self.statement.conditions if c.rel_op != "==")
        return all(
            evaluator(c, Frame({**indices, **others}))
            for c in conditions
            if not self.survey.is_bound(c)
            for others in index_values(evaluator, self.survey.universal(c))
        )

    def cases(self, evaluator: Evaluator) -> Iterator[dict[Expr, int]]:
        cases = list(itertools.islice(index_values(evaluator, self.free_indices()), 10_000))
        if len(cases) > _INDEX_CASES:
            cases = [cases[0], cases[-1], *evaluator.point.rng().sample(cases[1:-1], _INDEX_CASES - 2)]
        return (indices for indices in cases if self.admits(evaluator, indices))

    def step(self) -> Counterexample | None:
        """Try the next point."""
        self.tried += 1
        reached: set[int] = set()
        try:
            evaluator = self.evaluator(self.tried - 1, self.kind)
            for indices in self.cases(evaluator):
                if found := self._compare(evaluator, indices, reached):
                    return found
        except (Undefined, ZeroDivisionError) as obstacle:
            self.obstacle = str(obstacle)
        finally:
            self.compared = [count + (n + 1 in reached) for n, count in enumerate(self.compared)]
        return None

    def _compare(
        self, evaluator: Evaluator, indices: dict[Expr, int], reached: set[int]
    ) -> Counterexample | None:
        steps, known = self.statement.steps, {}
        for n, step in enumerate(steps):
            try:
                known[n] = value, slack = _value_and_slack(evaluator, step.line, indices)
                m = max(known.keys() - {n}, default=n)
                # An equation also has to hold across a line that is undefined here.
                if m == n or (m < n - 1 and any(s.relation != "==" for s in steps[m + 1 : n + 1])):
                    continue
                # A plain 0 may stand for a matrix of zeros.
                sides = _like(known[m][0], value), _like(value, known[m][0])
                failure = _failure(sides[0], step.relation, sides[1], evaluator.tolerance, slack * 10**4)
                if failure and slack and not _outgrows(evaluator, steps[m].line, step.line, indices):
                    failure = None
            except Undefined as obstacle:
                self.obstacle = f"in line {n + 1}, {obstacle}"
                continue
            if known[m][1] > slack * 10**4:
                raise RemainderDropped(
                    f"line {n + 1} could not be settled: it leaves out a remainder of line {m + 1}"
                )
            reached |= {n} if m == n - 1 else set()
            if failure:
                evaluator.point.values |= {(k, ()): mp.mpf(v) for k, v in indices.items()}
                return Counterexample(n + 1, m + 1, evaluator.point, sides, *failure)
        return None


def _like(value: Value, other: Value) -> Value:
    return other * 0 + value if is_matrix(other) else value


def _value_and_slack(evaluator: Evaluator, line: Expr, indices: dict[Expr, int]) -> tuple[Value, Value]:
    """A line's value without its O(·) terms, and how much those could add."""
    evaluator.remainder = 0
    value = evaluator.value(line, indices)
    if not line.has(sp.Order):
        return value, 0
    evaluator.remainder = 1
    return value, abs(evaluator.value(line, indices) - value)


def _outgrows(evaluator: Evaluator, before: Expr, after: Expr, indices: dict[Expr, int]) -> bool:
    """Whether the gap shrinks more slowly than the remainder. O(·) allows any constant, however large."""
    values = evaluator.point.values
    usual = {(h, ()): values[h, ()] for remainder in after.atoms(sp.Order) for h in remainder.variables[:1]}
    constants = []
    try:
        for scale in (1, 10**4):
            values |= {key: h / scale for key, h in usual.items()}
            evaluator.means.clear()
            (a, _), (b, slack) = (_value_and_slack(evaluator, line, indices) for line in (before, after))
            constants.append(abs(a - b) / slack)
    finally:
        values |= usual
        evaluator.means.clear()
    return bool(constants[1] > 10 * constants[0])


def _failure(
    left: Value, relation: str, right: Value, tolerance: Value, slack: Value
) -> tuple[int, int] | None:
    """The entry in which a relation fails, and the number of digits that show it."""
    failures = []
    for position, (a, b) in enumerate(zip(entries(left), entries(right), strict=True)):
        infinite = mp.isinf(a) or mp.isinf(b)
        equal = a == b if infinite else abs(a - b) <= tolerance * max(1, abs(a), abs(b)) + slack
        if relation in ("==", "!="):
            holds = equal == (relation == "==")
        elif equal:  # Too close to call refutes a strict inequality only if the two are the same.
            holds = relation.endswith("=") or a != b
        else:
            holds = (real(a) < real(b)) == relation.startswith("<")
        if not holds:
            failures.append(
                (position, 0 if equal or infinite else 3 - int(mp.log10(abs(a - b) / max(abs(a), abs(b)))))
            )
    # Matrices are unequal as soon as one entry is.
    return failures[0] if failures and (relation != "!=" or len(failures) == len(entries(left))) else None
