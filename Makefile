PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Other languages to build, such as zh, or all.
LANGUAGES ?= $(LECNOTES_LANGUAGES)
BUILD = LECNOTES_LANGUAGES="$(LANGUAGES)" $(BIN)/jupyter-book build . --warningiserror --keep-going
# Without cached bytecode, each worker takes seconds to rewrite the tests' assertions.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --maxprocesses 4
# Files are dealt out in their order, so the slow ones in tests/browser come first.
PYTEST += --dist loadfile --no-loadscope-reorder
FORKING := $(PYTEST) -p tests.slow.forking
SCRIPTS := $(wildcard lecnotes/figures/player/*.js lecnotes/site/scripts/*.js)
SEEDS ?= 1 2 3 4 5

.PHONY: setup book pdf test check unit lint browser browsers preview lab seeds mutations twice settings colab installs hub homework release benchmarks clean

pdf test benchmarks: LANGUAGES = all

book: setup
	$(BUILD)

# The second build links the PDF from each page.
pdf: browser book
	$(BIN)/lecnotes pdf $(OPTIONS)
	$(BUILD)

# The build runs every cell of every chapter, and fails on a false claim.
test: browser lint book
	$(PYTEST) tests lecnotes

check: setup
	$(MAKE) --no-print-directory --assume-old setup --jobs 2 lint unit

unit: setup
	$(PYTEST) --unit tests lecnotes --ignore tests/browser --ignore tests/slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python tests/lint_notebooks.py
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/deno lint $(SCRIPTS)
	$(BIN)/deno fmt --check $(SCRIPTS)
	$(BIN)/deno check $(SCRIPTS)

browser: setup
	$(BIN)/python -m benchmarks._browser

preview: setup
	$(BIN)/lecnotes preview book/$(CHAPTER).ipynb

lab: setup
	$(BIN)/jupyter lab book/index.ipynb

seeds: setup
	for seed in $(SEEDS); do LECNOTES_SEED=$$seed $(FORKING) --nbval --nbval-current-env book || exit 1; done

mutations twice settings: setup
	$(FORKING) --dist load -m slow tests/slow/test_$@.py

colab installs hub: setup
	$(PYTEST) --dist load -m slow tests/slow/test_$@.py

homework: setup
	$(PYTEST) -m slow tests/homework tests/exercises

release: setup
	$(FORKING) --dist load -m "slow or not slow" tests/slow/test_release.py tests/test_release_names.py

browsers: book
	xvfb-run -a $(BIN)/pytest -m slow tests/slow/test_browsers.py

benchmarks: book
	$(BIN)/pip install --quiet --no-deps -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build

# A Python that was asked for replaces a venv of another. The default one does not.
setup:
	@$(PYTHON) tools/set_up.py $(VENV) $(if $(filter file,$(origin PYTHON)),,--this-python)
