"""Measure a model and its answers, split data into folds, and test a backward pass."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from .checks import Array, all_finite, as_float, as_numbers, count, generator, like, number
from .layers import Layer, parts
from .losses import Loss
from .targets import paired_binary, paired_classes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def accuracy(logits: ArrayLike, labels: ArrayLike) -> float:
    """The share of examples whose largest logit is that of their class::

        (1/N) Σₙ [argmaxₖ zₙₖ = yₙ]

    ``logits`` is (N, K), and ``labels`` is N class labels or (N, K) rows of probabilities. A single column
    of logits predicts class 1 where it is positive. An example with a NaN logit counts as wrong.
    """
    z = as_float(logits, "logits")
    if z.ndim < 2 or z.shape[-1] == 1:
        z, y = paired_binary(z, labels)
        return float(np.mean(((z > 0) == (y > 0.5)) & ~np.isnan(z)))
    z, y = paired_classes(z, labels)
    return float(np.mean((z.argmax(axis=-1) == y.argmax(axis=-1)) & ~np.isnan(z).any(axis=-1)))


def parameter_count(model: Layer) -> int:
    """How many numbers training changes. A shared parameter counts once."""
    if not isinstance(model, Layer):
        raise ValueError(f"model must be a Layer, got {model!r}")
    return sum(parameter.value.size for parameter in model.parameters())


def slope(activation: Layer, z: ArrayLike) -> Array:
    """The derivative f′(z) of an activation that acts entry by entry, from its backward pass."""
    if not isinstance(activation, Layer):
        raise ValueError(f"activation must be a Layer, such as ReLU(), got {activation!r}")
    a, backward = activation.forward(as_float(z, "z"), training=True)
    return np.asarray(backward(np.ones_like(a)))


def k_fold(n: int, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Shuffle n examples into k folds, and yield for each fold the indices (train, held_out)::

        for train, held_out in k_fold(len(x), 5, rng): …

    Each example is held out exactly once, and the folds differ in size by at most one.
    """
    n, k = count(n, "n"), count(k, "k", 2)
    if k > n:
        raise ValueError(f"k must be at most the number of examples, {n}, got {k}")
    folds = np.array_split(generator(rng).permutation(n), k)
    return ((np.concatenate(folds[:i] + folds[i + 1 :]), fold) for i, fold in enumerate(folds))


def check_gradient(
    subject: Layer | Loss,
    x: ArrayLike,
    target: ArrayLike | None = None,
    *,
    rng: np.random.Generator | None = None,
    step: float = 1e-6,
    training: bool = True,
) -> float:
    """The largest relative error of a layer's or a loss's gradients, against central differences::

        ∂L/∂v ≈ (L(v + h) − L(v − h)) / 2h,    with h = step

        check_gradient(layer, x)                    # the input and every parameter
        check_gradient(loss, prediction, target)

    A right gradient gives less than 1e-5, away from kinks, and a wrong formula typically more than 1e-2.
    A layer is tested on a float64 copy, under a random upstream gradient from ``rng`` (by default, seed 0).
    Errors are relative to the largest entry of their array, or to 1% of the largest of all if that is more.
    """
    x = all_finite(as_float(x, "x", np.float64), "x").copy()
    if x.size == 0:
        raise ValueError(f"x must not be empty, got shape {x.shape}")
    step = number(step, "step", np.finfo(float).tiny)
    if isinstance(subject, Layer) and target is None:
        rng = np.random.default_rng(0) if rng is None else generator(rng)
        objective, claims = _layer_gradients(subject, x, rng, training)
    elif callable(subject) and not isinstance(subject, Layer | type) and target is not None:
        objective, claims = _loss_gradient(subject, x, as_numbers(target, "target"))
    else:
        raise ValueError(
            "expected check_gradient(layer, x) or check_gradient(loss, prediction, target), "
            f"got {subject!r} {'without' if target is None else 'with'} a target"
        )

    pairs = [(claimed, _central_differences(objective, values, step)) for values, claimed in claims]
    sizes = [float(np.abs(pair).max(initial=0)) for pair in pairs]
    if not all(map(math.isfinite, sizes)):
        return math.inf
    # Without a floor, a gradient that is rightly zero (a bias before BatchNorm) would be all rounding error.
    floor = 0.01 * max(sizes) or 1.0
    return max(
        float(np.abs(claimed - measured).max(initial=0)) / max(size, floor)
        for (claimed, measured), size in zip(pairs, sizes, strict=True)
    )


def _loss_gradient(loss: Loss, x: Array, y: Array) -> tuple[Callable[[], float], list[tuple[Array, Array]]]:
    claimed = like(x, loss(x.copy(), y)[1], "the loss's gradient")
    return lambda: float(loss(x.copy(), y)[0]), [(x, claimed)]


def _layer_gradients(
    layer: Layer, x: Array, rng: np.random.Generator, training: bool
) -> tuple[Callable[[], float], list[tuple[Array, Array]]]:
    """Return L = Σ upstream · y, and each array that L depends on with the gradient claimed for it."""
    layer = copy.deepcopy(layer).astype(np.float64)
    members = [member for _, part in parts(layer) for member in vars(part).values()]
    sources = [(m, m.bit_generator.state) for m in members if isinstance(m, np.random.Generator)]

    layer.zero_grad()
    y, backward = layer.forward(x.copy(), training=training)
    upstream = rng.standard_normal(np.shape(y))
    claims = [(x, like(x, backward(upstream.copy()), "the gradient that backward returns"))]
    claims += [(p.value, like(p.value, p.grad, "a parameter's grad")) for p in layer.parameters()]

    def objective() -> float:
        for source, state in sources:  # a noisy layer must draw the same noise every time
            source.bit_generator.state = state
        return float(np.vdot(upstream, layer.forward(x.copy(), training=training)[0]))

    return objective, claims


def _central_differences(objective: Callable[[], float], values: Array, h: float) -> Array:
    slopes = np.empty_like(values)
    for index in np.ndindex(values.shape):
        original = values[index]
        values[index] = original + h
        above = objective()
        values[index] = original - h
        below = objective()
        values[index] = original
        slopes[index] = (above - below) / (2 * h)
    return slopes
