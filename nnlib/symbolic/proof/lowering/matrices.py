"""Matrices, read entry by entry."""

from typing import Any

import sympy as sp

from ...errors import Unsettled
from ...nodes import (
    Expr,
    Times,
    shape_of,
    square_factors,
)
from ...survey import Survey
from ..atoms import (
    IsZero,
    Opaque,
    Sign,
    Size,
    Total,
    entry,
)
from .variables import CORNER, At, Scope, Variables


class Matrices(Variables):
    def MatrixElement(self, e: Expr, scope: Scope, at: At) -> Expr:
        return self(e.parent, scope, (self(e.i, scope) + 1, self(e.j, scope) + 1))

    def Entry(self, e: Expr, scope: Scope, at: At) -> Expr:
        return self(e.args[0], scope, (*self.parts(e.args[1:], scope), sp.S.One)[:2])

    def ElementwiseApplyFunction(self, e: Expr, scope: Scope, at: At) -> Expr:
        return self(e.function.expr, scope.binding({e.function.variables[0]: self(e.expr, scope, at)}))

    def AsMatrix(self, e: Expr, scope: Scope, at: At) -> Expr:
        return self(e.args[0], scope, at)

    UnevaluatedExpr = AsMatrix

    def picked(self, matrix: Expr, at: At) -> Expr:
        """An entry of an explicit matrix that is lowered already."""
        cells = ((i, j) for i in range(matrix.rows) for j in range(matrix.cols))
        return sp.Add(*(_same(at[0], i + 1) * _same(at[1], j + 1) * matrix[i, j] for i, j in cells))

    def explicit(self, e: Expr, scope: Scope) -> Expr:
        rows, columns = self.parts(shape_of(e) or CORNER, scope)
        if not (rows.is_Integer and columns.is_Integer):
            raise Unsettled("a determinant needs a matrix of known size")
        return sp.Matrix(rows, columns, lambda i, j: self(e, scope, (i + 1, j + 1)))

    def MatrixBase(self, e: Expr, scope: Scope, at: At) -> Expr:
        if at[0].is_Integer and at[1].is_Integer and 1 <= at[0] <= e.rows and 1 <= at[1] <= e.cols:
            return self(e[at[0] - 1, at[1] - 1], scope)
        return self.picked(e.applyfunc(lambda x: self(x, scope)), at)

    def Identity(self, e: Expr, scope: Scope, at: At) -> Expr:
        return _same(*at)

    def OneMatrix(self, e: Expr, scope: Scope, at: At) -> Expr:
        return sp.S.One

    def ZeroMatrix(self, e: Expr, scope: Scope, at: At) -> Expr:
        return sp.S.Zero

    def DiagMatrix(self, e: Expr, scope: Scope, at: At) -> Expr:
        return _same(*at) * self(
            e.args[0], scope, (at[0], sp.S.One) if e.args[0].cols == 1 else (sp.S.One, at[0])
        )

    def Transpose(self, e: Expr, scope: Scope, at: At) -> Expr:
        return self(e.arg, scope, (at[1], at[0]))

    def Trace(self, e: Expr, scope: Scope, at: At) -> Expr:
        k = self.index(self(e.arg.rows, scope))
        return Total(self(e.arg, scope, (k, k)), k)

    def Determinant(self, e: Expr, scope: Scope, at: At) -> Expr:
        return _masked(self.explicit(e.arg, scope), lambda m: m.det("berkowitz"))

    def HadamardProduct(self, e: Expr, scope: Scope, at: At) -> Expr:
        return sp.Mul(*self.parts(e.args, scope, at))

    def MatPow(self, e: Expr, scope: Scope, at: At) -> Expr:
        n = self(e.exp, scope)
        if not n.is_Integer:
            raise Unsettled("there is no rule for a symbolic power of a matrix")
        if n == -1 and len(factors := square_factors(e.base)) > 1:
            return self(Times(*(sp.MatPow(factor, -1) for factor in reversed(factors))), scope, at)
        if n == -1 and not all(size.is_Integer for size in self.parts(e.shape, scope)):
            return self.inverse(e.base, scope, at)
        if n == -1:
            return self.picked(_masked(self.explicit(e.base, scope), lambda m: m.adjugate() / m.det()), at)
        return (
            self(Times(*[e.base if n > 0 else sp.MatPow(e.base, -1)] * abs(n)), scope, at)
            if n
            else _same(*at)
        )

    def inverse(self, x: Expr, scope: Scope, at: At) -> Expr:
        """An unknown matrix. Under nudges it is the series A⁻¹ − A⁻¹ΔA⁻¹ + …, as far as they can tell."""
        inputs, still = Survey([x]), Scope(scope.bound)
        symbols = self.parts(inputs.symbols, still)
        if inputs.indices & inputs.symbols.keys() or scope.bound.keys() & inputs.arrays:
            raise Unsettled("an inverse of symbolic size depends on an index or on a parameter")
        if symbols != self.parts(inputs.symbols, Scope()):
            raise Unsettled("an inverse of symbolic size depends on a variable that is bound")
        if self.laws.keys() & (inputs.symbols.keys() | inputs.arrays):
            raise Unsettled("an inverse of symbolic size is random")
        tag, size = (
            self.tag((sp.Inverse, x), {"real": True} if self._is_real(x, still) else {}, Opaque),
            self(x.rows, still),
        )

        def series(row: Expr, order: int) -> Expr:
            first = entry(tag, row, at[1], *symbols)
            if not order:
                return first
            i, j = self.index(size), self.index(size)
            nudged, rest = self(x, scope, (i, j)), self(x, still, (i, j))
            if any(kink.has(*(amount for *_, amount in scope.nudges)) for kink in nudged.atoms(Sign, IsZero)):
                raise Unsettled("an inverse is differentiated where its matrix may jump")
            change = entry(tag, row, i, *symbols) * (nudged - rest)
            return first - Total(change * series(j, order - 1), i, j)

        return series(at[0], len(scope.nudges))

    def _is_real(self, x: Expr, scope: Scope) -> bool:
        i, j = (self.index(size) for size in self.parts(x.shape, scope))
        return bool(self(x, scope, (i, j)).is_real)

    def Norm(self, e: Expr, scope: Scope, at: At) -> Expr:
        inputs = Survey([e])
        variables = (inputs.symbols.keys() - inputs.sizes - inputs.indices) | inputs.arrays
        if e.has(sp.I) or not all(self.tag_of(x).is_real for x in variables):
            raise Unsettled("a norm needs entries that are declared real")
        i, j = (self.index(size) for size in self.parts(shape_of(e.args[0]) or CORNER, scope))
        scale, rest = (body := self(e.args[0], scope, (i, j))).as_independent(i, j, as_Add=False)
        if scale.has(Sign, Size) and rest.is_real:  # Multiplied out, its square would not look like one.
            return Size(scale) * sp.sqrt(Total(rest**2, i, j))
        return sp.sqrt(Total(body**2, i, j))


def _same(i: Expr, j: Expr) -> Expr:
    return sp.Integer(i == j) if (i - j).is_Integer else IsZero(i - j)


def _masked(matrix: Expr, formula: Any) -> Expr:
    """A formula in the entries of a matrix, worked out on plain symbols."""
    symbols = sp.Matrix(*matrix.shape, lambda i, j: sp.Dummy())
    return formula(symbols).xreplace(dict(zip(symbols, matrix, strict=True)))
