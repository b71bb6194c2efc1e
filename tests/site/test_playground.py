"""The playground as a reader uses it: on the page, on a phone, by keyboard and in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import jupyter_lab, lab_figure, notebook_of
from tests.chapters import figure_cells
from tests.site.driving import ready_figure, redrawing

CHAPTER = "book/19-training-run.html"


def open_playground(site, page, query=""):
    page.goto(f"{site}{CHAPTER}?{query}#playground")
    return ready_figure(page, "playground")


def titles(figure):
    return figure.locator(".live-title").all_inner_texts()


def step_of(figure):
    return int(re.match(r"step ([\d,]+),", titles(figure)[-1])[1].replace(",", ""))


def held_out_accuracy(figure):
    return int(re.search(r"held-out (\d+)%", titles(figure)[0])[1])


def test_the_picture_and_every_control_share_one_screen(site, new_page):
    figure = open_playground(site, new_page(viewport={"width": 1280, "height": 800}))
    figure.evaluate("(figure) => figure.scrollIntoView({behavior: 'instant'})")
    for part in figure.locator(".live-panel, .live-controls [name], .play").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    for width in 1600, 1200, 1000, 700:
        figure.page.set_viewport_size({"width": width, "height": 800})
        figure.page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_a_preset_sets_the_controls_and_its_link_repeats_the_run(site, page, new_page):
    figure = open_playground(site, page, "playground.seed=7&playground.steps=250")
    menu = figure.get_by_label("Presets")
    with redrawing(figure):
        menu.select_option("3. Layers with no activation")
    expect(figure.locator("[name=data]")).to_have_value("XOR")
    expect(figure.locator("[name=seed]")).to_have_value("0")
    assert held_out_accuracy(figure) < 70

    with redrawing(figure):
        figure.locator("[name=activation]").select_option("ReLU")
    assert held_out_accuracy(figure) > 95
    expect(menu).to_have_value("Presets…")
    expect(figure.locator(".live-note")).to_have_text("Now choose ReLU.")
    expect(figure.locator(".live-panel").nth(2).locator("[opacity='0.3']")).to_have_count(2)

    expect(page).to_have_url(re.compile("activation=ReLU"))
    other = new_page()
    other.goto(page.url)
    assert titles(ready_figure(other, "playground")) == titles(figure)


def test_the_keyboard_steps_plays_pauses_and_picks_a_preset(site, page):
    figure = open_playground(site, page)
    steps = []
    for _ in range(3):
        with redrawing(figure):
            figure.get_by_role("button", name="Step").press("Enter")
        steps.append(step_of(figure))
    assert steps == [0, 2, 6]

    with redrawing(figure):
        figure.locator("[name=steps]").press("End")
    figure.get_by_role("button", name="Play").press("Enter")
    expect(figure.locator(".live-title").last).to_have_text(re.compile(r"step \d\d\d"))
    figure.get_by_role("button", name="Pause").press("Enter")
    expect(figure).to_have_attribute("data-state", "ready")
    assert 100 <= step_of(figure) < 10_000

    with redrawing(figure):
        figure.get_by_label("Presets").press("ArrowDown")
    expect(figure.locator("[name=examples]")).to_have_value("60")


def test_divergence_is_drawn(site, page):
    query = "playground.optimizer=SGD&playground.rate=10&playground.loss=squared&playground.activation=none"
    figure = open_playground(site, page, query)
    assert titles(figure)[0].startswith("diverged at step")
    assert "NaN" not in figure.locator(".live-plot").inner_html()


def test_on_a_phone_the_picture_stays_above_whichever_control_has_the_focus(site, new_page):
    page = new_page(viewport={"width": 390, "height": 760}, color_scheme="dark")
    figure = open_playground(site, page)
    page.add_style_tag(content="html { scroll-behavior: auto !important }")
    controls, strip = figure.locator(".live-controls [name]").all(), figure.locator(".live-plot")
    for control in [*controls, *reversed(controls)]:
        control.focus()
        picture, box = strip.bounding_box(), control.bounding_box()
        assert picture["y"] + picture["height"] <= box["y"] + 1 <= 760, control.get_attribute("name")
        assert picture["y"] >= 0
    last = figure.locator(".live-panel").last
    last.scroll_into_view_if_needed()
    expect(last).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.fixture
def in_lab(browser):
    (source,) = (cell for cell in figure_cells("19-training-run") if "def playground(" in cell)
    with jupyter_lab({"trial.ipynb": notebook_of([source])}) as run:
        page = run(browser, "trial.ipynb")
        yield lab_figure(page, "playground")
        page.close()


def test_a_preset_trains_in_jupyter_lab(in_lab):
    picture = in_lab.locator("img")
    before = picture.screenshot()
    in_lab.get_by_label("preset").select_option("3. Layers with no activation")
    expect(in_lab.get_by_label("data set")).to_have_value("XOR")
    expect(in_lab).to_contain_text("Now choose ReLU.")
    shown = picture.get_attribute("src")
    in_lab.get_by_role("button", name="Step").click()
    expect(picture).not_to_have_attribute("src", shown)
    assert picture.screenshot() != before
    expect(in_lab).not_to_contain_text("Traceback")
