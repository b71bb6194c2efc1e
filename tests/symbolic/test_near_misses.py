"""Lines that are almost true. The prover must refuse each by itself, and `prove` must say why."""

import time

import pytest
import sympy as sp

from nnlib.symbolic import (
    ClaimError,
    E,
    Var,
    at_least,
    define,
    function,
    gradient,
    independent,
    integers,
    matrix,
    norm,
    normal,
    prove,
    random,
    recurrence,
    vector,
)
from nnlib.symbolic.checks import obstacle_to_proof
from nnlib.symbolic.statement import read_statement

x, y, a, b = sp.symbols("x y a b", real=True)
c = sp.Symbol("c")
p, h = sp.symbols("p h", positive=True)
M, N, i, j, k = integers("M N i j k")
whole, t = sp.Symbol("n", integer=True), sp.Symbol("t", integer=True, nonnegative=True)
u, v, w = sp.IndexedBase("u"), sp.IndexedBase("v", shape=(M,)), sp.IndexedBase("w")
A, B, C = sp.MatrixSymbol("A", M, M), sp.MatrixSymbol("B", M, M), sp.MatrixSymbol("C", M, N)
W, s, f, g = matrix("W", M, N), vector("s", M), function("f"), sp.Function("g")
delta, D = sp.KroneckerDelta, sp.Derivative
row = define("r", i, sp.Sum(w[i, j] * u[j], (j, 1, M)))
sequence = recurrence(u[t + 1], a * u[t], 1)


def over(term, low=1, high=M, index=j):
    return sp.Sum(term, (index, low, high))


def up_to(size):
    return sp.Mul(*(M - n for n in range(1, size + 1)))


