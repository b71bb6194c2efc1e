import re
import subprocess
import sys
from pathlib import Path

import pytest

import nnlib as nn
from tests.manual import examples_in

ROOT = Path(__file__).parents[2]


def test_importing_nnlib_adds_nothing_but_the_standard_library_to_numpy():
    script = "import sys, numpy; before = set(sys.modules); import nnlib; print(*set(sys.modules) - before)"
    added = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True, timeout=60).split()
    assert {name.split(".")[0] for name in added} - sys.stdlib_module_names == {"nnlib"}


@pytest.mark.parametrize("module", [nn, nn.init, nn.schedules, nn.augment, nn.datasets, nn.landscapes])
def test_everything_exported_is_documented(module):
    manual = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    for name in module.__all__:
        assert getattr(module, name).__doc__, name
        assert re.search(rf"[`.]{name}\b", manual), name


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples_in("docs/library.md")), {})
