"""The kinds of expression that the book needs and SymPy lacks. They are inert: none simplifies itself."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE

from .errors import ClaimError

Expr: TypeAlias = Any  # SymPy ships no types
Shape: TypeAlias = tuple[Expr, Expr] | None  # None for a scalar, and for a 1 × 1 matrix


@dataclass(eq=False)
class Meaning:
    """What a defined name abbreviates. The body of a recurrence gives the term after the parameter's."""

    parameters: tuple[Expr, ...]
    body: Expr
    recurrent: bool = False
    start: Expr = None


class Name(sp.Dummy):  # type: ignore[misc]
    """The name that a definition introduces."""

    meaning: Meaning


class Node(sp.Expr):  # type: ignore[misc]
    is_commutative = True
    is_number = False

    def __new__(cls, *args: Expr) -> Expr:
        return super().__new__(cls, *(sp.sympify(arg, strict=True) for arg in args))

    def doit(self, **hints: object) -> Expr:
        return self


class Plus(Node):
    """Terms in the author's order."""

    precedence = PRECEDENCE["Add"]


class Minus(Node):
    precedence = PRECEDENCE["Add"]


class Times(Node):
    """Factors in the author's order. They may be matrices."""

    precedence = PRECEDENCE["Mul"]


class Over(Node):
    precedence = PRECEDENCE["Mul"]


class Max(Node):
    """The largest of its arguments, which SymPy's Max would sort."""


class Min(Node):
    pass


class Call(Node):
    """A named function at some arguments: (label, number of primes, number of subscripts, *arguments)."""

    def _eval_derivative(self, x: Expr) -> Expr:
        label, primes, subscripts, *arguments = self.args
        if len(arguments) == 1:
            return Call(label, primes + 1, subscripts, *arguments) * arguments[0].diff(x)
        return None


class Entry(Node):
    """An entry of a matrix expression, counted from 1: (matrix, *indices)."""


class Norm(Node):
    """The root of the sum of the squared entries."""


class Expectation(Node):
    pass


class Variance(Node):
    pass


class Extremum(Node):
    """A bound over all values of some variables: (body, *variables)."""


class Infimum(Extremum):
    pass


class Supremum(Extremum):
    pass


class Entries(sp.IndexedBase):  # type: ignore[misc]
    """The entries of a vector or a matrix, counted from 1."""


class MatrixNode(sp.MatrixExpr):  # type: ignore[misc]
    def doit(self, **hints: object) -> Expr:
        return self

    def __getitem__(self, key: Expr) -> Expr:
        return Entry(self, *(key if isinstance(key, tuple) else (key,)))

    def _entry(self, i: Expr, j: Expr, **hints: object) -> Expr:
        return self[i + 1] if self.shape[1] == 1 else self[i + 1, j + 1]


class Array(MatrixNode):
    """A named column vector or matrix: (its entries, its name)."""

    _diff_wrt = True

    @property
    def shape(self) -> Shape:
        return (*self.args[0].shape, sp.S.One)[:2]

    def __getitem__(self, key: Expr) -> Expr:
        return self.args[0][key]


class AsMatrix(MatrixNode):
    """Tells SymPy that a sum, an expectation or a product is a matrix."""

    @property
    def shape(self) -> Shape:
        return shape_of(self.args[0])


class Slope(MatrixNode):
    """(y, x): the gradient of a scalar, in the shape of x, or the Jacobian of a vector, a row per output."""

    @property
    def shape(self) -> Shape:
        y, x = map(shape_of, self.args)
        if x is None or (y is not None and (y[1], x[1]) != (1, 1)):
            raise ClaimError("expected a scalar and a matrix to differentiate by, or two column vectors")
        return x if y is None else (y[0], x[0])


class Nabla(Slope):
    """A slope that is printed with ∇."""


def method_for(visitor: object, e: Expr) -> Any:
    """The visitor's method that is named after the expression's class, or after its nearest ancestor."""
    kinds = type(e).__mro__[isinstance(e, AppliedUndef) :]  # An author chose that class's name.
    return next(filter(None, (getattr(visitor, kind.__name__, None) for kind in kinds)), None)


def as_matrix(e: Expr) -> Expr:
    return e if shape_of(e) is None or e.is_Matrix else AsMatrix(e)


def meaning_of(e: Expr) -> Meaning | None:
    """The definition behind a name, an array or its entries, if there is one."""
    label = e.label if isinstance(e, sp.IndexedBase) else e
    return label.meaning if isinstance(label, Name) else None


