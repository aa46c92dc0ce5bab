PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/installed
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
NBVAL := --nbval --nbval-current-env book
SEEDS ?= 1 2 3 4 5

.PHONY: book test check lint browser preview lab seeds mutations twice installs release benchmarks clean

book: $(READY)
	$(BIN)/jupyter-book build . --warningiserror --keep-going

test: browser lint book
	$(PYTEST) $(NBVAL) tests lecnotes

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(PYTEST) tests lecnotes --ignore tests/browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

browser: $(READY)
	$(BIN)/python -m benchmarks._browser

preview: $(READY)
	$(BIN)/lecnotes preview book/$(CHAPTER).ipynb

lab: $(READY)
	$(BIN)/jupyter lab book/index.ipynb

seeds: $(READY)
	for seed in $(SEEDS); do LECNOTES_SEED=$$seed $(PYTEST) $(NBVAL) || exit 1; done

mutations twice installs: $(READY)
	$(PYTEST) --dist load -m slow tests/slow/test_$@.py

release: $(READY)
	$(PYTEST) --dist load -m "slow or not slow" tests/slow/test_release.py tests/test_release_names.py

benchmarks: book
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build

$(READY): requirements.txt benchmarks/requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -r benchmarks/requirements.txt
	touch $@
