"""solve_kkt lists every KKT point or says why it cannot."""

import runpy

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import linprog, minimize

from nnlib.symbolic import kkt_problem, solve_kkt
from tests.manual import examples_in

x, y, z, w = sp.symbols("x y z w")
Q, root2, root3 = sp.Rational, sp.sqrt(2), sp.sqrt(3)
real = sp.Symbol("r", real=True)
circle = x**2 + y**2 - 1


def cases(**named):
    return pytest.mark.parametrize("case", named.values(), ids=list(named))


def solved(f, variables, h=(), g=()):
    """The points, each checked against the five conditions in 40 digits."""
    points = solve_kkt(f, variables, h, g)
    for point in points:
        at = {v: value.evalf(40) for v, value in zip(variables, point.x, strict=True)}
        a, b = ([m.evalf(40) for m in ms] for ms in (point.a, point.b))
        lagrangian = f + sum(m * c for m, c in zip(a + b, [*h, *g], strict=True))
        zero = [*(sp.diff(lagrangian, v) for v in variables), *h, f - point.value.evalf(40)]
        zero += [m * c for m, c in zip(b, g, strict=True)]
        assert all(abs(sp.N(sp.S(e).subs(at), 40)) < 1e-25 for e in zero)
        assert all(sp.N(sp.S(c).subs(at), 40) < 1e-25 for c in g) and all(m >= 0 for m in b)
    assert [float(p.value) for p in points] == sorted(float(p.value) for p in points)
    return points


# Hock and Schittkowski (1981), by their numbers: the problem, and the published least value.
@cases(
    hs6=((1 - x) ** 2, [x, y], [10 * (y - x**2)], [], 0),
    hs10=(x - y, [x, y], [], [3 * x**2 - 2 * x * y + y**2 - 1], -1),
    hs11=((x - 5) ** 2 + y**2 - 25, [x, y], [], [x**2 - y], -8.498464223),
    hs12=(x**2 / 2 + y**2 - x * y - 7 * x - 7 * y, [x, y], [], [4 * x**2 + y**2 - 25], -30),
    hs14=((x - 2) ** 2 + (y - 1) ** 2, [x, y], [x - 2 * y + 1], [x**2 / 4 + y**2 - 1], 9 - 2.875 * 7**0.5),
    hs15=(100 * (y - x**2) ** 2 + (1 - x) ** 2, [x, y], [], [1 - x * y, -x - y**2, x - Q(1, 2)], 306.5),
    hs21=(x**2 / 100 + y**2 - 100, [x, y], [], [10 - 10 * x + y, 2 - x, x - 50, -50 - y, y - 50], -99.96),
    hs22=((x - 2) ** 2 + (y - 1) ** 2, [x, y], [], [x + y - 2, x**2 - y], 1),
    hs28=((x + y) ** 2 + (y + z) ** 2, [x, y, z], [x + 2 * y + 3 * z - 1], [], 0),
    hs35=(
        9 - 8 * x - 6 * y - 4 * z + 2 * x**2 + 2 * y**2 + z**2 + 2 * x * y + 2 * x * z,
        [x, y, z],
        [],
        [x + y + 2 * z - 3, -x, -y, -z],
        1 / 9,
    ),
    hs39=(-x, [x, y, z, w], [y - x**3 - z**2, x**2 - y - w**2], [], -1),
)
def test_published_optima(case):
    *problem, least = case
    assert float(solved(*problem)[0].value) == pytest.approx(least, abs=1e-8)


