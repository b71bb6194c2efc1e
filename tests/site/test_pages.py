"""Every page of the built book, as it first appears."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import nnlib
from tests.browser import ROOT, SITE, live_pages

BOOK = ROOT / "book"
PAGES = sorted(
    source.relative_to(BOOK).with_suffix("").as_posix()
    for pattern in ("*.md", "*.ipynb", "appendix/*.*")
    for source in BOOK.glob(pattern)
)


TOO_WIDE = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.parentNode.id)"
# A label's box is taller than its letters, so two may share a few rows of pixels.
SPOILED_LABELS = """(panels) => panels.flatMap((panel) => {
  const title = panel.querySelector(".live-title");
  const labels = [...panel.querySelectorAll("text")].map((e) => [e.textContent, e.getBoundingClientRect()]);
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  const covered = labels.filter(([, box], n) => labels.slice(0, n).some(([, other]) => overlap(box, other)));
  const cut = title.scrollWidth > title.clientWidth + 1 ? [[title.textContent]] : [];
  return [...cut, ...covered].map(([text]) => `${panel.closest("figure").id}: ${text}`);
})"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"


@pytest.mark.parametrize(("scheme", "widths"), [("light", (1280, 390)), ("dark", (390, 1280))], ids=str)
@pytest.mark.parametrize("name", PAGES)
def test_page_is_clean(site, new_page, name, scheme, widths):
    page = new_page(viewport={"width": widths[0], "height": 800}, color_scheme=scheme)
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((site, "data:")) or faults.append(request.url))
    page.goto(f"{site}book/{name}.html")

    expect(page.locator("html")).to_have_attribute("data-theme", scheme)
    page.locator(".exercise > details").evaluate_all("(all) => all.forEach((fold) => { fold.open = true })")
    assert not re.search(r"\\[a-zA-Z(]|\$|\{(eq|cite)", page.locator(".bd-article").inner_text())
    for width in widths:
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate(PAINTED)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".claim-rows").evaluate_all(TOO_WIDE) == []
        assert page.locator(".live-panel").evaluate_all(SPOILED_LABELS) == []
    assert not faults


def test_labels_on_top_of_each_other_would_be_found(site, page):
    page.goto(f"{site}book/index.html")
    page.locator(".live-panel svg text").first.evaluate("(label) => label.after(label.cloneNode(true))")
    assert len(page.locator(".live-panel").evaluate_all(SPOILED_LABELS)) == 1


def test_links_lead_somewhere_and_ids_are_unique(site):
    documents = {
        file: BeautifulSoup(file.read_bytes(), "html.parser") for file in SITE.glob("book/**/*.html")
    }
    ids = {file: Counter(tag["id"] for tag in soup.select("main [id]")) for file, soup in documents.items()}
    for file, soup in documents.items():
        assert [name for name, count in ids[file].items() if count > 1] == [], file
        for link in soup.select(".bd-article a[href]"):
            address = urlsplit(link["href"])
            if not address.scheme:
                target = (file.parent / unquote(address.path)).resolve() if address.path else file
                assert target.exists(), (file, link)
                assert not address.fragment or target not in ids or address.fragment in ids[target], (
                    file,
                    link,
                )


def test_front_page_shows_a_figure_on_its_first_screen(site, page):
    page.goto(site)
    expect(page.locator("figure.live input[type=range]").first).to_be_in_viewport()


@pytest.mark.parametrize("name", live_pages())
def test_figures_and_formulas_show_without_javascript(site, new_page, name):
    page = new_page(java_script_enabled=False)
    page.goto(f"{site}book/{name}.html")
    for figure in page.locator("figure.live").all():
        assert figure.locator("img").evaluate("(image) => image.naturalWidth > 0 && image.alt.length > 0")
    expect(page.locator(".claim mjx-container").first).to_be_visible()


def test_a_claim_has_its_number_its_check_and_its_code(site, page):
    page.goto(f"{site}book/04-backpropagation.html")
    claim = page.locator("#equation-batch-gradients")
    expect(claim).to_have_attribute("data-check", "proved")
    number = claim.locator(".claim-number").inner_text()
    assert re.fullmatch(r"\(4\.\d+\)", number)
    expect(page.locator("p a[href='#equation-batch-gradients']").first).to_have_text(number)

    expect(claim.locator("pre")).to_be_hidden()
    claim.locator("summary").click()
    expect(claim.locator("pre")).to_contain_text("prove(")
    claim.get_by_role("link", name="Dense").click()
    expect(page.locator("[id='nnlib.Dense']")).to_be_in_viewport()


def test_the_reference_has_every_public_name(site):
    page = (SITE / "book/appendix/api.html").read_text(encoding="utf-8")
    names = [name for name in nnlib.__all__ if callable(getattr(nnlib, name))]
    assert [name for name in names if f'id="nnlib.{name}"' not in page] == []
