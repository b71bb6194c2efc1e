"""The book by keyboard, by touch, through a screen reader and on paper."""

import pytest
from playwright.sync_api import expect

from tests.browser import ROOT
from tests.site.driving import drawing, ready_figure, redrawing

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
# Each kind of element is on one of these pages. A formula is read from its MathML, and not from its glyphs.
AUDITED = [
    "index",
    "15-duality",
    "19-training-run",
    "appendix/glossary",
    "appendix/api",
    "appendix/references",
]
AUDIT = "axe.run({ exclude: ['mjx-math'] }, { resultTypes: ['violations'] })"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
@pytest.mark.parametrize("name", AUDITED)
def test_axe_finds_nothing_serious(site, new_page, name, width, scheme):
    page = new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.goto(f"{site}book/{name}.html")
    page.locator(".exercise > details").evaluate_all("(all) => all.forEach((fold) => { fold.open = true })")
    page.add_script_tag(path=AXE)
    found = [
        (violation["id"], violation["nodes"][0]["html"][:200], violation["nodes"][0]["failureSummary"])
        for violation in page.evaluate(AUDIT)["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert found == []


def test_a_slider_and_a_menu_answer_to_the_keyboard(site, page):
    page.goto(f"{site}book/index.html")
    figure = ready_figure(page, "learning")
    for name, key in ("width", "Home"), ("data", "ArrowDown"):
        before = drawing(figure)
        with redrawing(figure):
            figure.locator(f"[name={name}]").press(key)
        assert drawing(figure) != before


def test_a_slider_answers_to_a_finger(site, new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto(f"{site}book/index.html")
    figure = ready_figure(page, "learning")
    with redrawing(figure):
        figure.locator("[name=width]").tap(position={"x": 4, "y": 6})
    assert int(figure.locator("[name=width]").input_value()) < 4


def test_a_point_follows_a_finger_and_the_page_stays_still(site, new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto(f"{site}book/05-gradient-descent.html")
    figure = ready_figure(page, "descent")
    handle, sliders = figure.locator(".live-handle"), figure.locator("[name=start]").all()
    handle.hover()
    box, before = handle.bounding_box(), [float(slider.input_value()) for slider in sliders]
    scrolled, screen = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    with redrawing(figure):
        for kind, way in ("touchStart", 22), ("touchMove", 42), ("touchMove", 62), ("touchEnd", None):
            finger = [{"x": box["x"] + way, "y": box["y"] + way}] if way else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
    across, up = (float(slider.input_value()) for slider in sliders)
    assert across > before[0] and up < before[1]
    assert page.evaluate("scrollY") == scrolled


def test_a_dark_page_prints_in_dark_ink(site, new_page):
    page = new_page(color_scheme="dark")
    page.goto(f"{site}book/index.html")
    page.locator(".bd-article p").first.evaluate(
        "(text) => addEventListener('beforeprint', () => { window.ink = getComputedStyle(text).color })"
    )
    page.pdf()
    assert page.evaluate("window.ink") == "rgb(34, 40, 50)"
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_printed_chapter_has_its_figures_within_the_page(site, page):
    page.goto(f"{site}book/12-batch-norm.html")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    for figure in page.locator("figure.live").all():
        expect(figure.locator(".live-plot svg").first).to_be_visible()
        expect(figure.locator(".live-code")).to_be_hidden()
    page.wait_for_function("document.documentElement.scrollWidth <= 700")
