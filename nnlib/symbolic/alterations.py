"""Testing the checks: a claim whose last line is altered must be rejected."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy as sp

from .checks import SECONDS, find_counterexample, obstacle_to_proof
from .claim import Claim
from .errors import ClaimError, RemainderDropped
from .nodes import Expr, Minus, Over, Plus, Times, as_matrix, shape_of
from .printer import arranged, plain
from .statement import Statement
from .values.samples import Sampler
from .values.simulation import agree, simulated_values

_NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<="}


def _altered(line: Expr) -> Iterator[tuple[str, Expr]]:
    yield "sign", as_matrix(Minus(line))
    yield "coefficient", as_matrix(Times(2, line))
    yield "coefficient", as_matrix(Times(sp.S.Half, line))
    for shorter in _without_a_term(line):
        yield "dropped term", shorter
    shape = shape_of(line)
    if line == 0 or isinstance(line, sp.ZeroMatrix):  # No factor changes a zero.
        yield "added term", as_matrix(Plus(line, sp.OneMatrix(*shape) if shape else 1))
        yield "added term", as_matrix(Plus(line, Minus(sp.OneMatrix(*shape) if shape else 1)))


def _without_a_term(e: Expr) -> Iterator[Expr]:
    """The expression with one term of one of its outermost brackets left out."""
    if isinstance(top := arranged(e), Plus):
        for n in {0, len(top.args) - 1}:
            yield as_matrix(Plus(*top.args[:n], *top.args[n + 1 :]))
    elif isinstance(top, Times | Minus | Over | sp.Pow | sp.Sum | sp.HadamardProduct):
        for n, part in enumerate(top.args[:1] if isinstance(top, sp.Sum | sp.Pow) else top.args):
            for shorter in _without_a_term(part):
                yield as_matrix(top.func(*top.args[:n], shorter, *top.args[n + 1 :]))


def alterations(claim: Claim) -> list[tuple[str, Statement]]:
    """The last step of a claim, altered in each way that brute-force evaluation shows to make it false."""
    if claim.statement is None or claim.check is None:
        return []
    statement = replace(claim.statement, steps=claim.statement.steps[-2:])
    if claim.refutes:
        true = statement.ending_in(statement.lines[0])
        return [("equal sides", replace(true, steps=(true.steps[0], replace(true.steps[1], relation="=="))))]
    candidates = [(kind, statement.ending_in(line)) for kind, line in _altered(statement.lines[-1])]
    if statement.lines[-1] in (sp.oo, -sp.oo):  # Only the opposite statement differs from it.
        last = statement.steps[-1]
        opposite = replace(last, relation="<" if last.relation == "==" else "==")
        candidates = [
            ("sign", statement.ending_in(-last.line)),
            ("relation", replace(statement, steps=(statement.steps[0], opposite))),
        ]
    if claim.within:  # A simulation can be expected to notice only what exceeds its stated error.
        pairs = [simulated_values(s, claim.at, 20_000) for _, s in candidates]
        relation = statement.steps[1].relation
        return [
            c
            for c, (a, b) in zip(candidates, pairs, strict=True)
            if not agree(a, relation, b, 2 * claim.within)
        ]
    found = [(kind, s) for kind, s in candidates if _is_false(s, claim)]
    first, last = statement.steps
    if not found and last.relation in _NEGATED:  # A bound with room to spare survives every small change.
        negated = replace(statement, steps=(first, replace(last, relation=_NEGATED[last.relation])))
        return [("relation", negated)] if _is_false(negated, claim) else []
    return found


def _is_false(statement: Statement, claim: Claim) -> bool:
    try:
        return find_counterexample(statement, claim.at, 0.1, Sampler) is not None
    except RemainderDropped:
        return True


def assert_alterations_rejected(claims: Iterable[Claim]) -> int:
    """Fail if an altered claim passes its check, or if a claim has none. Returns the number rejected."""
    rejected = 0
    for claim in claims:
        if claim.check is None:
            continue
        name = claim.label or repr(claim)
        if not (altered := alterations(claim)):
            raise AssertionError(
                f"no alteration changes the value of {name}, so its check was never seen to fail"
            )
        for kind, statement in altered:
            if _accepts(claim, statement):
                raise AssertionError(f"{name} still passes with a wrong {kind}: {plain(statement.lines[-1])}")
        rejected += len(altered)
    return rejected


def _accepts(claim: Claim, statement: Statement) -> bool:
    # A proof's check starts with the search that chose this alteration, so the prover is also asked alone.
    sizes = {x: sp.sympify(n) for x, n in claim.at.items()} if claim.status.startswith("proved") else None
    if sizes is not None and not obstacle_to_proof(statement, 1, sizes, SECONDS / 6):
        return True
    try:
        assert claim.check
        claim.check(statement)
    except ClaimError:
        return False
    return True
