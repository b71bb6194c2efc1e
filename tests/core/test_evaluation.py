import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnlib as nn


@pytest.mark.parametrize(
    ("logits", "labels", "expected"),
    [
        ([[2, 1], [0, 3], [5, 4], [0, 1]], [0, 1, 1, 1], 0.75),
        ([[2, 1], [0, 3]], [[0], [0]], 0.5),
        ([[2, 1], [0, 3]], [[0.9, 0.1], [0.2, 0.8]], 1),
        ([[2], [-1], [3], [-4]], [1, 0, 0, 0], 0.75),
        ([[np.nan, 0], [1, 0]], [0, 0], 0.5),
        ([np.nan, -1], [0, 0], 0.5),
    ],
)
def test_accuracy(logits, labels, expected):
    assert nn.accuracy(logits, labels) == expected


@pytest.mark.parametrize(("logits", "labels"), [([[1, 0]], [2]), ([[1, 0]], [0, 0, 0]), ([1, 2], [1, 2])])
def test_accuracy_refuses_labels_that_do_not_fit(logits, labels):
    with pytest.raises(ValueError, match="got"):
        nn.accuracy(logits, labels)


@pytest.mark.parametrize(("to_input", "to_parameter"), [(1.05, 1), (1, -1), (1, 0), (np.nan, 1), (1, np.nan)])
def test_check_gradient_finds_a_wrong_backward_pass(to_input, to_parameter, scale, rng):
    class Wrong(scale):
        def forward(self, x, *, training):
            def backward(dy):
                self.s.grad += to_parameter * (dy * x).sum(axis=0)
                return to_input * dy * self.s.value

            return x * self.s.value, backward

    x = rng.normal(size=(5, 3))
    assert nn.check_gradient(scale(3), x) < 1e-8
    assert nn.check_gradient(Wrong(3), x) > 1e-2


def test_check_gradient_finds_a_loss_that_forgets_to_average(rng):
    assert (
        nn.check_gradient(lambda p, y: (np.mean((p - y) ** 2), 2 * (p - y)), rng.normal(size=4), [0] * 4)
        > 0.5
    )


def test_check_gradient_replays_a_layers_noise(rng):
    class Noisy(nn.Layer):
        def __init__(self):
            self.rng = rng

        def forward(self, x, *, training):
            factor = self.rng.random(x.shape)
            return factor * x, lambda dy: factor * dy

    assert nn.check_gradient(nn.Sequential(Noisy(), nn.Tanh()), np.ones((4, 3))) < 1e-8


def test_check_gradient_leaves_a_float32_model_as_it_was(network, rng, assert_same_state):
    model = network().astype(np.float32)
    assert nn.check_gradient(model, rng.normal(size=(5, 2))) < 1e-6
    assert_same_state(model.state(), network().astype(np.float32).state())
    assert not any(parameter.grad.any() for parameter in model.parameters())


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        (nn.mse, {}, "without a target"),
        (nn.Tanh(), {"target": [1]}, "with a target"),
        (nn.Tanh(), {"step": 0}, "step"),
        (lambda p, y: (0.0, np.zeros((1, 1))), {"target": [1]}, r"must have shape \(1,\)"),
    ],
)
def test_check_gradient_names_bad_arguments(subject, options, message):
    with pytest.raises(ValueError, match=message):
        nn.check_gradient(subject, [1.0], **options)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(k=st.integers(2, 9), more=st.integers(0, 30))
def test_each_example_is_held_out_once(k, more):
    folds, everything = list(nn.k_fold(k + more, k, np.random.default_rng(0))), list(range(k + more))
    assert len(folds) == k and np.ptp([len(held) for _, held in folds]) <= 1
    assert sorted(np.concatenate([held for _, held in folds])) == everything
    assert all(sorted([*train, *held]) == everything for train, held in folds)


@pytest.mark.parametrize("k", [1, 6, 2.5])
def test_k_fold_refuses_a_bad_k_at_once(k, rng):
    with pytest.raises(ValueError, match=r"^k must"):
        nn.k_fold(5, k, rng)


def test_a_shared_parameter_is_counted_once_and_running_statistics_not_at_all():
    layer = nn.Dense(3, 3, rng=np.random.default_rng(0))
    assert nn.parameter_count(nn.Sequential(layer, nn.BatchNorm(3), layer)) == 12 + 6


def test_the_slope_of_an_activation():
    assert nn.slope(nn.LeakyReLU(0.1), [-1, 0, 2]).tolist() == [0.1, 0.1, 1]
    assert nn.slope(nn.Sigmoid(), 0) == 0.25
    with pytest.raises(ValueError, match="such as ReLU"):
        nn.slope(nn.ReLU, [1.0])
