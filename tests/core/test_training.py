import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nnlib as nn

X, Y = nn.datasets.moons(41, np.random.default_rng(0))


def arguments(model, **changes):
    usual = {"loss": nn.cross_entropy, "optimizer": nn.SGD(0.1), "x": X, "y": Y, "epochs": 2, "batch_size": 8}
    return {"model": model, "rng": np.random.default_rng(0)} | usual | changes


def test_a_network_learns_the_moons(network, rng):
    model = network()
    history = nn.fit(**arguments(model, epochs=100, batch_size=20))
    x, y = nn.datasets.moons(500, rng)
    assert nn.accuracy(model(x), y) > 0.9
    assert len(history.loss) == 100 and history.validation_loss == []
    assert not any(parameter.grad.any() for parameter in model.parameters())


@pytest.mark.parametrize("first", ["dense", "nested", "own", "subclass", "assigns grad"])
def test_training_equals_the_loop_written_by_hand(first, network, scale, assert_same_state):
    class Doubled(nn.Dense):
        def forward(self, x, *, training):
            z, backward = super().forward(x, training=training)
            return 2 * z, lambda delta: backward(2 * delta)

    class Assigns(scale):
        def forward(self, x, *, training):
            def backward(dy):
                self.s.grad = self.s.grad + (dy * x).sum(axis=0)
                return dy * self.s.value

            return x * self.s.value, backward

    def build():
        rng = np.random.default_rng(1)
        firsts = {"dense": nn.Dense(2, 2, rng=rng), "nested": network(), "own": scale(2)}
        firsts |= {"subclass": Doubled(2, 2, rng=rng), "assigns grad": Assigns(2)}
        return nn.Sequential(firsts[first], nn.Tanh(), nn.Dense(2, 2, rng=rng))

    model, by_hand, rng = build(), build(), np.random.default_rng(0)
    nn.fit(**arguments(model))
    for _ in range(2):
        for batch in np.split(rng.permutation(41), [8, 16, 24, 32]):
            by_hand.zero_grad()
            logits, backward = by_hand.forward(X[batch], training=True)
            backward(nn.cross_entropy(logits, Y[batch])[1])
            for parameter in by_hand.parameters():
                parameter.value -= 0.1 * parameter.grad
    assert_same_state(model.state(), by_hand.state())


def test_only_the_first_layer_is_spared_its_input_gradient(network):
    asked = []

    class Spy(nn.Layer):
        def forward(self, x, *, training):
            def backward(dy, *, input_gradient=True):
                asked.append(input_gradient)
                return dy

            return x, backward

    next(nn.train(**arguments(nn.Sequential(nn.Sequential(Spy(), network()), Spy()))))
    assert asked == [True, False]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(n=st.integers(1, 30), size=st.integers(1, 32))
def test_an_epoch_has_each_example_once_and_no_stray_single(n, size):
    batches = []

    def loss(prediction, target):
        batches.append(target)
        return target.mean(), np.zeros_like(prediction)

    model = nn.Dense(1, 1, rng=np.random.default_rng(0))
    steps = list(
        nn.train(**arguments(model, loss=loss, x=np.ones((n, 1)), y=range(n), epochs=1, batch_size=size))
    )
    sizes = [len(batch) for batch in batches]
    assert sorted(np.concatenate(batches)) == list(range(n))
    assert set(sizes[:-1]) <= {size} and min(2, size, n) <= sizes[-1] <= size + 1
    assert [(p.step, p.epoch, p.examples) for p in steps] == [
        (i, 1, s) for i, s in enumerate(np.cumsum(sizes), 1)
    ]
    assert [p.epoch_loss for p in steps] == [None] * (len(steps) - 1) + [pytest.approx((n - 1) / 2)]


@pytest.mark.parametrize("rule", [nn.SGD, nn.Nesterov, nn.AdaDelta, nn.Adam])
def test_two_runs_of_two_epochs_are_one_run_of_four(rule, network, assert_same_state):
    def noisy():
        return nn.Sequential(nn.Dropout(0.1, rng=np.random.default_rng(1)), network())

    halves, whole = (arguments(noisy(), optimizer=rule(lambda t: 1 / (5 + t))) for _ in range(2))
    losses = nn.fit(**halves).loss + nn.fit(**halves).loss
    assert losses == nn.fit(**whole | {"epochs": 4, "validation": (X, Y)}).loss
    assert_same_state(halves["model"].state(), whole["model"].state())


@pytest.mark.parametrize("patience", [3, 1000])
def test_patience_restores_the_best_epoch(patience, network, assert_same_state):
    x, y = nn.datasets.moons(30, np.random.default_rng(5), noise=0.6)
    model, replay = network(), network()
    losses = nn.fit(**arguments(model, epochs=40, validation=(x, y), patience=patience)).validation_loss
    best = np.argmin(losses) + 1
    assert best < len(losses) == min(best + patience, 40)
    nn.fit(**arguments(replay, epochs=best))
    assert_same_state(model.state(), replay.state())
    assert nn.cross_entropy(model(x), y)[0] == pytest.approx(min(losses))


