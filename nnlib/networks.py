"""A whole network in one call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from .activations import ReLU
from .checks import share
from .init import Initializer, he_normal
from .layers import Dense, Layer, Sequential
from .regularizers import Dropout


def mlp(
    widths: Sequence[int],
    *,
    rng: np.random.Generator,
    activation: Callable[[], Layer] = ReLU,
    init: Initializer = he_normal,
    dropout: float = 0.0,
) -> Sequential:
    """A multilayer perceptron: dense layers, with an activation after each but the last::

        mlp([64, 32, 10], rng=rng) = Sequential(Dense(64, 32, rng=rng), ReLU(), Dense(32, 10, rng=rng))

    ``widths`` runs from the inputs to the outputs. With ``dropout``, a ``Dropout`` follows each activation.
    """
    if np.ndim(widths) != 1 or len(widths) < 2:
        raise ValueError(f"widths must list the inputs, any hidden widths and the outputs, got {widths!r}")
    if isinstance(activation, Layer) or not callable(activation):
        raise ValueError(f"activation must make a layer, as ReLU does without brackets, got {activation!r}")
    rate = share(dropout, "dropout")
    first, *later = (Dense(*shape, rng=rng, init=init) for shape in pairwise(widths))
    layers: list[Layer] = [first]
    for dense in later:
        layers += [activation(), Dropout(rate, rng=rng), dense] if rate else [activation(), dense]
    return Sequential(*layers)
