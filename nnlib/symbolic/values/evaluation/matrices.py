"""Matrices, as arrays of numbers."""

import functools

import numpy as np

from ...errors import Undefined
from ...nodes import (
    Expr,
)
from ..points import Value, mp, whole
from .variables import Frame, Variables, entries, grid, pick


class Matrices(Variables):
    def MatrixElement(self, e: Expr, frame: Frame) -> Value:
        return pick(self(e.parent, frame), tuple(k + 1 for k in self.wholes(e.args[1:], frame)))

    def Entry(self, e: Expr, frame: Frame) -> Value:
        return pick(self(e.args[0], frame), self.wholes(e.args[1:], frame))

    def ElementwiseApplyFunction(self, e: Expr, frame: Frame) -> Value:
        (x,), body, values = e.function.variables, e.function.expr, np.atleast_2d(self(e.expr, frame))
        return grid(values.shape, lambda i, j: self(body, frame.binding({x: values[i - 1, j - 1]})))

    def AsMatrix(self, e: Expr, frame: Frame) -> Value:
        return self(e.args[0], frame)

    UnevaluatedExpr = AsMatrix

    def MatrixBase(self, e: Expr, frame: Frame) -> Value:
        return grid(e.shape, lambda i, j: self(e[i - 1, j - 1], frame))

    def Identity(self, e: Expr, frame: Frame) -> Value:
        return grid(self.wholes(e.shape, frame), lambda i, j: mp.mpf(i == j))

    def OneMatrix(self, e: Expr, frame: Frame) -> Value:
        return grid(self.wholes(e.shape, frame), lambda i, j: mp.one)

    def ZeroMatrix(self, e: Expr, frame: Frame) -> Value:
        return grid(self.wholes(e.shape, frame), lambda i, j: mp.zero)

    def DiagMatrix(self, e: Expr, frame: Frame) -> Value:
        diagonal = entries(self(e.args[0], frame))
        return grid((len(diagonal), len(diagonal)), lambda i, j: diagonal[i - 1] * (i == j))

    def Transpose(self, e: Expr, frame: Frame) -> Value:
        return np.atleast_2d(self(e.arg, frame)).T

    def Trace(self, e: Expr, frame: Frame) -> Value:
        return self.add(list(np.atleast_2d(self(e.arg, frame)).diagonal()))

    def Determinant(self, e: Expr, frame: Frame) -> Value:
        return _determinant(np.atleast_2d(self(e.arg, frame)))

    def HadamardProduct(self, e: Expr, frame: Frame) -> Value:
        return functools.reduce(lambda a, b: a * b, self.parts(e, frame))

    def MatPow(self, e: Expr, frame: Frame) -> Value:
        base, n = np.atleast_2d(self(e.base, frame)), whole(self(e.exp, frame))
        if n < 0 and abs(_determinant(base)) < min(self.tolerance, 1e-40):
            raise Undefined("a singular matrix is inverted")
        return np.array((mp.matrix(base.tolist()) ** n).tolist(), dtype=object)

    def Norm(self, e: Expr, frame: Frame) -> Value:
        return mp.sqrt(mp.fsum(abs(x) ** 2 for x in entries(self(e.args[0], frame))))


def _determinant(matrix: Value) -> Value:
    try:
        return mp.mpmathify(mp.det(mp.matrix(matrix.tolist())))
    except TypeError:  # mpmath's way of saying that a column has no pivot
        return mp.zero
