"""The PyTorch appendix runs, and its model and recipe are those of chapter 19."""

import re

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import nnlib as nn
from tests.chapters import cells_of, run, with_what_they_need
from tests.compare.agreement import assert_agrees
from tests.manual import examples_in

SCRIPT = examples_in("book/appendix/pytorch.md")


@pytest.fixture(scope="module")
def page():
    return run("pytorch", SCRIPT)


@pytest.fixture(scope="module")
def chapter():
    """The chapter's model and recipe, without its experiments."""
    sources = [cell.source for cell in cells_of("19-training-run") if cell.cell_type == "code"]
    wanted = re.compile(r"^(def train_recipe|FINAL =)", re.MULTILINE)
    return run("19-training-run", with_what_they_need(sources, wanted.search))


def with_weights_of(model, module):
    """The module in float64, with the model's parameters and running statistics."""
    state = {
        name.replace("gamma", "weight").replace("beta", "bias"): torch.tensor(array)
        for name, array in model.state().items()
    }
    module.double().load_state_dict(state)
    return module


def test_the_page_reaches_about_98_percent_on_the_chapters_validation_set(page, chapter):
    assert 97.3 < page["accuracy"] < 99.6
    for part in "training", "validation":
        for ours, theirs in zip(chapter[part], page[part], strict=True):
            assert np.array_equal(ours, theirs.cpu())


def test_the_page_leaves_the_test_set_alone():
    assert SCRIPT and not any("test" in block for block in SCRIPT)


def test_equal_weights_give_equal_outputs(page, chapter):
    rng, final = np.random.default_rng(0), chapter["FINAL"]
    model = chapter["pooled_cnn"](rng, final.norm, final.dropout)
    # Fresh norms and biases are all ones and zeros, which would hide a mix-up.
    model.load_state({name: a + rng.uniform(-0.1, 0.1, a.shape) for name, a in model.state().items()})
    module = with_weights_of(model, page["pooled_cnn"]())
    x = chapter["validation"][0].astype(float)

    assert_agrees(model(x), module.eval()(torch.tensor(x)))
    assert_agrees(model.forward(x, training=True)[0], module.train()(torch.tensor(x)))


def test_the_two_recipes_take_the_same_steps(page, chapter):
    """With one batch and no shifts, the only randomness is in the starting weights."""
    final = chapter["FINAL"]
    x, y = (array[:100] for array in chapter["training"])
    start = chapter["pooled_cnn"](np.random.default_rng(0), final.norm, final.dropout)
    module, inputs = with_weights_of(start, page["pooled_cnn"]()), torch.tensor(x).double()

    model = chapter["train_recipe"](final._replace(shift=0), 0, (x, y), epochs=4)
    page["train"](module, inputs, torch.tensor(y), epochs=4, shift=0)

    assert_allclose(model(x), module.eval()(inputs).detach(), atol=2e-3)  # the chapter is in float32


def test_the_shifts_are_the_chapters(page, chapter):
    x, offsets = np.random.default_rng(0).normal(size=(5, 2, 40)), np.arange(-2, 3)
    theirs = page["shifted"](torch.tensor(x), torch.tensor(offsets))
    assert_agrees(nn.augment.shift(x, offsets, wrap=True), theirs)
    assert page["train"].__defaults__ == (30, chapter["FINAL"].shift)
