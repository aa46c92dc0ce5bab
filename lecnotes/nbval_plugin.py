"""A pytest plugin by which nbval runs the code of each folded solution in its place."""

import sys
from collections.abc import Generator
from functools import cache
from typing import Any

import pytest

from lecnotes.solutions import unfolded


@cache
def _unfolding_collector() -> Any:
    from nbformat import from_dict
    from nbval.plugin import IPyNbFile

    class Chapter(IPyNbFile):
        """nbval sets ``nb`` to the notebook, and then makes a test of each code cell in it."""

        @property
        def nb(self) -> Any:
            return self._unfolded

        @nb.setter
        def nb(self, notebook: Any) -> None:
            self._unfolded = from_dict(unfolded(notebook))

    return Chapter


@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(parent: Any) -> Generator[None, Any, None]:
    """Put our collector wherever nbval has put its own."""
    collectors = (yield).get_result()
    nbval = sys.modules.get("nbval.plugin")
    for index, collector in enumerate(collectors):
        if nbval and type(collector) is nbval.IPyNbFile:
            collectors[index] = _unfolding_collector().from_parent(parent, path=collector.path)
