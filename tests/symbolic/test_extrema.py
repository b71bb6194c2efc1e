"""Bounds on an infimum or a supremum."""

import pytest
import sympy as sp

from nnlib.symbolic import (
    ClaimError,
    E,
    argued,
    at_least,
    at_most,
    define,
    drawn,
    infimum,
    integers,
    less_than,
    normal,
    numeric,
    prove,
    refute,
    scalar_function,
    supremum,
    vector,
)
from tests.symbolic.pairs import both_tests, case

J, P, j = integers("J P j")
x, y, b = vector("x", P), vector("y", P), vector("b", J, nonnegative=True)
f, g = scalar_function("f"), scalar_function("g")
v, w = sp.symbols("v w", real=True)
L = define("L", x, b, f(x) + sp.Sum(b[j] * g[j](x), (j, 1, J)))
dual, primal = define("d", b, infimum(L(x, b), x)), define("p", x, supremum(L(x, b), b))
max_min, min_max = define("d^*", supremum(dual(b), b)), define("p^*", infimum(primal(x), x))
hidden = define("c", f(x))

PAIRS = {
    "one value": (case(dual(b), at_most(L(x, b))), case(dual(b), at_least(L(x, b)))),
    "one value of a supremum": (case(primal(x), at_least(L(x, b))), case(primal(x), at_most(L(x, b)))),
    "weak duality": (case(max_min, at_most(min_max)), case(max_min, at_least(min_max))),
    "not strong duality": (case(min_max, at_least(max_min)), case(min_max, max_min)),
    "not strictly": (case(dual(b), at_most(primal(x))), case(dual(b), less_than(primal(x)))),
    "another argument": (case(L(x, b), at_most(primal(x))), case(L(x, b), at_most(primal(y)))),
    "a bound on all values": (
        case(infimum(v**2 - 2 * v * w, v), at_least(-(w**2))),
        case(infimum(v**2 + 1, v), at_least(v**2)),
    ),
    "a variable behind a name": (
        case(infimum(f(x), x), at_most(hidden)),
        case(infimum(f(x), x), at_least(hidden)),
    ),
    "a hypothesis on the variable": (
        case(infimum(f(x), x), at_most(1), given=f(x) <= 1),
        case(supremum(f(x), x), at_most(1), given=f(x) <= 1),
    ),
    "a hypothesis on something else": (
        case(supremum(w - v**2, v), at_most(1), given=w <= 1),
        case(supremum(v, v), at_most(1), given=v <= 1),
    ),
    "a body with gaps": (
        case(infimum(v**2, v), at_most(v**2)),
        case(infimum(sp.Piecewise((v**2, v > 1)), v), at_most(v**2)),
    ),
    "a random variable": (
        case(supremum(-(v**2), v), at_most(E(w)), given=normal(w, 1, 1)),
        case(infimum(sp.cos(2 * sp.pi * w), w), at_least(1), given=drawn(w, J)),
    ),
    "a factor in front": (
        case(infimum(-f(x), x), at_most(-f(x))),
        case(-infimum(f(x), x), at_most(-f(x))),
    ),
}

test_the_true_line_is_proved, test_the_near_miss_is_refused = both_tests(PAIRS)


def test_the_range_of_each_variable_is_printed():
    (row,) = prove(supremum(dual(b), b), at_most(infimum(supremum(L(x, b), b), x))).rows
    assert row.left == r"\sup_{\mathbf{b} \ge 0} d(\mathbf{b})"
    assert row.right.startswith(r"\inf_{\mathbf{x}} \sup_{\mathbf{b} \ge 0} L")


def test_a_few_values_are_never_taken_for_all():
    true = infimum(v**2, v), at_most(0)
    assert argued(*true).status == "argued"
    with pytest.raises(ClaimError, match="could not be settled"):
        prove(*true)
    for check in (numeric, refute):
        with pytest.raises(ClaimError, match="Infimum cannot be checked"):
            check(*true)


def test_only_variables_can_vary():
    with pytest.raises(ClaimError, match="symbols or named matrices"):
        infimum(f(x), 2 * x)