@cases(
    no_radicals=(x**6 / 6 - x**2 / 2 - x, [x], [], [], [(sp.CRootOf(x**5 - x - 1, 0),)]),
    several=(x**4 - 2 * x**2, [x], [], [], [(-1,), (1,), (0,)]),
    shared_coordinates=(x**2 + 2 * y**2, [x, y], [circle], [], [(-1, 0), (1, 0), (0, -1), (0, 1)]),
    multiple_root=(x**4 + y**4, [x, y], [], [], [(0, 0)]),
    very_close=(0, [x], [(x - 1) * (x - 1 - Q(1, 10**70))], [], [(1,), (1 + Q(1, 10**70),)]),
    barely_infeasible=(0, [x], [x**2 - 2], [Q(sp.ceiling(root2 * 10**50), 10**50) - x], []),
    barely_feasible=(0, [x], [x**2 - 2], [Q(sp.floor(root2 * 10**50), 10**50) - x], [(root2,)]),
    algebraic=((x - root2) ** 2 + (y - 2) ** 2, [x, y], [], [y - root3], [(root2, root3)]),
    algebraic_circle=(root3 * x + y, [x, y], [], [circle], [(-root3 / 2, -Q(1, 2))]),
    algebraic_cubic=(x**4 / 4 - 2 * root2 * x, [x], [], [], [(root2,)]),
    pi=((x - 4) ** 2, [x], [], [x - sp.pi], [(sp.pi,)]),
    root_of_pi=(x, [x], [], [x**2 - sp.pi], [(-sp.sqrt(sp.pi),)]),
    cube_root_of_pi=(x**4 / 4 - sp.pi * x, [x], [], [], [(sp.cbrt(sp.pi),)]),
    point_on_complex_curve=((x**2 + y**2) ** 2, [x, y], [], [], [(0, 0)]),
    point_on_complex_surface=((x**2 + y**2 + z**2) ** 2, [x, y, z], [], [], [(0, 0, 0)]),
    irrational_point_on_curve=(((x - root2) ** 2 + y**2) ** 2, [x, y], [], [], [(root2, 0)]),
    pi_on_curve=(((x - sp.pi) ** 2 + y**2) ** 2, [x, y], [], [], [(sp.pi, 0)]),
    no_real_point_on_curve=((x**2 + y**2 + 1) ** 2, [x, y], [], [], [(0, 0)]),
    infeasible_curve=(circle**2, [x, y], [], [2 - x], [(2, 0)]),
    curve_that_touches=(circle**2, [x, y], [], [1 - x], [(1, 0)]),
    line_that_touches=((x - y) ** 2, [x, y], [], [-x, y], [(0, 0)]),
    duplicate_inequality=(x + y, [x, y], [], [circle, 2 * circle], [(-root2 / 2, -root2 / 2)]),
    duplicate_equality=(x**2 + y**2, [x, y], [x + y - 2, 2 * x + 2 * y - 4, 0], [], [(1, 1)]),
    equality_as_two_bounds=(x**2 + y**2, [x, y], [], [x - 1, 1 - x], [(1, 0)]),
    three_at_a_vertex=(-x - y, [x, y], [], [x - 1, y - 1, x + y - 2], [(1, 1)]),
    redundant_support_vectors=(
        (x**2 + y**2) / 2,
        [x, y, z],
        [],
        [1 - side * (side * x + height * y + z) for side in (1, -1) for height in (-1, 0, 1)],
        [(1, 0, 0)],
    ),
    weakly_active=(x**2, [x], [], [x], [(0,)]),
    any_multiplier=(x**2, [x], [x**2], [], [(0,)]),
    dependent_at_some_points=(x, [x], [x * (x**2 - 2), x**2 * (x**2 - 2)], [], [(-root2,), (0,), (root2,)]),
    no_multiplier=(x, [x], [x**2], [], []),
    hs13=((x - 2) ** 2 + y**2, [x, y], [], [y - (1 - x) ** 3, -x, -y], []),
    infeasible=(x**2, [x], [], [x + 1, 1 - x], []),
    infeasible_with_flat_objective=(0, [x, y], [], [circle, 2 - x - y], []),
    no_real_feasible_point=(x, [x, y], [circle + 2], [], []),
    unbounded=(x, [x], [], [x], []),
)
def test_every_point_is_listed_once(case):
    *problem, expected = case
    assert [point.x for point in solved(*problem)] == expected


