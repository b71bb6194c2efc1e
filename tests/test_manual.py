"""The examples in the authors' manual run."""

import pytest

from tests.chapters import run
from tests.manual import examples_in


@pytest.mark.parametrize("page", ["exercises", "figures"])
def test_the_examples_run(page):
    namespace = run(page, examples_in(f"docs/{page}.md"))
    assert page != "figures" or len(namespace["descent"]()) == 2
