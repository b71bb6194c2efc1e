"""Inequalities that are assumed, of unknown functions and of whole families."""

import sympy as sp
from sympy import Eq, Sum

from nnlib.symbolic import (
    alterations,
    assert_alterations_rejected,
    at_least,
    at_most,
    function,
    integers,
    less_than,
    prove,
    scalar_function,
    vector,
)
from tests.symbolic.pairs import both_tests, case

J, K, P, i, j, k = integers("J K P i j k")
x, y, u, v = vector("x", P), vector("y", P), vector("u", K), vector("v", K)
b, c = vector("b", J, nonnegative=True), vector("c", J)
f, g, phi = scalar_function("f"), scalar_function("g"), function(r"\phi")
s, (e, w) = sp.Symbol("s", positive=True), sp.symbols("e w", real=True)
between, chord = f((1 - s) * x + s * y), (1 - s) * f(x) + s * f(y)
newton = e - phi.prime(w + e) / phi.prime.prime(w + e)
error = phi.prime.prime.prime(w) / (2 * phi.prime.prime(w)) * e**2 + sp.O(e**3)
flat = Eq(phi.prime(w), 0)


def weighted(weights):
    return Sum(weights[j] * g[j](x), (j, 1, J))


PAIRS = {
    "two added": (
        case(between, less_than(f(x)), given=[between <= chord, f(y) < f(x)]),
        case(between, less_than(f(x)), given=[between <= chord, f(y) <= f(x)]),
    ),
    "a factor with a sign": (
        case(chord, at_most(0), given=[s < 1, f(x) <= 0, f(y) <= 0]),
        case(chord, at_most(0), given=[f(x) <= 0, f(y) <= 0]),
    ),
    "a product": (
        case(s * f(x) * f(y), at_least(0), given=f(x) * f(y) >= 0),
        case(f(x) ** 2 * f(y), at_least(0), given=f(x) * f(y) >= 0),
    ),
    "a factor that may vanish": (
        case(f(x) ** 3 * f(y), at_least(0), given=f(x) * f(y) >= 0),
        case(f(y), at_least(0), given=f(x) ** 2 * f(y) >= 0),
    ),
    "Newton's error": (
        case(newton, error, given=[flat, phi.prime.prime(w) > 0]),
        case(newton, error, given=[flat, phi.prime.prime(w) >= 0]),
    ),
    "a family": (
        case(weighted(b), at_most(0), given=g[j](x) <= 0),
        case(weighted(c), at_most(0), given=g[j](x) <= 0),
    ),
    "a family at one point": (
        case(weighted(b) + f(y), at_most(f(y)), given=g[j](x) <= 0),
        case(weighted(b), at_most(0), given=g[j](y) <= 0),
    ),
    "one member of a family": (
        case(g[j](x), at_most(0), given=g[j](x) <= 0),
        case(weighted(b) + g[j](x), at_most(0), given=g[j](x) <= 0),
    ),
    "slackness": (
        case(f(x) + weighted(b), f(x), given=Eq(b[j] * g[j](x), 0)),
        case(f(x) + weighted(c), f(x), given=Eq(b[j] * g[j](x), 0)),
    ),
    "two arrays": (
        case(Sum(u[k], (k, 1, K)), at_most(Sum(v[k], (k, 1, K))), given=u[k] <= v[k]),
        case(u[i], at_most(v[i]), given=u[1] <= v[1]),
    ),
    "a stated size": (
        case(Sum(u[k], (k, 1, K)), u[1] + u[2], given=Eq(K, 2)),
        case(Sum(u[k], (k, 1, K)), u[1] + u[2], given=Eq(K, 3)),
    ),
    "one stated size of two": (
        case(Sum(u[k], (k, 1, K)) + Sum(c[j], (j, 1, J)), u[1] + Sum(c[j], (j, 1, J)), given=Eq(K, 1)),
        case(Sum(u[k], (k, 1, K)) + Sum(c[j], (j, 1, J)), u[1] + c[1], given=Eq(K, 1)),
    ),
    "a size that is only bounded": (
        case(Sum(b[j], (j, 1, J)), at_most(b[1] + b[2]), given=Eq(J, 2)),
        case(Sum(b[j], (j, 1, J)), at_most(b[1] + b[2]), given=J >= 2),
    ),
    "one index": (
        case(2 * u[i], at_most(2 * v[i]), given=u[i] <= v[i]),
        case(u[i] + u[k], at_most(v[i] + v[k]), given=u[i] <= v[i]),
    ),
}


test_the_true_line_is_proved, test_the_near_miss_is_refused = both_tests(PAIRS)


def test_an_inequality_for_all_indices_says_so():
    assert prove(weighted(b), at_most(0), given=g[j](x) <= 0).rows[0].reason == "for all $j$"


def test_a_loose_bound_is_tested_by_turning_it_round():
    claim = prove(sp.cos(w) - 20, at_most(1))
    assert [kind for kind, _ in alterations(claim)] == ["relation"]
    assert assert_alterations_rejected([claim]) == 1
