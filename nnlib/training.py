"""The training loop, one step at a time (``train``) or run to its end (``fit``)."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from .batches import batches, check_targets, examples, validation_examples
from .checks import Array, as_float, count, generator, like, number
from .clipping import Clip, as_clip
from .flat import FlatParameters
from .layers import Layer, backward_to_parameters, stored
from .losses import Loss
from .optimizers import Optimizer
from .regularizers import Penalty

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Augment: TypeAlias = Callable[[Array, "np.random.Generator"], Array]


class Progress(NamedTuple):
    """What ``train`` yields after each step."""

    step: int
    """The number of steps taken in this run, so 1 after the first."""
    epoch: int
    """The epoch that the step belongs to, counted from 1."""
    examples: int
    """The number of examples seen in this run."""
    loss: float
    """The loss on the step's batch, before the update and without the penalty."""
    epoch_loss: float | None
    """On an epoch's last step, the mean of its batch losses, weighted by batch size. Otherwise None."""


@dataclass
class History:
    """What ``fit`` returns: one entry per epoch."""

    loss: list[float] = field(default_factory=list)
    """The mean of the epoch's batch losses, weighted by batch size."""
    validation_loss: list[float] = field(default_factory=list)
    """The loss on the validation data after the epoch. Empty without such data."""


def train(
    model: Layer,
    loss: Loss,
    optimizer: Optimizer,
    x: ArrayLike,
    y: ArrayLike,
    *,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
    penalty: Penalty | None = None,
    strength: float | None = None,
    clip: float | Clip | None = None,
    augment: Augment | None = None,
    progress_bar: bool = False,
) -> Iterator[Progress]:
    """Mini-batch training, as a generator that yields a ``Progress`` after each step::

        for progress in train(model, cross_entropy, SGD(0.1), x, y, epochs=5, batch_size=32, rng=rng):
            print(progress.step, progress.loss)

    ``x`` and ``y`` have one example per row. Each epoch visits every example once, in a fresh order.
    Between steps the model can be used or changed, and each ``grad`` holds the last batch's gradient.
    Leaving the loop leaves the model as it is. A run that diverges raises ``FloatingPointError``.

    With θ for all of the model's parameters, biases included, and g for their gradient, a step is::

        batch ← augment(batch, rng)
        g ← ∂ loss / ∂θ + strength · ∂ penalty(θ) / ∂θ
        optimizer.step(θ, clip(g))

    ``penalty`` is a function such as ``l2``, and ``strength`` is 1 unless given. ``clip`` is a limit on the
    norm of g, or a function of g. ``progress_bar`` prints a line that is redrawn after each epoch.
    """
    x, y = examples(x, y)
    epochs, rng, clip = count(epochs, "epochs", 0), generator(rng), as_clip(clip)
    cuts = batches(len(x), count(batch_size, "batch_size"))
    _check_roles(model, loss, optimizer)
    strength = _check_options(penalty, strength, augment)
    flat = FlatParameters(model.parameters())
    statistics = [(owner, key) for _, owner, key in stored(model) if isinstance(owner, Layer)]
    step = seen = 0

    for epoch in range(1, epochs + 1):
        order, mean_loss = rng.permutation(len(x)), 0.0
        for cut in cuts:
            chosen = order[cut]
            step, seen = step + 1, seen + len(chosen)
            batch = as_float(x.take(chosen, axis=0))
            if augment is not None:
                batch = augment(batch, rng)
            with np.errstate(all="ignore"), _undone_if_refused(statistics) if step == 1 else nullcontext():
                flat.zero_grad()
                prediction, backward = model.forward(batch, training=True)
                value, gradient = loss(prediction, y.take(chosen, axis=0))
                if step == 1:
                    check_targets(loss, prediction, y)
                _check_loss(value, "the loss", step)  # divergence is reported here, and not by NumPy
                backward_to_parameters(backward, gradient)
                del backward  # and the activations that it holds, whose memory the next step can then reuse
                theta, g = flat.arrays()
                if penalty is not None:
                    g += strength * like(g, penalty(theta)[1], "the penalty's gradient")
                optimizer.step(theta, g if clip is None else clip(g))

            mean_loss += float(value) * (len(chosen) / len(x))
            epoch_ends = cut is cuts[-1]
            if epoch_ends:  # a saturated unit or a norm can hide an overflow from the loss
                _check_state([flat.theta, *(getattr(owner, key) for owner, key in statistics)], step)
                if progress_bar:
                    _draw_bar(epoch, epochs, mean_loss)
            yield Progress(step, epoch, seen, float(value), mean_loss if epoch_ends else None)


