"""Moves each control of each figure in the book, on real NumPy in the browser."""

import pytest
from playwright.sync_api import expect

from tests.browser import live_pages
from tests.site.driving import drawing, ready_figure, redrawing


def moves(control):
    """Actions that take a control to each of its extremes, a slider by the keyboard, and then back."""
    value = control.input_value()
    if control.get_attribute("type") == "checkbox":
        return [control.click, control.click]
    if options := control.locator("option").all_inner_texts():
        return [lambda option=option: control.select_option(option) for option in [*options, value]]

    def enter(number):
        control.fill(number)
        control.dispatch_event("change")

    ends = {"Home": control.get_attribute("min"), "End": control.get_attribute("max")}
    if control.get_attribute("type") == "range":
        keys = ["End"] if value == ends["Home"] else list(ends)
        return [*(lambda key=key: control.press(key) for key in keys), lambda: enter(value)]
    return [lambda number=number: enter(number) for number in (*ends.values(), value)]


@pytest.mark.parametrize("name", live_pages())
def test_every_control_redraws_its_figure(site, page, name):
    errors = []
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.goto(f"{site}book/{name}.html?playground.steps=250")  # for its hundred runs
    for identifier in page.locator("figure.live").evaluate_all("(all) => all.map((figure) => figure.id)"):
        figure = ready_figure(page, identifier)
        controls = figure.locator(".live-controls [name]").all()
        assert controls
        for control in controls:
            assert control.evaluate("(input) => input.labels[0].textContent")
            pictures = set()
            for move in moves(control):
                with redrawing(figure):
                    move()
                pictures.add(drawing(figure))
            assert len(pictures) > 1, f"{control.get_attribute('name')} does nothing to {identifier}"
            assert not any("NaN" in picture for picture in pictures)
    assert not errors


def type_number(figure, label, number):
    with redrawing(figure):
        figure.get_by_label(f"{label}, as a number").fill(number)
        figure.page.keyboard.press("Enter")


def test_a_network_responds_to_the_learning_rate(site, page):
    page.goto(f"{site}book/05-gradient-descent.html")
    figure = ready_figure(page, "network")
    accuracies = []
    for rate in "0.001", "0.5", "10":
        type_number(figure, "learning rate α", rate)
        accuracies.append(int(figure.locator(".live-title").first.inner_text().split()[-1].rstrip("%")))
    assert accuracies[0] < 30 and accuracies[1] > 85 and accuracies[2] < 15


def test_a_network_responds_to_its_initialization(site, page):
    page.goto(f"{site}book/09-initialization.html")
    figure = ready_figure(page, "first_weights")
    type_number(figure, "weights’ spread σ", "2")
    expect(figure.locator(".live-plot")).to_contain_text("diverged")
    type_number(figure, "weights’ spread σ", "0.25")
    expect(figure.locator(".live-plot")).not_to_contain_text("diverged")


def test_a_logarithmic_axis_labels_every_tick_that_it_is_given(site, page):
    page.goto(f"{site}book/12-batch-norm.html")
    labels = page.locator("figure#company [aria-label='x-axis tick label']").last.locator("text")
    expect(labels).to_have_text(["2", "8", "32", "128"])