NEAR_MISSES = {
    "root of a square": (sp.sqrt(x**2), x),
    "complex root of a square": (sp.sqrt(c**2), sp.Abs(c)),
    "log of a square": (sp.log(x**2), 2 * sp.log(x)),
    "log of a product": (sp.log(x * y), sp.log(x) + sp.log(y)),
    "complex log of exp": (sp.log(sp.exp(c)), c),
    "power of a power": ((x**a) ** b, x ** (a * b)),
    "root of a product": (sp.sqrt(x * y), sp.sqrt(x) * sp.sqrt(y)),
    "root of a reciprocal": (sp.sqrt(1 / x), 1 / sp.sqrt(x)),
    "cube root": (sp.cbrt(x**3), x),
    "arctangent": (sp.atan(sp.tan(x)), x),
    "false only far out": (sp.Min(x, 10**9), x),
    "false at one point": (sp.Piecewise((0, sp.Eq(x, sp.pi)), (x, True)), x),
    "false at the kink": (sp.Piecewise((1, x > 0), (0, True)), sp.Piecewise((1, x >= 0), (0, True))),
    "a removable kink": (D(sp.Max(x, 0) - sp.Max(-x, 0), x), sp.sign(x) ** 2),
    "a step times x": (D(x * sp.Heaviside(x, 0) + x * sp.Heaviside(-x, 0), x), sp.sign(x) ** 2),
    "off by 1e-15": (x, x + 1e-15),
    "off by 1e-40": (sp.exp(x), sp.exp(x) + 1e-40),
    "off by 1e-400": (x, x + sp.Rational(1, 10**400)),
    "a rounded third": (x / 3, 0.3333333333333333 * x),
    "a rounded pi": (sp.pi * x, 3.141592653589793 * x),
    "size 1": (over(u[j] ** 2), over(u[j]) ** 2),
    "size 2": (over(u[j]), u[1] + u[M]),
    "sizes to 5": (over(u[j]), over(u[j]) + up_to(5)),
    "sizes to 30": (over(u[j]), (1 + up_to(30)) * over(u[j])),
    "a wrong base case": (over(j), M * (M + 1) / 2 + 1),
    "a late wrong step": (over(j), M * (M + 1) / 2 + up_to(25)),
    "square": (sp.Trace(C * C.T), sp.Trace(C.T * C) * M / N),
    "symmetric": (A.T, A),
    "commuting": ((A + B) ** 2, A**2 + 2 * A * B + B**2),
    "transposed product": ((A * B).T, A.T * B.T),
    "gradient without symmetry": (gradient(s.T @ A @ s, s), 2 * A @ s),
    "swapped indices": (over(w[i, j] * u[j]), over(w[j, i] * u[j])),
    "captured by a definition": (row[j], over(w[j, j] * u[j])),
    "captured by a product": (over(u[j]) * over(v[j]), over(u[j] * v[j])),
    "captured by a derivative": (D(over(u[j] ** 2), u[j]), over(2 * u[j])),
    "a shadowed index": (over(u[j] * over(u[j])), M * over(u[j] ** 2)),
    "a triangular sum": (over(over(w[i, j], 1, i), index=i), over(over(w[i, j]), index=i)),
    "a delta without an axis": (over(delta(i, j)), 1),
    "a delta in a short sum": (over(delta(i, j) * v[j], 1, M - 1), v[i]),
    "a delta in a late sum": (over(delta(i, j) * u[j], 2), u[i]),
    "a delta on another axis": (over(delta(i, j) * u[j]) + over(u[j], 1, N), u[i] + over(u[j], 1, N)),
    "a delta with a longer index": (over(delta(sp.Idx("q", (1, M + 1)), j)), 1),
    "a shifted delta": (over(delta(i + 1, j) * u[j]) + u[i], u[i + 1] + u[i]),
    "a delta at a fixed place": (over(delta(j, 30) * u[j]), u[30]),
    "a delta from zero": (over(delta(j, 1) * u[j], 0, M - 1), u[1]),
    "a sum that may be empty": (over(delta(j, 1), 1, t), 1),
    "a sum that may run backwards": (over(1, 1, whole), whole),
    "a limit of a sum that is not whole": (over(x, 1, 2 * p) * sp.cos(2 * sp.pi * p), over(x, 1, 2 * p)),
    "a sum from 5": (over(x, 5), (M - 4) * x),
    "one function for another": (D(f(x) * g(x), x), f.prime(x) * D(g(x), x)),
    "a forgotten inner derivative": (D(f(2 * x), x), f.prime(2 * x)),
    "a function called mean": (sp.Function("mean")(x), x),
    "a hidden dependence": (D(sequence[t], a), 0),
    "a hidden substitution": (sp.Subs(sequence[t], a, 2), sequence[t]),
    "a wrong closed form": (sequence[t], a ** (t + 1)),
    "too small a remainder": ((f(x + h) - f(x)) / h, f.prime(x) + sp.O(h**2)),
    "a remainder dropped": (x + h + sp.O(h**2), x + h),
    "a remainder sharpened": (x + sp.O(h**2), x + sp.O(h**3)),
    "a remainder of a root": (h ** sp.Rational(5, 2), sp.O(h**3)),
    "a limit that needs a bound": (sp.Limit((1 - p) ** t, t, sp.oo), 0),
    "a limit at a step": (sp.Limit(sp.floor(x + y + sp.pi), x, 0, "-"), sp.floor(y + sp.pi)),
    "a limit at a step that moves": (sp.Limit(sp.ceiling(x), x, y + sp.pi), sp.ceiling(y + sp.pi)),
    "a limit at a branch cut": (sp.Limit(sp.sqrt(c + sp.I * x), x, 0, "-"), sp.sqrt(c)),
    "a complex norm": (norm(c) ** 2, c**2),
    "an integral across a pole": (sp.Integral(1 / x**2, (x, -1, 1)), -2),
    "an inequality": (x**2, at_least(x)),
    "a strict inequality": (sp.Gt(x**2, 0),),
}
UNDER_HYPOTHESES = {
    "the wrong product is I": (W.T @ W, sp.Identity(N), sp.Eq(W @ W.T, sp.Identity(M))),
    "a product is zero": (x, 0, sp.Eq(x * y, 0)),
    "a hypothesis that says nothing": (x, y, sp.Eq((x + 1) ** 2, x**2 + 2 * x + 1)),
    "a square is one": (x, 1, sp.Eq(x**2, 1)),
    "a bound on the wrong side": (sp.Abs(x - 1), x - 1, x < 1),
    "a weak bound": (sp.sign(x - 1), 1, x >= 1),
    "one row is symmetric": (A[1, 2], A[2, 1], sp.Eq(A[0, j], A[j, 0])),
    "a block is symmetric": (
        w[M + 1, 1],
        w[1, M + 1],
        sp.Eq(w[sp.Idx("q", (1, M)), sp.Idx("r", (1, M))], w[sp.Idx("r", (1, M)), sp.Idx("q", (1, M))]),
    ),
    "a shorter sum is one": (over(u[j], 1, M + 1), 1, sp.Eq(over(u[j]), 1)),
    "dependent entries": (Var(over(s[j])), M * Var(s[1]), random(s[j], alike=True)),
    "unlike entries": (E(over(s[j])), M * E(s[1]), random(s[j])),
    "equal indices": (E(s[i] * s[j]), 0, independent(s[j], 0, 1)),
    "a fourth moment": (E(s[i] ** 4), 3, independent(s[j], 0, 1)),
    "a mean that is not zero": (Var(x * y), Var(x) * Var(y), [independent(x), independent(y)]),
    "a function of the mean": (E(f(x)), f(E(x)), independent(x)),
    "ReLU's variance": (Var(sp.Max(0, x)), p / 2, normal(x, 0, p)),
}
CASES = {name: (lines, ()) for name, lines in NEAR_MISSES.items()} | {
    name: (case[:2], case[2]) for name, case in UNDER_HYPOTHESES.items()
}