def fit(
    model: Layer,
    loss: Loss,
    optimizer: Optimizer,
    x: ArrayLike,
    y: ArrayLike,
    *,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    patience: int | None = None,
    penalty: Penalty | None = None,
    strength: float | None = None,
    clip: float | Clip | None = None,
    augment: Augment | None = None,
    progress_bar: bool = False,
) -> History:
    """Run ``train`` to its end, and return the losses of each epoch.

    ``validation`` is a pair (x, y), whose loss is measured after each epoch. With ``patience``, training
    stops once that many epochs in a row have not lowered it. However such a run ends, the model is given
    back the weights and running statistics of its best epoch. Without ``patience`` it keeps the last ones.
    The other options are those of ``train``. If the first epoch raises ``ValueError``, as it does for a label
    that the loss refuses, the model and the optimizer are put back as they were.
    """
    x, y = examples(x, y)
    held_out = None if validation is None else validation_examples(validation, x)
    if patience is not None:
        patience = count(patience, "patience")
        if held_out is None:
            raise ValueError("patience watches the validation loss, so it needs validation=(x, y)")
    _check_roles(model, loss, optimizer)
    run = train(
        *(model, loss, optimizer, x, y),
        epochs=epochs,
        batch_size=batch_size,
        rng=rng,
        penalty=penalty,
        strength=strength,
        clip=clip,
        augment=augment,
        progress_bar=progress_bar,
    )
    history = History()

    def run_epoch() -> bool:
        for progress in run:
            if progress.epoch_loss is not None:
                history.loss.append(progress.epoch_loss)
                if held_out is not None:
                    history.validation_loss.append(_mean_loss(model, loss, *held_out, int(batch_size)))
                    _check_loss(history.validation_loss[-1], "the validation loss", progress.step)
                return True
        return False

    best_loss, best_epoch, best_state = math.inf, 0, None
    try:
        memory = [(optimizer, key) for key in getattr(optimizer, "__dict__", ())]
        with _undone_if_refused([(owner, key) for _, owner, key in stored(model)] + memory):
            running = run_epoch()
        while running:
            if patience is not None:
                if history.validation_loss[-1] < best_loss:
                    best_loss, best_epoch = history.validation_loss[-1], len(history.loss)
                    best_state = model.state()
                elif len(history.loss) - best_epoch >= patience:
                    break
            running = run_epoch()
    finally:
        if best_state is not None:
            model.load_state(best_state)
        model.zero_grad()  # or the reader's next backward pass would add to the last batch's gradient
        if progress_bar and 0 < len(history.loss) < epochs:
            print()
    return history


def losses_of(run: Iterable[Progress]) -> Iterator[float]:
    """Each step's loss in a run of ``train``, for plotting runs side by side.

    Once the run has diverged this yields NaN without end, so that the others can go on.
    """
    try:
        yield from (progress.loss for progress in run)
    except FloatingPointError:
        yield from itertools.repeat(math.nan)


@contextmanager
def _undone_if_refused(attributes: Sequence[tuple[object, str]]) -> Iterator[None]:
    """Give the attributes their old values back if the block raises ValueError."""
    values = [getattr(owner, key) for owner, key in attributes]
    values = [value.copy() if isinstance(value, np.ndarray) else value for value in values]
    try:
        yield
    except ValueError:
        for (owner, key), value in zip(attributes, values, strict=True):
            setattr(owner, key, value)
        raise


def _draw_bar(epoch: int, epochs: int, loss: float) -> None:
    bar = "#" * (20 * epoch // epochs)
    print(
        f"\r[{bar:<20}] epoch {epoch}/{epochs}, loss {loss:<9.4g}", end="\n" * (epoch == epochs), flush=True
    )


def _mean_loss(model: Layer, loss: Loss, x: Array, y: Array, batch_size: int) -> float:
    with np.errstate(all="ignore"):
        return sum(
            float(loss(model(x[batch]), y[batch])[0]) * (len(x[batch]) / len(x))
            for batch in batches(len(x), batch_size)
        )


def _check_roles(model: object, loss: object, optimizer: object) -> None:
    if not isinstance(model, Layer):
        raise ValueError(f"model must be a Layer, got {model!r}")
    if not callable(loss):
        raise ValueError(f"loss must be a function, such as cross_entropy, got {loss!r}")
    if isinstance(optimizer, type) or not hasattr(optimizer, "step"):
        raise ValueError(f"optimizer must be an object with a step method, as SGD(0.1) is, got {optimizer!r}")


def _check_options(penalty: object, strength: object, augment: object) -> float:
    """Return the penalty's strength."""
    if penalty is not None and not callable(penalty):
        raise ValueError(f"penalty must be a function, as in penalty=l2, strength=1e-3, got {penalty!r}")
    if penalty is None and strength is not None:
        raise ValueError("strength is the weight of a penalty, so it needs one, such as penalty=l2")
    if augment is not None and not callable(augment):
        raise ValueError(f"augment must be a function of (batch, rng), got {augment!r}")
    return 1.0 if strength is None else number(strength, "strength", 0)


def _check_state(arrays: list[Array], step: int) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise FloatingPointError(
            f"training diverged: a parameter or running statistic is NaN or infinite at step {step}"
        )


def _check_loss(value: float, name: str, step: int) -> None:
    if not math.isfinite(value):
        kind = "NaN" if math.isnan(value) else "infinite"
        raise FloatingPointError(f"training diverged: {name} is {kind} at step {step}")
