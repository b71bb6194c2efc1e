"""What is printed is what was written, and what the page is built from."""

import json
from pathlib import Path

import nbclient
import nbformat
import pytest
import sympy as sp

from nnlib.symbolic import (
    ClaimError,
    E,
    Var,
    at_most,
    define,
    function,
    group,
    hadamard,
    independent,
    integers,
    matrix,
    norm,
    numeric,
    partial,
    prove,
    random,
    refute,
    vector,
    written,
)
from nnlib.symbolic.printer import latex, plain

x, y, z, alpha = sp.symbols("x y z alpha", real=True)
M, K, i, j = integers("M K i j")
W, a, delta, f = matrix("W^{(l)}", K, M), vector("a", M), vector(r"\delta^{(l)}", K), function("f")
MIME = "application/vnd.nnlib.claim+json"


def squeezed(text):
    for filler in (r"\left", r"\right", r"\mathopen{}", r"\,", " "):
        text = text.replace(filler, "")
    return text


def shown(claim):
    return claim._repr_mimebundle_()[MIME]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (written(y * x - z + 1), "yx-z+1"),
        (written(-x + y), "-x+y"),
        (written(x - (y - z)), "x-(y-z)"),
        (written(x - -y), "x-(-y)"),
        (written(x * -y), "x(-y)"),
        (written(-(x + y) / 2), r"-\frac{x+y}{2}"),
        (written((-x + y) / 2), r"\frac{-x+y}{2}"),
        (written((-x) ** 2 - x**2), "(-x)^{2}-x^{2}"),
        (written((x**y) ** z), "(x^{y})^{z}"),
        (written(2 * 3 * x / x), r"\frac{2\cdot3x}{x}"),
        (written(2 * (1 / 3)), r"2\cdot\frac{1}{3}"),
        (written(x + 1e-15 + 0.1), "x+10^{-15}+0.1"),
        (written(sp.Max(y, x, 0)), r"\max(y,x,0)"),
        (written(sp.KroneckerDelta(j, i)), "[j=i]"),
        (written(1 / M * sp.Sum(a[j] - x, (j, 1, M))), r"\frac{1}{M}\sum_{j=1}^{M}(a_{j}-x)"),
        (sp.Sum(a[j], (j, 1, M)) / M, r"\frac{1}{M}\sum_{j=1}^{M}a_{j}"),
        (written(sp.Sum(a[j], (j, 1, M)) * a[j]), r"(\sum_{j=1}^{M}a_{j})a_{j}"),
        (written(sp.Sum(a[j], (j, 1, M)) ** 2), r"(\sum_{j=1}^{M}a_{j})^{2}"),
        (written(sp.Limit(x + y, x, sp.oo)), r"\lim_{x\to\infty}(x+y)"),
        (written(W[i, j] ** 2), "(w_{ij}^{(l)})^{2}"),
        (vector(r"\theta_t", M)[i + 1], r"\theta_{t,i+1}"),
        (vector(r"\hat{y}", M), r"\hat{\mathbf{y}}"),
        (partial(x, W[i, j]), r"\frac{\partialx}{\partialw_{ij}^{(l)}}"),
        (
            hadamard(f.prime(a), W.T @ delta),
            r"f'(\mathbf{a})\odot((\mathbf{W}^{(l)})^{\top}\boldsymbol{\delta}^{(l)})",
        ),
        (
            written(norm(a) ** 2 + E(x) + Var(x)),
            r"\lVert\mathbf{a}\rVert^{2}+\mathbb{E}[x]+\operatorname{Var}[x]",
        ),
        (1 - alpha * x, r"1-\alphax"),
        (-x / (2 * y), r"-\frac{x}{2y}"),
    ],
)
def test_printing(line, expected):
    assert squeezed(latex(line)) == expected


def test_messages_bracket_exponents_and_fractions():
    assert plain(written((1 - alpha) ** (2 * M) / (x + 1))) == "((1 - α)^(2 M))/(x + 1)"


