import numpy as np
import pytest

import nnlib as nn


def test_an_mlp_is_the_network_that_one_would_write_out():
    rng = np.random.default_rng(0)
    init = nn.init.xavier_uniform
    written = nn.Sequential(
        *(nn.Dense(3, 5, rng=rng, init=init), nn.Tanh(), nn.Dropout(0.5, rng=rng)),
        *(nn.Dense(5, 4, rng=rng, init=init), nn.Tanh(), nn.Dropout(0.5, rng=rng)),
        nn.Dense(4, 2, rng=rng, init=init),
    )
    built = nn.mlp([3, 5, 4, 2], rng=np.random.default_rng(0), activation=nn.Tanh, init=init, dropout=0.5)
    x = np.random.default_rng(1).normal(size=(6, 3))
    assert np.array_equal(built.forward(x, training=True)[0], written.forward(x, training=True)[0])


@pytest.mark.parametrize(
    ("widths", "kinds", "count"),
    [((64, 10), [nn.Dense], 650), (np.array([64, 32, 10]), [nn.Dense, nn.ReLU, nn.Dense], 2410)],
)
def test_an_mlp_ends_with_its_logits(widths, kinds, count):
    model = nn.mlp(widths, rng=np.random.default_rng(0))
    assert list(map(type, model.layers)) == kinds
    assert nn.parameter_count(model) == count


@pytest.mark.parametrize(
    ("widths", "options", "cause"),
    [
        ([64], {}, "widths"),
        (64, {}, "widths"),
        ([64, 0, 10], {}, "outputs"),
        ([2, 2], {"activation": nn.ReLU()}, "without brackets"),
        ([2, 2], {"dropout": 1}, "dropout"),
    ],
)
def test_a_bad_mlp_is_refused_with_the_cause(widths, options, cause):
    with pytest.raises(ValueError, match=cause):
        nn.mlp(widths, rng=np.random.default_rng(0), **options)
