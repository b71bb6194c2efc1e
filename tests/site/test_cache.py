"""What a reader's browser keeps from one chapter to the next."""

from http.server import SimpleHTTPRequestHandler

from tests.browser import chromium_with_a_disk
from tests.site.driving import ready_figure


def test_a_second_chapter_downloads_nothing_of_python_again(site, monkeypatch):
    sent = []
    send = SimpleHTTPRequestHandler.copyfile
    monkeypatch.setattr(
        SimpleHTTPRequestHandler,
        "copyfile",
        lambda self, *files: (sent.append(self.path), send(self, *files)),
    )
    downloads = []
    with chromium_with_a_disk() as browser:
        page = browser.new_page()
        for name, figure in ("05-gradient-descent", "descent"), ("09-initialization", "first_weights"):
            response = page.goto(f"{site}book/{name}.html")
            ready_figure(page, figure)
            downloads.append([path for path in sent if "/python-" in path or "/nnlib-" in path])
            sent.clear()
    assert any(path.endswith(".wasm") for path in downloads[0])
    assert downloads[1] == []
    assert response.headers["cache-control"] == "no-cache"
