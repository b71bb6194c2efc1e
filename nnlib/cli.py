"""The `nnlib` command: opens the book in JupyterLab, or builds and serves it for the web."""

from __future__ import annotations

import argparse
import contextlib
import functools
import importlib
import json
import os
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from nnlib import reader_copy

LOOPBACK = "127.0.0.1"
DEFAULT_FOLDER = "neural-networks-derived"


class _Handler(SimpleHTTPRequestHandler):
    # Windows can register wrong types for these, and a browser then refuses them.
    extensions_map = {  # noqa: RUF012
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def end_headers(self) -> None:
        # A browser may keep every file, but must ask whether a new build has replaced it.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    """Serves a folder to this computer alone. Port 0 takes any free one."""

    # A page asks for many files at once, and a refused connection waits a second to try again.
    request_queue_size = 64
    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__((LOOPBACK, port), functools.partial(_Handler, directory=str(folder)))
        self.url = f"http://{LOOPBACK}:{self.server_port}/"

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a reader left in the middle of a download
            super().handle_error(request, client_address)  # type: ignore[arg-type]


def site_of(book: Path) -> Path:
    return book / "_build" / "html"


def build(book: Path) -> None:
    from jupyter_book.sphinx import build_sphinx

    sys.path.insert(0, str(book))
    assets = importlib.import_module("web.assets")
    if problem := assets.node_problem():
        sys.exit(problem)
    failure = build_sphinx(
        book,
        site_of(book),
        noconfig=True,
        path_config=book / "_config.yml",
        confoverrides={"external_toc_path": (book / "_toc.yml").as_posix(), "latex_individualpages": False},
    )
    if failure:
        sys.exit(1)


def read(book: Path, port: int) -> None:
    try:
        server = Server(site_of(book), port)
    except (OSError, OverflowError) as error:
        other = port + 1 if 1023 < port < 65535 else 8000
        sys.exit(
            f"Cannot use port {port} ({error.args[-1]}): try `make book PORT={other}` or `--port {other}`."
        )
    with server, contextlib.suppress(KeyboardInterrupt):
        build(book)
        print(f"\nThe book is at {server.url} (Ctrl-C stops it)", flush=True)
        server.serve_forever()


def lab(book: Path, options: list[str]) -> None:
    from jupyterlab.labapp import main as launch

    launch(
        [
            f"--ServerApp.root_dir={book / 'book'}",
            f"--ServerApp.ip={LOOPBACK}",
            "--ServerApp.allow_root=True",
            "--LabApp.default_url=/lab/tree/index.md",
            f"--LabApp.app_settings_dir={Path(__file__).parent / 'lab_settings'}",
            *options,
        ]
    )


def _origin() -> str:
    """Where this package was installed from. Its bare name would fetch a stranger's from PyPI."""
    record = json.loads(distribution("nnlib").read_text("direct_url.json") or "{}")
    prefix = "git+" if "vcs_info" in record else ""
    revision = record.get("vcs_info", {}).get("requested_revision")
    return f"{prefix}{record.get('url', 'PATH-OR-GIT-URL')}{f'@{revision}' if revision else ''}"


def prepare(folder: Path | None) -> Path:
    """The book's folder, with a copy of the book in it unless it holds an original."""
    here = Path.cwd()
    book = (
        (folder or (here if (here / "_toc.yml").is_file() else here / DEFAULT_FOLDER)).expanduser().resolve()
    )
    if reader_copy.is_original(book):
        if not (book / "book" / "references.bib").is_file():
            sys.exit(f"There is another book in {book}: name a new folder.")
        return book
    try:
        kept = reader_copy.update(book)
    except OSError as error:
        sys.exit(f"Cannot copy the book to {book} ({error.strerror}): name another folder.")
    print(f"Your copy of the book is in {book}")
    for name in kept:
        print(f"Kept your {name}. For this edition's, rename yours and run this again.")
    return book


def main() -> None:
    parser = argparse.ArgumentParser(prog="nnlib", description="Neural Networks, Derived")
    commands = parser.add_subparsers(dest="command", required=True)
    purposes = {
        "lab": "open the chapters in JupyterLab, which receives any further --options",
        "read": "build the web book and serve it",
        "build": "build the web book into DIR/_build/html",
    }
    for name, purpose in purposes.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument(
            "folder",
            metavar="DIR",
            nargs="?",
            type=Path,
            help=f"your copy of the book (default: the one here, or else ./{DEFAULT_FOLDER})",
        )
        if name == "read":
            command.add_argument("--port", type=int, default=8000)
    arguments, options = parser.parse_known_args()
    if options and arguments.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(options)}")

    if not (find_spec("jupyter_book") and find_spec("jupyterlab")):
        sys.exit(f'The book\'s tools are not installed: run `pip install "nnlib[book] @ {_origin()}"`.')
    book = prepare(arguments.folder)
    if arguments.command == "lab":
        lab(book, options)
    elif arguments.command == "read":
        read(book, arguments.port)
    else:
        build(book)
