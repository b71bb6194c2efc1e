"""Rewrites a notebook's cells for the web.

Each cell stays one cell, so that a warning from any later stage still names the right one.
"""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config

from web import assets, claims, exercises, figures, running
from web.errors import in_cell
from web.markup import directive
from web.rehearsal import is_setup

_EQUATION_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()#\s]*)#equation-([^()\s]+)\)")
_CITATION_LINK = re.compile(r"\[[^\[\]]*\]\([./]*references\.bib#([^()\s]+)\)")


def _web_links(text: str) -> str:
    """Plain Markdown links, which read well in Jupyter, become numbered references and citations."""
    text = _EQUATION_LINK.sub(lambda link: f"{link[1]}\N{NO-BREAK SPACE}{{eq}}`{link[3]}`", text)
    return _CITATION_LINK.sub(r"{cite:t}`\1`", text)


def _rewrite(cell: NotebookNode) -> NotebookNode | str:
    if "remove-cell" in cell.metadata.get("tags", []):
        return ""
    if cell.cell_type != "code":
        return _web_links(cell.source)
    shown = [output.get("data", {}).get(claims.MIME_TYPE) for output in cell.outputs]
    if any(shown):
        if not all(shown):
            raise ValueError("a cell that shows a claim may show nothing else")
        return "\n\n".join(directive("claim", {**claim, "source": cell.source}) for claim in shown)
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        # JupyterLab shows a folded cell's first line, and so do we.
        title = cell.source.partition("\n")[0].lstrip("# ")
        cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
        cell.metadata.mystnb = {"code_prompt_show": title, "code_prompt_hide": title}
    return cell


def _prepare(app: Sphinx, docname: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(docname))
    notebook = running.read(source[0], path)
    openings = running.run(app, notebook, path)
    has_code = any(cell.cell_type == "code" for cell in notebook.cells)
    for file in [*assets.WEB.glob("*.py"), *(assets.library_files() if has_code else [])]:
        app.env.note_dependency(str(file))
    cells = dict(enumerate(notebook.cells, 1))
    in_exercises, before = exercises.lay_out(cells, path)
    replaced = figures.lay_out(cells, openings, path) | {
        n: _web_links(text) for n, text in in_exercises.items()
    }
    setup = [cell.source for cell in cells.values() if is_setup(cell)]
    # One more cell ends the page.
    replaced[len(cells) + 1] = directive("live-setup", setup) if openings else ""
    notebook.cells = []
    for number in range(1, len(cells) + 2):
        try:
            new = replaced[number] if number in replaced else _rewrite(cells[number])
        except ValueError as error:
            raise in_cell(path, number, str(error)) from None
        if isinstance(new, str):
            new = nbformat.v4.new_markdown_cell(f"{before[number]}\n\n{new}" if number in before else new)
        notebook.cells.append(new)
    source[0] = json.dumps(notebook)


def _read_markdown_as_notebooks(_: Sphinx, config: Config) -> None:
    config.nb_custom_formats = {".md": ["myst_nb.core.read.standard_nb_read", {}]}


def register(app: Sphinx) -> None:
    app.connect("config-inited", _read_markdown_as_notebooks, priority=100)
    app.connect("source-read", _prepare)
