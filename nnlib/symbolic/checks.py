"""The checks that make a claim. Each passes or raises ClaimError: none falls back to a weaker one."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import sympy as sp

from .ambiguity import require_one_reading
from .budget import OutOfTime, time_limit
from .claim import Claim
from .errors import ClaimError, Unsettled
from .nodes import Array, Expr
from .printer import plain
from .proof.prover import settle
from .refutation import refutation_rows
from .rows import hypotheses_in_words, hypothesis_rows, step_rows
from .statement import Statement, read_statement
from .survey import Survey
from .values.averages import Averager
from .values.counterexamples import Counterexample, Search
from .values.points import SMALL_POINTS
from .values.samples import Sampler
from .values.simulation import simulate
from .written import expression, keeps_order

SECONDS = 6.0  # of processor time, for the proof of one step and for one search
POINTS = 24  # that a numeric check needs


@keeps_order
def prove(*lines: Expr, label: str | None = None, given: object = (), restate: bool = True) -> Claim:
    """Show that each line equals the one before, wherever both are defined and for every size.

    A string after a line is that step's reason. `given` holds hypotheses. They are displayed above the lines,
    or with `restate=False` only in the claim's detail.
    """
    statement = read_statement(lines, given)
    check = functools.partial(_check_proof, sizes={})
    return _claim("proved", statement, check, label, restate, _ranges(statement))


@keeps_order
def prove_at_sizes(
    *lines: Expr,
    sizes: Mapping[Expr, int],
    label: str | None = None,
    given: object = (),
    restate: bool = True,
) -> Claim:
    """Like `prove`, at the stated sizes only. They must differ: equal ones hide a missing transpose."""
    values = list(sizes.values())
    if not values or len(set(values)) < len(values) or not all(isinstance(n, int) and n > 1 for n in values):
        raise ClaimError(f"expected unequal whole sizes of at least 2, got {dict(sizes)}")
    statement = read_statement(lines, given)
    if strangers := [x for x in sizes if x not in Survey.of(statement).sizes]:
        raise ClaimError(f"{strangers[0]} is not a size in these lines")
    check = functools.partial(_check_proof, sizes={x: sp.Integer(n) for x, n in sizes.items()})
    return _claim("proved-at-sizes", statement, check, label, restate, f"at sizes {_listed(sizes)}", at=sizes)


@keeps_order
def numeric(
    *lines: Expr,
    at: Mapping[Expr, Expr] | None = None,
    label: str | None = None,
    given: object = (),
    restate: bool = True,
) -> Claim:
    """Compare the lines at seeded random points in high precision. `at` pins some of the values."""

    def check(statement: Statement) -> None:
        search = _search(statement, at)
        _raise_if_false(_hunt(search, 3 * SECONDS, lambda: min(search.compared) >= POINTS))
        _require_points(search, POINTS)

    statement = read_statement(lines, given)
    if {sp.oo, -sp.oo} & set(statement.lines):
        raise ClaimError("numbers cannot show whether something is infinite: use `prove` or `argued`")
    varied = Survey.of(statement).arrays | Survey.of(statement).symbols.keys()
    varied -= {x.args[0] if isinstance(x, Array) else x for x in at or ()}
    detail = f"at {POINTS} random points" if varied else "in high precision"
    detail += f" with {_listed(at)}" if at else ""
    return _claim("numeric", statement, check, label, restate, detail, at=at or {})


@keeps_order
def simulated(
    *lines: Expr,
    at: Mapping[Expr, Expr],
    within: float,
    samples: int = 100_000,
    label: str | None = None,
    given: object,
    restate: bool = True,
) -> Claim:
    """Estimate each expectation from random draws, and compare the lines to a relative error of `within`."""
    if not 0 < within <= 0.2:
        raise ClaimError(f"expected an error between 0 and 0.2, got {within}")
    detail = f"by simulation, {samples:,} draws, within {100 * within:g}%" + (
        f", at {_listed(at)}" if at else ""
    )
    check = functools.partial(simulate, at=at, within=within, samples=samples)
    return _claim(
        "numeric", read_statement(lines, given), check, label, restate, detail, at=at, within=within
    )


@keeps_order
def argued(*lines: Expr, label: str | None = None, given: object = (), restate: bool = True) -> Claim:
    """A statement that the text proves. It is still refused if a short search finds it false."""
    statement = read_statement(lines, given)
    Survey.of(statement)  # refuses two things of one name
    for n in range(1, len(statement.steps)):
        found = None
        with contextlib.suppress(ClaimError):  # What cannot be evaluated is left to the text.
            found = _hunt(
                _search(replace(statement, steps=statement.steps[n - 1 : n + 1]), None), 0.3, attempts=40
            )
        with _naming(label):
            _raise_if_false(found and replace(found, earlier=n, line=n + 1))
    return _claim("argued", statement, None, label, restate, "")


@keeps_order
def refute(
    *lines: Expr,
    at: Mapping[Expr, Expr] | None = None,
    label: str | None = None,
    given: object = (),
    restate: bool = True,
) -> Claim:
    """Show that a one-step statement is false, by a counterexample. `at` proposes some of its values."""
    statement = read_statement(lines, given)
    if len(statement.steps) != 2:
        raise ClaimError("refute takes the two sides of one statement")

    def check(statement: Statement) -> Counterexample:
        tidy = _search(statement, at)
        tidy.style = "round"
        if found := _hunt(tidy, SECONDS / 6, attempts=8) or find_counterexample(statement, at, SECONDS / 6):
            return found
        raise ClaimError("no counterexample was found")

    with _naming(label):
        found = check(statement)
    claim = _claim("numeric", statement, None, label, restate, "by a computed counterexample", at=at or {})
    claim.check, claim.refutes = check, True
    claim.rows = [*claim.rows[:-1], *refutation_rows(claim.rows[-1], found, statement)]
    return claim


@contextlib.contextmanager
def _naming(label: str | None) -> Iterator[None]:
    try:
        yield
    except ClaimError as error:
        raise ClaimError(f"{label}: {error}" if label else str(error)) from None


def _claim(
    status: str,
    statement: Statement,
    check: Callable[[Statement], None] | None,
    label: str | None,
    restate: bool,
    detail: str,
    **fields: Any,
) -> Claim:
    if check:
        with _naming(label):
            check(statement)
    rows = hypothesis_rows(statement) * restate + step_rows(statement)
    detail = "; ".join(filter(None, [detail, hypotheses_in_words(statement, shown=restate)]))
    return Claim(status, rows, label, detail, statement, check, **fields)


def _check_proof(statement: Statement, sizes: Mapping[Expr, Expr]) -> None:
    # The search comes first: it is quick to refute, and a line that is nowhere defined proves nothing.
    search, start = _search(statement, sizes, Sampler), time.process_time()
    attempts = 200 if search.survey.symbols or search.survey.arrays else 4
    _raise_if_false(_hunt(search, SECONDS, lambda: all(search.compared), attempts))
    _require_points(search, 1)
    _raise_if_false(_hunt(search, max(0.05, 0.25 - (time.process_time() - start)), attempts=8))
    for step in range(1, len(statement.steps)):
        if obstacle := obstacle_to_proof(statement, step, sizes):
            _raise_if_false(_hunt(search, SECONDS / 4, attempts=200))
            line = plain(statement.lines[step])
            raise ClaimError(f"line {step + 1}, {line}, could not be settled: {obstacle}")


def obstacle_to_proof(
    statement: Statement, step: int, sizes: Mapping[Expr, Expr], seconds: float = SECONDS
) -> str:
    """Why the prover alone fails to prove a step, or nothing if it succeeds."""
    try:
        with time_limit(seconds):
            settle(statement, step, sizes)
    except Unsettled as obstacle:
        return str(obstacle)
    except (OutOfTime, RecursionError):
        return "the work grew past its limit; try smaller steps"
    except (ArithmeticError, NotImplementedError, TypeError, ValueError, sp.BasePolynomialError) as error:
        return f"SymPy gave up ({error})"
    return ""


def find_counterexample(
    statement: Statement, at: Mapping[Expr, Expr] | None, seconds: float, kind: type[Averager] = Averager
) -> Counterexample | None:
    """Reach two points at which both sides are defined, and go on for some seconds more."""
    search = _search(statement, at, kind)
    return _hunt(search, SECONDS, lambda: min(search.compared) > 1, attempts=200) or _hunt(
        search, seconds, attempts=40
    )


def _search(statement: Statement, at: Mapping[Expr, Expr] | None, kind: type[Averager] = Averager) -> Search:
    for number, step in enumerate(statement.steps, 1):
        if step.relation == "~":
            raise ClaimError(f"line {number} is approximate, which only `simulated` and `argued` allow")
    require_one_reading(statement)
    search = Search(statement, at)
    search.kind = kind
    return search


def _hunt(
    search: Search, seconds: float, enough: Callable[[], bool] = lambda: False, attempts: int = 1000
) -> Counterexample | None:
    deadline = time.process_time() + seconds
    for _ in range(attempts):
        left = deadline - time.process_time()
        if left <= 0 or enough():
            break
        # Later points may draw large sizes, and one of them must not use up all the time.
        with (
            contextlib.suppress(OutOfTime),
            time_limit(left if search.tried < SMALL_POINTS else min(left, 0.5)),
        ):
            if found := search.step():
                return found
    return None


def _raise_if_false(found: Counterexample | None) -> None:
    if found and "range" in found.point.stand_ins:
        raise ClaimError(
            f"line {found.line} could not be settled: no rule for an infimum or a supremum gives it"
        )
    if found:
        raise ClaimError(f"line {found.line} is false: {found}")


def _require_points(search: Search, least: int) -> None:
    for n, count in enumerate(search.compared):
        if count < least:
            where = f"only {count}" if count else "none"
            raise ClaimError(
                f"line {n + 2} could not be settled: it and line {n + 1} are both defined at {where} "
                f"of the points tried ({search.obstacle})"
            )


def _ranges(statement: Statement) -> str:
    """The ranges that were inferred from sums, since the lines do not show them."""
    survey = Survey.of(statement)
    bounded = {k for c in statement.conditions if c.rel_op != "==" for k in survey.universal(c)}
    inferred = [
        (k, *span) for k, span in survey.ranges.items() if k not in survey.declared and k not in bounded
    ]
    inferred += [
        (x[(sp.Symbol("·"),) * len(x.shape or [1])], sp.S.One, n) for x, n in survey.pointers.items()
    ]
    spans = sorted("{} = {}, …, {}".format(*map(plain, parts)) for parts in inferred)
    return f"for {' and '.join(spans)}" if spans else ""


def _listed(values: Mapping[Expr, Expr]) -> str:
    def text(x: Expr) -> str:
        if callable(x) and not isinstance(x, sp.Basic):
            return plain(expression(x(sp.Symbol("x"))))
        return str(x) if isinstance(x, list | tuple) else plain(expression(x))

    return ", ".join(f"{text(x)} = {text(value)}" for x, value in values.items())
