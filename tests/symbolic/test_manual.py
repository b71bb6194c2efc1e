"""The author's manual runs, and covers every public name."""

import re
import runpy

from nnlib import symbolic
from tests.manual import examples_in


def test_the_examples_run_and_their_alterations_are_rejected(tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples_in("docs/claims.md")), encoding="utf-8")
    with symbolic.collect_claims() as claims:
        runpy.run_path(str(script))
    assert {claim.status for claim in claims} == {
        "definition",
        "proved",
        "proved-at-sizes",
        "numeric",
        "argued",
    }
    assert symbolic.assert_alterations_rejected(claims) > len(claims)


def test_every_public_name_has_an_example():
    examples = "\n".join(examples_in("docs/claims.md") + examples_in("docs/kkt.md"))
    assert [name for name in symbolic.__all__ if not re.search(rf"\b{name}\b", examples)] == []
