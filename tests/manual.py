"""Reads the examples out of the manual and the book's Markdown pages."""

import re
from pathlib import Path


def examples_in(page):
    """The Python blocks of a page, given by its path from the project's root."""
    text = (Path(__file__).parent.parent / page).read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert examples, page
    return examples