def variable_of(e: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """Split a symbol, an entry or a whole array into what is named and the indices."""
    if isinstance(e, sp.Indexed):
        return e.base, e.indices
    if isinstance(e, sp.matrices.expressions.matexpr.MatrixElement) and isinstance(e.parent, sp.MatrixSymbol):
        return e.parent, e.args[1:]
    if isinstance(e, Array):
        return e.args[0], ()
    if isinstance(e, sp.Symbol | sp.Idx | sp.IndexedBase | sp.MatrixSymbol):
        return e, ()
    raise ClaimError(f"expected a symbol, an entry or a named matrix, got {e}")


def entry_of(x: Expr, i: Expr, j: Expr) -> Expr:
    """The variable in row i and column j of a matrix of variables, counted from 1."""
    if isinstance(x, Array):
        return x[(i, j)[: len(x.args[0].shape)]]
    return x[i - 1, j - 1]


def steps_of(e: Expr) -> tuple[Expr, Expr]:
    """A derivative as its last differentiation, applied to the earlier ones: (expression, variable)."""
    if not all(count.is_Integer for _, count in e.variable_count):
        raise ClaimError("the order of a derivative must be a number")
    *earlier, last = e.variables
    return (sp.Derivative(e.expr, *earlier) if earlier else e.expr), last


def by_placeholder(y: Expr, x: Expr) -> Expr:
    """∂y/∂g(t), as SymPy's chain rule writes it: the derivative by a symbol that stands in for g(t)."""
    others = {variable for inner in y.atoms(sp.Derivative) for variable in inner.variables}
    if y.has(Name, sp.Sum, sp.Product, sp.Integral, sp.Limit, sp.Subs) or others & x.free_symbols:
        raise ClaimError(f"to differentiate this by {x}, give {x} a name with define")
    placeholder = sp.Dummy()
    return sp.Subs(sp.Derivative(y.xreplace({x: placeholder}), placeholder), placeholder, x)


def as_series(limit: Expr) -> Expr | None:
    """The limit of a partial sum as an infinite sum, if that is what it is."""
    body, n, target, _ = limit.args
    if target is not sp.oo or not isinstance(body, sp.Sum):
        return None
    *inner, (k, low, high) = body.limits
    if not (high - n).is_Integer or n in reached(sp.Tuple(body.function, low, *inner)):
        return None
    return sp.Sum(body.function, *inner, (k, low, sp.oo))


def reached(e: Expr) -> set[Expr]:
    """Every symbol and array in an expression and in the definitions behind it, whether bound or free."""
    found: set[Expr] = set()
    waiting = [e]
    while waiting:
        new = waiting.pop().atoms(sp.Symbol, sp.Idx, sp.IndexedBase, sp.MatrixSymbol) - found
        found |= new
        waiting += [sp.Tuple(m.body, m.start or 0) for m in map(meaning_of, new) if m]
    return found


def shape_of(e: Expr) -> Shape:
    """The rows and columns of an expression. Raises ClaimError where they do not fit together."""
    shape: Shape = None
    if isinstance(e, sp.MatrixExpr | sp.MatrixBase):
        shape = tuple(map(sp.sympify, e.shape or (1, 1)))
    elif isinstance(e, Times | sp.Mul):
        for right in filter(None, map(shape_of, e.args)):
            if shape and shape[1] != right[0]:
                raise ClaimError(f"cannot multiply matrices of shapes {shape} and {right}")
            shape = (shape[0], right[1]) if shape else right
            shape = None if shape == (1, 1) else shape
    elif isinstance(e, Plus | sp.Add):
        shape, *others = {shape_of(term) for term in e.args}
        if others:
            raise ClaimError(f"cannot add terms of shapes {shape or 'scalar'} and {others[0] or 'scalar'}")
    elif isinstance(e, Minus | Over | Expectation | sp.Sum | sp.Subs):
        shape = shape_of(e.args[0])
    elif isinstance(e, Call) and (meaning := meaning_of(e.args[0])):
        shape = shape_of(meaning.body)
    elif isinstance(e, sp.Derivative):
        y, x = steps_of(e)
        if shape_of(y) and shape_of(x):
            raise ClaimError("layouts differ for the derivative of a vector by a vector: use jacobian(y, x)")
        shape = shape_of(y) or shape_of(x)
    return None if shape == (1, 1) else shape


def square_factors(e: Expr) -> tuple[Expr, ...]:
    """The factors of a product of square matrices, or else the matrix itself."""
    inner = e.args[0] if isinstance(e, AsMatrix) else e
    if isinstance(inner, Times | sp.Mul) and all(shape_of(factor) == shape_of(e) for factor in inner.args):
        return tuple(part for factor in inner.args for part in square_factors(factor))
    return (e,)


def exact(number: Expr) -> Expr:
    """A float as the decimal that was typed, which is also the one that is printed."""
    return sp.Rational(digits(number))


def digits(number: Expr) -> str:
    return repr(float(number)) if sp.Float(float(number)) == number else str(number)
