name: Weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  # For the environments that are not made by make.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  slow:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [seeds, mutations, twice, settings, release, installs, hub, homework]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the releases' notebooks come from the history
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: make ${{ matrix.target }}

  colab:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Run every chapter by Colab's path, on Colab's versions
        run: |
          pip install -r tests/slow/colab.txt nbclient pytest-xdist .
          pytest -n auto -m slow tests/slow/test_colab.py
