PYTHON ?= python3
PORT ?= 8000
NUMPY ?= numpy==2.0.0
BIN := .venv/bin
READY := .venv/.installed
PYTORCH := .venv/.pytorch

.PHONY: book html lab test lint compare library bench

book: $(READY)
	@$(BIN)/nnlib read --port $(PORT)

html: $(READY)
	@$(BIN)/nnlib build

lab: $(READY)
	@$(BIN)/nnlib lab

# In the order of the folders, the long modules start early, and the short notebooks keep both workers busy to the end.
test: html
	$(BIN)/pytest --numprocesses 2 --dist loadscope --no-loadscope-reorder --durations 15

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@$(BIN)/python -c "import web.assets; web.assets.install_packages()"
	npm --prefix web run --silent lint

compare: $(PYTORCH)
	$(BIN)/pytest tests/compare tests/core/test_augment.py

# nnlib's core alone, with any Python and NumPy, in an environment of its own.
library:
	$(PYTHON) -m venv --clear .venv-library
	.venv-library/bin/python -m pip install --quiet "$(NUMPY)" --editable ".[library-tests]"
	.venv-library/bin/pytest --override-ini addopts=--import-mode=importlib tests/core

bench: html $(PYTORCH)
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.operations
	$(BIN)/python -m benchmarks.page
	$(BIN)/python -m benchmarks.playground
	$(BIN)/python -m benchmarks.notebook
	$(BIN)/python -m benchmarks.memory web
	$(BIN)/python -m benchmarks.memory lab

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
	  { echo "The book needs Python 3.11 or newer: install it, or name yours, as in 'make book PYTHON=python3.12'." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.txt
	@touch $@

$(PYTORCH): $(READY)
	$(BIN)/python -m pip install --editable ".[compare]"
	@touch $@