def test_the_data_of_a_claim():
    claim = prove(sp.Abs(x - 1), x - 1, "since $x > 1$", at_most(x), given=x > 1, label="one")
    assert json.loads(json.dumps(shown(claim))) == {
        "label": "one",
        "status": "proved",
        "detail": "",
        "code": [],
        "rows": [
            {"left": "x", "relation": ">", "right": "1", "reason": "", "given": True},
            {
                "left": r"\left|{x - 1}\right|",
                "relation": "=",
                "right": "x - 1",
                "reason": "since $x > 1$",
                "given": False,
            },
            {"left": "", "relation": r"\le", "right": "x", "reason": "", "given": False},
        ],
    }


def test_a_hypothesis_is_never_hidden():
    claim = prove(sp.Abs(x - 1), x - 1, given=x > 1, restate=False)
    assert (len(claim.rows), claim.detail) == (1, "given x > 1")
    claim = prove(E(x * a[j]), 0, given=[independent(x, mean=0), random(a[j], alike=True)])
    assert claim.detail == "given a_j identically distributed; x and a_j independent of each other"


def test_a_reason_stays_text():
    text = prove(x + x, 2 * x, r"50% of a_b & {c} \input")._repr_mimebundle_()["text/latex"]
    assert r"\text{50}\%\text{ of a}\_\text{b }\&\text{ }\{\text{c}\}\text{ }\backslash \text{input}" in text


def test_a_caret_never_stands_inside_text():
    text = prove(x + x, 2 * x, "a^b ~ c")._repr_mimebundle_()["text/latex"]
    assert r"\text{a}\hat{\ }\text{b }{\sim}\text{ c}" in text


def test_a_group_has_the_weakest_status():
    square = define("s", x**2)
    assert shown(square)["status"] == group(square, square).status == "definition"
    assert group(square, prove(square, x * x)).status == "proved"
    both = group(numeric(square, x * x), prove(square, x * x), label="both")
    assert (both.status, both.label, len(both.rows)) == ("numeric", "both", 2)


def test_a_refutation_shows_its_values():
    A, v = matrix("A", 2, 2), vector("v", 2)
    rows = refute(A @ v, A.T @ v, at={A: [[1, 2], [3, 4]], v: [1, 0]}).rows
    assert [row.given for row in rows] == [True, True, False, False]
    assert (rows[-1].left, rows[-1].relation, rows[-1].right) == (r"(1, 3)^{\top}", r"\ne", r"(1, 2)^{\top}")
    assert refute(sp.sqrt(x**2), x, at={x: -2}).rows[-1].reason == "the two sides at $x = -2$"


def test_a_notebook_cell_keeps_its_order():
    cell = "from nnlib.symbolic import prove\nfrom sympy.abc import x, y\nprove(y / 3 + x, x + 1 / 3 * y)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    (output,) = nbclient.execute(notebook, cwd=Path(__file__).parents[2]).cells[0].outputs
    assert set(output.data) == {"text/latex", "text/plain", MIME}
    (row,) = output.data[MIME]["rows"]
    assert (squeezed(row["left"]), squeezed(row["right"])) == (r"\frac{y}{3}+x", r"x+\frac{1}{3}y")


def test_without_source_a_line_has_sympys_order():
    claim = eval("prove(y + x, x + y)")
    assert (claim.rows[0].left, claim.status) == ("x + y", "proved")


def test_the_value_passed_is_the_one_checked():
    values = iter([1, 2, 2])
    with pytest.raises(ClaimError, match="is false"):
        prove(x + next(values), x + 2)


def test_a_derivative_is_ordinary_only_in_a_single_variable():
    single, double = define("s", x, x**2), define("t", x, x * y)
    assert latex(sp.Derivative(single(x), x)) == r"\frac{d s(x)}{d x}"
    assert latex(sp.Derivative(double(x), x)) == r"\frac{\partial t(x)}{\partial x}"


def test_the_limits_of_an_integral_stand_beside_its_sign():
    assert latex(sp.Integral(x + y, (x, 0, 1))) == r"\int_{0}^{1} \left(x + y\right) \, dx"


def test_the_bars_of_a_norm_grow_only_round_something_tall():
    v = vector("v", 3)
    (row,) = prove(norm(v / 2) * 2, norm(v)).rows
    assert row.left.startswith(r"\left\lVert \frac")
    assert row.right == r"\lVert \mathbf{v} \rVert"
