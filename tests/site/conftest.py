import pytest
from filelock import FileLock

from tests.books import build
from tests.browser import ROOT, SITE, serving


@pytest.fixture(scope="session")
def site(testrun_uid):
    """The built book's address. It is served from a sub-path, as many hosts would."""
    # Once for all workers, since a second build would replace the files that the first is reading.
    built_for = SITE.parent / "tested"
    with FileLock(ROOT / ".site.lock"):
        if not built_for.exists() or built_for.read_text() != testrun_uid:
            result = build(ROOT)
            assert result.returncode == 0, result.stdout
            built_for.write_text(testrun_uid)
    with serving(SITE.parent) as url:
        yield f"{url}{SITE.name}/"


@pytest.fixture
def new_page(browser):
    """Opens pages that fail the test if a script throws."""
    contexts, thrown = [], []

    def open_page(**options):
        # Each click would otherwise wait for a smooth scroll to end.
        usual = {"viewport": {"width": 1280, "height": 900}, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**usual | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: thrown.append(error))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not thrown


@pytest.fixture
def page(new_page):
    return new_page()