@pytest.mark.parametrize("patience", [None, 5])
def test_an_interrupted_run_leaves_a_usable_model(patience, network, assert_same_state):
    def rate(t):
        if t == 7:
            raise KeyboardInterrupt
        return 0.1

    model, replay = network(), network()
    with pytest.raises(KeyboardInterrupt):
        nn.fit(**arguments(model, optimizer=nn.SGD(rate), validation=(X, Y), patience=patience))
    if patience:
        nn.fit(**arguments(replay, epochs=1))
        assert_same_state(model.state(), replay.state())
    assert nn.cross_entropy(model(X), Y)[0] < nn.cross_entropy(network()(X), Y)[0]


def test_a_paused_run_leaks_nothing_and_survives_changes_to_the_model(network, assert_same_state):
    model, undisturbed, errors = network(), network(), np.geterr()
    for _ in nn.train(**arguments(model)):
        assert np.geterr() == errors
        assert model.layers[0].weight.grad.any()
        model.load_state(model.state())
        model.zero_grad()
    nn.fit(**arguments(undisturbed))
    assert_same_state(model.state(), undisturbed.state())


def test_an_abandoned_run_leaves_the_model_as_it_is(network, assert_same_state):
    model = network()
    run = nn.train(**arguments(model))
    next(run)
    state = model.state()
    run.close()
    assert_same_state(model.state(), state)


def test_other_input_types_give_the_same_run(network):
    x = np.round(5 * X)
    frozen = np.asfortranarray(x)
    frozen.flags.writeable = False
    expected = nn.fit(**arguments(network(), x=x)).loss
    for changes in [
        {"x": x.tolist(), "y": Y.tolist()},
        {"x": x.astype(np.int32), "y": Y.astype(np.uint8), "epochs": np.int32(2), "batch_size": 8.0},
        {"x": frozen, "y": Y[:, None].astype(float)},
    ]:
        assert_array_equal(nn.fit(**arguments(network(), **changes)).loss, expected)


def test_a_float32_model_stays_float32(network):
    model = network().astype(np.float32)
    history = nn.fit(**arguments(model, optimizer=nn.SGD(lambda t: np.float64(0.1))))
    assert {array.dtype.name for array in model.state().values()} == {"float32"}
    assert_allclose(history.loss, nn.fit(**arguments(network())).loss, rtol=1e-4)


def test_divergence_is_an_error_with_its_step(rng):
    with pytest.raises(FloatingPointError, match=r"the loss is infinite at step \d+"):
        nn.fit(**arguments(nn.Dense(2, 1, rng=rng), loss=nn.mse, optimizer=nn.SGD(1e3), epochs=100))
    with pytest.raises(FloatingPointError, match=r"the loss is NaN at step 1$"):
        nn.fit(**arguments(nn.Dense(2, 1, rng=rng), loss=lambda z, y: (np.nan, z)))
    with pytest.raises(FloatingPointError, match="validation loss is infinite at step 5"):
        nn.fit(**arguments(nn.Dense(2, 1, rng=rng), loss=nn.mse, validation=(1e200 * X, Y)))


def test_divergence_that_the_loss_hides_is_an_error_too(network):
    with pytest.raises(FloatingPointError, match="NaN or infinite at step 1"):
        nn.fit(**arguments(network(), loss=lambda z, y: (0.0, z * np.inf), epochs=1, batch_size=41))
    with pytest.raises(FloatingPointError, match="running statistic"):
        nn.fit(**arguments(network().astype(np.float32), x=1e25 * X))


def test_a_step_augments_then_penalizes_then_clips(rng):
    model = nn.Dense(2, 2, rng=rng)
    theta = np.append(model.weight.value, model.bias.value)
    logits, backward = model.forward(2 * X, training=True)
    value, gradient = nn.cross_entropy(logits, Y)
    backward(gradient)
    g = np.append(model.weight.grad, model.bias.grad) + 0.3 * np.sign(theta)
    options = {"penalty": nn.l1, "strength": 0.3, "clip": 0.01, "augment": lambda x, rng: 2 * x}
    history = nn.fit(**arguments(model, epochs=1, batch_size=41, **options))
    assert_allclose(np.append(model.weight.value, model.bias.value), theta - 0.001 * g / np.linalg.norm(g))
    assert history.loss == [pytest.approx(value)]


def test_an_l2_penalty_is_weight_decay_under_plain_descent(network):
    penalized = nn.fit(**arguments(network(), penalty=nn.l2, strength=0.2)).loss
    assert_allclose(penalized, nn.fit(**arguments(network(), optimizer=nn.SGD(0.1, weight_decay=0.2))).loss)
    assert penalized != nn.fit(**arguments(network())).loss


def test_clip_may_be_a_function_and_augment_may_write_to_its_batch(rng, assert_same_state):
    model, x = nn.Dense(2, 2, rng=rng), X.copy()
    before = model.state()
    nn.fit(**arguments(model, x=x, clip=np.zeros_like, augment=lambda x, rng: np.negative(x, out=x)))
    assert_same_state(model.state(), before)
    assert_array_equal(x, X)


