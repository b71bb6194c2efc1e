"""What an author writes lines with, besides SymPy's own symbols and functions."""

import re
from dataclasses import dataclass, replace

import sympy as sp
from sympy.core.symbol import Str
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from .errors import ClaimError
from .nodes import (
    Array,
    Call,
    Entries,
    Entry,
    Expectation,
    Expr,
    Infimum,
    Nabla,
    Name,
    Norm,
    Slope,
    Supremum,
    Times,
    Variance,
    as_matrix,
    meaning_of,
    shape_of,
)
from .written import expression

_EACH = sp.Dummy("x")  # one for all, so that f(z) equals f(z)


def integers(names: str) -> Expr:
    """Symbols for sizes and indices: whole numbers from 1 up."""
    return sp.symbols(names, integer=True, positive=True)


def vector(name: str, size: Expr, **assumptions: bool) -> Expr:
    """A real column vector, with entries v[1] … v[size]."""
    return array(name, sp.Symbol(name, real=True, **assumptions), (size,))


def matrix(name: str, rows: Expr, columns: Expr, *, entries: str | None = None, **assumptions: bool) -> Expr:
    """A real matrix, with entries from W[1, 1] on. They print in lower case, or as `entries`."""
    return array(name, sp.Symbol(entries or lower_case(name), real=True, **assumptions), (rows, columns))


def array(name: str, label: Expr, shape: tuple[Expr, ...]) -> Expr:
    return Array(Entries(label, shape=shape), Str(name))


def lower_case(name: str) -> str:
    return re.sub(r"^[^_^]*", lambda head: head[0].lower(), name)


@dataclass(frozen=True)
class NamedFunction:
    """A function to call in a line. `f.prime` is its derivative, and `f[n]` the n-th of a family."""

    label: Expr
    elementwise: bool
    primes: int = 0
    subscripts: tuple[Expr, ...] = ()

    def __call__(self, *given: Expr) -> Expr:
        arguments = [expression(argument) for argument in (*self.subscripts, *given)]
        if self.primes and len(given) != 1:
            raise ClaimError(f"a prime needs a function of one argument, got {len(given)}")
        if self.elementwise and any(map(shape_of, arguments)):
            if len(given) != 1:
                raise ClaimError(f"{self.label.name} acts on the entries of one matrix, got {len(given)}")
            return ElementwiseApplyFunction(sp.Lambda(_EACH, self(_EACH)), as_matrix(arguments[-1]))
        if meaning := meaning_of(self.label):
            expected, got = ([shape_of(x) or "scalar" for x in xs] for xs in (meaning.parameters, arguments))
            if expected != got:
                raise ClaimError(f"{self.label.name} takes arguments of shapes {expected}, got {got}")
        return as_matrix(Call(self.label, self.primes, len(self.subscripts), *arguments))

    def __getitem__(self, key: Expr) -> "NamedFunction":
        return replace(self, subscripts=key if isinstance(key, tuple) else (key,))

    @property
    def prime(self) -> "NamedFunction":
        if not self.elementwise:
            raise ClaimError(f"{self.label.name} takes a whole vector: use gradient, not a prime")
        return replace(self, primes=self.primes + 1)


def function(name: str, **assumptions: bool) -> NamedFunction:
    """An arbitrary smooth real function, such as an activation. On a matrix it acts entry by entry."""
    return NamedFunction(sp.Symbol(name, real=True, **assumptions), elementwise=True)


def scalar_function(name: str, **assumptions: bool) -> NamedFunction:
    """An arbitrary smooth function that turns whole vectors and matrices into one number, such as a loss."""
    return NamedFunction(sp.Symbol(name, real=True, **assumptions), elementwise=False)


def partial(y: Expr, x: Expr) -> Expr:
    """∂y/∂x. For a scalar y and a vector or matrix x, it has the shape of x."""
    y, x = expression(y), expression(x)
    if shape_of(y) and shape_of(x):
        raise ClaimError("layouts differ for the derivative of a vector by a vector: use jacobian(y, x)")
    return Slope(y, x) if shape_of(x) else as_matrix(sp.Derivative(y, x))


def jacobian(y: Expr, x: Expr) -> Expr:
    """∂y/∂x for two column vectors, with ∂y_i/∂x_j in row i and column j."""
    return Slope(expression(y), expression(x))


def gradient(y: Expr, x: Expr) -> Expr:
    """∇y, in the shape of x."""
    return Nabla(expression(y), expression(x))


def hessian(y: Expr, x: Expr) -> Expr:
    """∇²y, for a column vector x."""
    return gradient(gradient(y, x), x)


def hadamard(*factors: Expr) -> Expr:
    """The product entry by entry, ⊙."""
    return sp.HadamardProduct(*(as_matrix(expression(factor)) for factor in factors))


def total(term: Expr, *limits: tuple[Expr, Expr, Expr]) -> Expr:
    """A Sum whose terms may be vectors or matrices."""
    return as_matrix(sp.Sum(expression(term), *limits))


def entry(x: Expr, *indices: Expr) -> Expr:
    """An entry of any vector or matrix expression, counted from 1."""
    return Entry(expression(x), *indices)


def scalar(x: Expr) -> Expr:
    """A 1 × 1 product as a number, which SymPy then lets you add to other numbers."""
    x = expression(x)
    if shape_of(x):
        raise ClaimError(f"expected a 1 × 1 product, got shape {shape_of(x)}")
    return Times(*x.args) if isinstance(x, Times | sp.Mul) else Times(x)


def norm(x: Expr) -> Expr:
    """‖x‖, the root of the sum of the squared entries."""
    return Norm(expression(x))


def infimum(body: Expr, *variables: Expr) -> Expr:
    """The greatest lower bound over all values that the variables may take."""
    return _extremum(Infimum, body, variables)


def supremum(body: Expr, *variables: Expr) -> Expr:
    """The least upper bound over all values that the variables may take."""
    return _extremum(Supremum, body, variables)


def _extremum(kind: Expr, line: Expr, varied: tuple[Expr, ...]) -> Expr:
    body, variables = expression(line), [expression(x) for x in varied]
    plain = all(isinstance(x, sp.Symbol | Array) and not x.has(Name) for x in variables)
    if shape_of(body) or not variables or not plain:
        raise ClaimError(
            f"expected a number, and symbols or named matrices to vary, got {[body, *variables]}"
        )
    return kind(body, *variables)


def E(x: Expr) -> Expr:
    """The expectation over everything that the claim's `given` makes random."""
    return as_matrix(Expectation(expression(x)))


def Var(x: Expr) -> Expr:
    """The variance of a scalar."""
    if shape_of(expression(x)):
        raise ClaimError("Var takes a scalar: give it one entry")
    return Variance(expression(x))
