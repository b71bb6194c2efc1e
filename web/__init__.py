"""The Sphinx extension that turns the chapters into the web book. docs/web.md describes its parts."""

import gc
from typing import Any

from sphinx.application import Sphinx

from web import assets, claims, errors, exercises, figures, formulas, glossary, pages, running, typesetting


def setup(app: Sphinx) -> dict[str, Any]:
    # The collector would otherwise spend a seventh of a rebuild walking the pages' nodes.
    gc.set_threshold(100_000)
    for part in (errors, assets, running, pages, claims, figures, exercises, formulas, glossary, typesetting):
        part.register(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
