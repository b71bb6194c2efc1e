"""Still displays that read the same in a notebook and on the web: real source code, and tables."""

from __future__ import annotations

import inspect
import re
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# A hyphen that stands for a minus sign, before a number or in its exponent.
_MINUS = re.compile(r"(?:(?<!\w)|(?<=\de))-(?=\d|inf)")


class Markdown(str):
    """Text that a notebook shows as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)


def show_source(*objects: Any) -> Markdown:
    """The source of functions or classes, less docstrings, from the package so that it cannot drift."""
    import ast

    listings = []
    for item in objects:
        source = textwrap.dedent(inspect.getsource(item))
        docstrings = [
            range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node)
        ]
        lines = enumerate(source.splitlines(), 1)
        listings.append("\n".join(line for at, line in lines if not any(at in span for span in docstrings)))
    return Markdown("```python\n" + "\n\n\n".join(listings) + "\n```")


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markdown:
    """A table of computed values. A float is shown to three significant digits."""

    def line(cells: Iterable[object]) -> str:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "| " + " | ".join(_MINUS.sub("−", text).replace("|", r"\|") for text in texts) + " |"

    return Markdown("\n".join([line(header), line([":--", *["--:"] * (len(header) - 1)]), *map(line, rows)]))
