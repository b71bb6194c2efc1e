"""Finds or installs Chromium, and serves it the built site or JupyterLab. The benchmarks use this too."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from filelock import FileLock
from playwright.sync_api import Browser, BrowserContext, Locator, Page, expect, sync_playwright

from nnlib.cli import Server, site_of

ROOT = Path(__file__).parent.parent
SITE = site_of(ROOT)
expect.set_options(timeout=30_000)


def live_pages() -> list[str]:
    """The names of the book's pages that have a live figure."""
    sources = [*(ROOT / "book").glob("*.md"), *sorted((ROOT / "book").glob("*.ipynb"))]
    return [source.stem for source in sources if "@live(" in source.read_text(encoding="utf-8")]


def _installed() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def _executable() -> str | None:
    """A browser's path, or None for Playwright's own."""
    with FileLock(ROOT / ".chromium.lock"):  # test processes start side by side
        if _installed():
            return _installed()
        if Path("/etc/debian_version").exists() and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(["apt-get", "install", "-y", "-qq", "chromium", "fonts-dejavu-core"], check=True)
            return _installed()
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        return None


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=_executable())


@contextmanager
def chromium_with_a_disk() -> Iterator[BrowserContext]:
    """A browser with a profile, as a reader has. The usual one keeps no large file in its cache."""
    with TemporaryDirectory() as profile, sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(profile, executable_path=_executable())
        yield context
        context.close()


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with Server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.url
        server.shutdown()


@contextmanager
def jupyter_lab(extra: Mapping[str, nbformat.NotebookNode] = {}) -> Iterator[Callable[[Browser, str], Page]]:
    """Start `nnlib lab` on a copy of the book. Yields a function that opens a notebook and runs it."""
    with TemporaryDirectory() as folder:
        copy, token = Path(folder), secrets.token_hex()
        shutil.copytree(ROOT / "book", copy / "book")
        shutil.copy(ROOT / "_toc.yml", copy)
        for name, notebook in extra.items():
            nbformat.write(notebook, copy / "book" / name)
        private = {f"JUPYTER_{kind}_DIR": str(copy / kind) for kind in ("CONFIG", "RUNTIME")}
        command = [
            Path(sys.executable).parent / "nnlib",
            "lab",
            copy,
            "--no-browser",
            "--expose-app-in-browser",
        ]
        environment = {**os.environ, **private, "JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)}
        with (
            (copy / "log").open("w") as log,
            subprocess.Popen(command, env=environment, stderr=log) as server,
        ):
            try:
                while not (address := re.search(r"http://127\.0\.0\.1:\d+/", (copy / "log").read_text())):
                    if server.poll() is not None:
                        raise RuntimeError((copy / "log").read_text())
                    time.sleep(0.1)
                yield lambda browser, name: _run_all(
                    browser, f"{address[0]}lab/tree/{name}?reset&token={token}"
                )
            finally:
                server.terminate()


def notebook_of(sources: list[str]) -> nbformat.NotebookNode:
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)), metadata=kernel)


def _run_all(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    return page


def lab_cell(page: Page, text: str) -> None:
    """Scroll a notebook to the cell that holds some text. JupyterLab draws only the cells near the screen."""
    page.evaluate(
        """async (text) => {
          const notebook = jupyterapp.shell.currentWidget.content;
          const index = notebook.widgets.findIndex((cell) => cell.model.sharedModel.source.includes(text));
          notebook.activeCellIndex = index;
          await notebook.scrollToItem(index, "center");
        }""",
        text,
    )


def lab_figure(page: Page, name: str) -> Locator:
    lab_cell(page, f"def {name}(")
    figure = page.locator(f".live-{name}")
    figure.locator("img").wait_for()
    return figure