def test_the_progress_bar_is_one_line(network, capsys):
    nn.fit(**arguments(network()))
    assert capsys.readouterr() == ("", "")
    nn.fit(**arguments(network(), progress_bar=True))
    out = capsys.readouterr().out
    assert out.count("\r") == 2 and out.count("\n") == 1 and f"[{'#' * 20}] epoch 2/2, loss 0." in out


LAST = np.random.default_rng(0).permutation(41)[-1]  # the example that the first epoch comes to last


@pytest.mark.parametrize(
    ("loss", "outputs", "y"),
    [(nn.cross_entropy, 2, Y), (nn.binary_cross_entropy, 1, Y), (nn.hinge, 1, 2 * Y - 1)],
)
def test_train_finds_a_bad_label_before_its_first_step(loss, outputs, y, rng, assert_same_state):
    model = nn.Sequential(nn.BatchNorm(2), nn.Dense(2, outputs, rng=rng))
    before = model.state()
    with pytest.raises(ValueError, match="got 2"):
        next(nn.train(**arguments(model, loss=loss, y=np.where(np.arange(41) == LAST, 2, y))))
    assert_same_state(model.state(), before)


@pytest.mark.parametrize("where", ["own loss", "validation"])
def test_fit_undoes_an_epoch_that_ends_in_a_bad_label(where, network, assert_same_state):
    bad = np.where(np.arange(41) == LAST, 2, Y)
    own = {"y": bad, "loss": lambda z, y: nn.cross_entropy(z, nn.smooth_labels(y, 2, 0.1))}
    refused, clean = (arguments(network(), optimizer=nn.Adam()) for _ in range(2))
    nn.fit(**refused), nn.fit(**clean)
    with pytest.raises(ValueError, match="got 2"):
        changes = own if where == "own loss" else {"validation": (X, bad)}
        nn.fit(**refused | changes | {"rng": np.random.default_rng(0)})
    nn.fit(**refused), nn.fit(**clean)
    assert_same_state(refused["model"].state(), clean["model"].state())


@pytest.mark.parametrize(
    ("dtype", "order"), [(np.float32, "C"), (np.float64, "F"), (np.uint8, "C"), (np.uint8, "F")]
)
def test_fit_needs_at_most_one_copy_of_the_data(dtype, order, rng):
    x, y = np.ones((20_000, 200), dtype, order), np.zeros(20_000, int)
    tracemalloc.start()
    try:
        nn.fit(**arguments(nn.Dense(200, 2, rng=rng), x=x, y=y, epochs=1, batch_size=100))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < x.nbytes + 1e6


def spoiled(array, value):
    array = array.astype(float)
    array[3] = value
    return array


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": spoiled(X, np.nan)}, r"^x must be finite, but its entry \[3, 0\] is NaN"),
        ({"y": spoiled(Y, np.inf)}, r"^y must be finite, but its entry \[3\] is infinite"),
        ({"x": [], "y": []}, "x must not be empty"),
        ({"y": Y[1:]}, r"same length, got shapes \(41, 2\) and \(40,\)"),
        ({"epochs": -1}, "epochs"),
        ({"batch_size": 0}, "batch_size"),
        ({"batch_size": 1}, "more than one value per channel"),
        ({"rng": 0}, "rng"),
        ({"loss": "mse"}, "loss"),
        ({"optimizer": nn.SGD}, "optimizer"),
        ({"model": nn.ReLU()}, "has none"),
        ({"model": nn.Sequential(nn.LayerNorm(2), nn.LayerNorm(2).astype("float32"))}, "one float type"),
        ({"penalty": 0.1}, "penalty must be a function"),
        ({"strength": 0.1}, "needs one"),
        ({"penalty": nn.l2, "strength": -1}, "strength"),
        ({"clip": -1}, "clip"),
        ({"augment": True}, "augment"),
        ({"patience": 2}, "needs validation"),
        ({"patience": 0, "validation": (X, Y)}, "patience"),
        ({"validation": 0.2}, "pair"),
        ({"validation": (X[:, :1], Y)}, "validation x must have rows like"),
        ({"validation": (spoiled(X, np.nan), Y)}, "validation x must be finite"),
    ],
)
def test_bad_arguments_are_named_before_anything_changes(changes, message, network, assert_same_state):
    model = network()
    with pytest.raises(ValueError, match=message):
        nn.fit(**arguments(model) | changes)
    assert_same_state(model.state(), network().state())


def test_the_losses_of_a_run_end_with_it_unless_it_diverges():
    def losses(rate):
        rng = np.random.default_rng(0)
        x, y = rng.normal(size=(8, 2)), rng.normal(size=8)
        run = nn.train(nn.Dense(2, 1, rng=rng), nn.mse, nn.SGD(rate), x, y, epochs=50, batch_size=8, rng=rng)
        return np.array([loss for _, loss in zip(range(80), nn.losses_of(run), strict=False)])

    calm, wild = losses(0.1), losses(1e20)
    assert len(calm) == 50 and calm[-1] < calm[0] == wild[0]
    assert len(wild) == 80 and np.isnan(wild[20:]).all()