@cases(
    himmelblau=(((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2, [x, y]), 9, 0),
    box=((-x * y * z, [x, y, z], [x * y + y * z + x * z - 12], [1 - x, 1 - y, 1 - z]), 1, -8),
    plane_and_cylinder=((x + 2 * y + 3 * z, [x, y, z], [x - y + z - 1, circle]), 2, 3 - sp.sqrt(29)),
)
def test_classroom_problems(case):
    problem, count, least = case
    points = solved(*problem)
    assert (len(points), points[0].value) == (count, least)


def test_repeating_a_constraint_changes_no_point():
    f = x * y + x + 2 * y**2
    once, repeated = solved(f, [x, y], [circle]), solved(f, [x, y], [circle, 2 * circle], [circle])
    assert len(once) == 4 and [point.x for point in repeated] == [point.x for point in once]


@cases(
    constant=(0, x),
    unused_variable=(x**2, [x, y]),
    ring=(circle**2, [x, y]),
    short_arc=(circle**2, [x, y], [], [1 - Q(1, 10**40) - x]),
    edge=(-x - y, [x, y], [], [x + y - 1, -x, -y]),
    whole_constraint=(x**2 + y**2, [x, y], [circle]),
    hyperbola=((x * y - 1) ** 2, [x, y], [], [5 - x]),
    line_of_maxima_beside_minima=(x**2 * (x**2 + y**2 - 1), [x, y], [], [y**2 - 4]),
    irrational_line=((x**2 - 2) ** 2, [x, y], [], [1 - x]),
)
def test_infinitely_many_points_are_refused(case):
    with pytest.raises(ValueError, match="not isolated"):
        solve_kkt(*case)


@cases(
    at_least=((x**2, x, (), x >= 1), (1,), (), (2,)),
    at_most=((x**2, [x], None, [x <= -1]), (-1,), (), (2,)),
    equation=((x**2 + y**2, (x, y), sp.Eq(x + y, 2)), (1, 1), (-2,), ()),
    floats=((0.5 * x**2.0, x, (), [0.1 * (3 - x)]), (3,), (), (30,)),
    third=((x**2, x, x - 1 / 3), (Q(1, 3),), (-Q(2, 3),), ()),
    rounded_third=((x, x, x - 1 / 3, x <= 1 - 2 / 3), (Q(1, 3),), (-1,), (0,)),
    rounded_sum=((x, x, 6 * x - 5, x <= 1 / 2 + 1 / 3), (Q(5, 6),), (-Q(1, 6),), (0,)),
    one_in_many=((x, x, 1797 * x - 1, x <= 1 / 1797), (Q(1, 1797),), (-Q(1, 1797),), (0,)),
    nine_digits=((x, x, x - 0.333333333), (Q(333333333, 10**9),), (-1,), ()),
    column=((x**2, x, (), np.array([[1 - x], [2 - x]])), (2,), (), (0, 4)),
    nested=((x**2, x, (), [x >= 1, [x >= 2, x <= 3]]), (2,), (), (0, 4, 0)),
    matrix_equation=((x, [x, y], sp.Eq(sp.Matrix([x, y]), sp.Matrix([2, 1]))), (2, 1), (-1, 0), ()),
    tiny_float=((x, x, x - 1.25e-20), (Q(125, 10**22),), (-1,), ()),
    numpy=((x**2, np.array([x]), (), np.array([0.7]) - x), (Q(7, 10),), (), (Q(7, 5),)),
    matrices=((sp.Matrix([x**2]), sp.Matrix([x]), sp.Matrix([x - 1])), (1,), (-2,), ()),
    generator=((x**2, x, (), (x >= k for k in (1, 2))), (2,), (), (0, 4)),
    indexed=(((sp.IndexedBase("v")[1] - 1) ** 2, sp.IndexedBase("v")[1]), (1,), (), ()),
    always_true=((real**2, real, (), real**2 >= 0), (0,), (), (0,)),
)
def test_input_as_people_type_it(case):
    problem, *expected = case
    (point,) = solve_kkt(*problem)
    assert [point.x, point.a, point.b] == expected


@cases(
    cosine=((sp.cos(x), x), "not a polynomial"),
    quotient=((x, x, (), 1 / x - 1), "not a polynomial"),
    absolute=((abs(x), x), "not a polynomial"),
    parameter=((y * x**2, x), "holds y"),
    same_name=((real**2, sp.Symbol("r")), "two different symbols are named r"),
    conjunction=((x, x, (), (x >= 1) & (x <= 2)), "separate entries"),
    double_equals=((x, x, [x == 1]), "sp.Eq"),
    strict=((x, x, (), x > 1), "<= or >="),
    wrong_list=((x, x, x >= 1), "among the equalities"),
    text=(("x**2", x), "SymPy expression"),
    repeated_variable=((x, [x, x]), "different SymPy symbols"),
    unordered=((x, {x, y}), "expected a list"),
    hidden_bound=((1, sp.Symbol("p", positive=True)), "restriction"),
    complex=((sp.I * x**2, x), "real coefficients"),
    infinite=((x, x, (), x - sp.oo), "real coefficients"),
    two_constants=((sp.pi * x**2 + sp.E * x, x), "as floats"),
    quintic_in_pi=((x**6 / 6 - x**2 / 2 - sp.pi * x, x), "as floats"),
    degree=(((x + y) ** 10**6, [x, y]), "limit is 20"),
    variables=((0, sp.symbols("v:13")), "limit is 12"),
    active_sets=((x, [x, y, z, w], (), [x - k for k in range(20)]), "limit is 1024"),
    roots=((x**9 + y**9 + z**9 - x - y - z, [x, y, z]), "limit is 128"),
)
def test_a_refusal_names_its_cause(case):
    problem, cause = case
    with pytest.raises(ValueError, match=cause):
        solve_kkt(*problem)


def test_running_out_of_time_is_an_error_and_not_a_short_list(monkeypatch):
    monkeypatch.setattr(kkt_problem, "SECONDS", 0.05)
    v = sp.symbols("v:10")
    with pytest.raises(ValueError, match="seconds of processor time"):
        solve_kkt(sum(u**2 for u in v), v, (), v)


@pytest.mark.parametrize("seed", range(8))
def test_no_local_minimum_that_scipy_finds_is_missing(seed):
    rng = np.random.default_rng(seed)

    def combination(*terms):
        return sum(int(rng.choice([-3, -2, -1, 1, 2, 3])) * term for term in terms)

    variables = [x, y, z] if seed % 2 else [x, y]
    f = combination(x**2, x * y, y**2, x, y, z**2 if seed % 2 else x**3)
    h = [combination(x, y, z)] if seed % 2 else []
    g = [sum(v**2 for v in variables) - 4, combination(x, y) - 1]
    points = solved(f, variables, h, g)

    constraints = [{"type": "eq", "fun": sp.lambdify([variables], c)} for c in h]
    constraints += [{"type": "ineq", "fun": sp.lambdify([variables], -c)} for c in g]
    objective, starts = sp.lambdify([variables], f), rng.uniform(-2, 2, (20, len(variables)))
    runs = [minimize(objective, s, method="SLSQP", constraints=constraints, tol=1e-10) for s in starts]
    runs = [run for run in runs if run.success]
    listed = np.array([point.x for point in points], dtype=float)
    assert all(np.abs(listed - run.x).max(axis=1).min() < 1e-3 for run in runs)
    assert min(run.fun for run in runs) == pytest.approx(float(points[0].value), abs=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_degenerate_linear_programs_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    cost, A = rng.integers(-1, 2, 2), np.vstack([rng.integers(-1, 2, (3, 2)), np.eye(2), -np.eye(2)])
    bound = np.r_[rng.integers(-1, 2, 3), [1] * 4]
    problem = cost @ [x, y], [x, y], (), A @ [x, y] - bound
    best = linprog(cost, A, bound, bounds=(None, None))
    if not best.success:
        assert solve_kkt(*problem) == []
        return
    face = np.vstack([A, cost]), np.r_[bound, best.fun]
    ends = [linprog(side * np.array([1, np.pi]), *face, bounds=(None, None)).x for side in (1, -1)]
    if np.allclose(*ends, atol=1e-6):
        (point,) = solve_kkt(*problem)
        assert np.allclose(np.array(point.x, dtype=float), best.x)
    else:
        with pytest.raises(ValueError, match="not isolated"):
            solve_kkt(*problem)


def test_the_manual_runs(tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples_in("docs/kkt.md")), encoding="utf-8")
    assert runpy.run_path(str(script))["point"].value == Q(1, 2)