@pytest.mark.parametrize("name", CASES)
def test_a_near_miss_is_refused(name):
    lines, given = CASES[name]
    with pytest.raises(ClaimError, match=r"line 2.* (is false: .*line 1 is|could not be settled)"):
        prove(*lines, given=given)
    if name != "an integral across a pole":  # It has no value, which is for the search to find.
        assert obstacle_to_proof(read_statement(lines, given), 1, {})


def test_the_error_names_the_label_the_line_and_enough_digits():
    with pytest.raises(ClaimError, match=r"^tiny: line 3 is false: line 2 is 2 and line 3 is 2\.0{39}1$"):
        prove(1 + 1, 2, 2 + 1e-40, label="tiny")


@pytest.mark.parametrize(
    "line",
    [
        sp.Pow((x + 1) ** 2 - x**2 - 2 * x - 1, -1),
        1 / (sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1),
        sp.log(over(u[j]) - over(u[k], index=k)),
        sp.Piecewise((1, p + sp.sin(p) < 0)),
        s[M + 1],
        over(s[j], 0),
        sp.nan,
        sp.zoo,
    ],
)
def test_a_line_that_is_nowhere_defined_proves_nothing(line):
    with pytest.raises(ClaimError, match="could not be settled"):
        prove(line, line)


def test_hypotheses_that_cannot_hold_prove_nothing():
    for given in (
        [x > 1, x < 0],
        sp.Eq(x**2, -1 - y**2),
        sp.Eq(p + h, 0, evaluate=False),
    ):
        with pytest.raises(ClaimError):
            prove(x, x + 1, given=given)


def test_a_line_undefined_in_places_does_not_join_two_that_differ():
    with pytest.raises(ClaimError, match=r"line 3 is false.*line 1"):
        prove(sp.Abs(x), sp.Piecewise((x, x > 0)), x)


@pytest.mark.parametrize(
    "lines",
    [
        (sp.sqrt(sp.Symbol("x", positive=True) ** 2) - x, sp.Symbol("x", positive=True) - x),
        (D(x, sp.Dummy("x")), 0),
        (D(u[1], sp.Symbol("u_1")), 0),
        (D(u[i], sp.IndexedBase("u", real=True)[i]), 0),
        (over(sp.Symbol("j")), M * sp.Symbol("j")),
        (define("z", x) - define("z", y), x - y),
    ],
)
def test_two_things_of_one_name_are_refused(lines):
    with pytest.raises(ClaimError, match="both written"):
        prove(*lines)


def test_endless_work_is_cut_off():
    big = sum(sp.symbols("y:12", real=True)) ** 60
    start = time.process_time()
    assert "limit" in obstacle_to_proof(read_statement((big * (big + 1), big**2 + big + x), ()), 1, {}, 0.3)
    assert time.process_time() - start < 5
