"""The Sphinx extension. Whatever depends on Jupyter Book 1 or its theme stays in this package."""

from typing import Any

from sphinx.application import Sphinx

from lecnotes.site import (
    autodoc,
    contents,
    execution,
    page_python,
    pages,
    practice,
    predictions,
    publishing,
    reference,
)
from lecnotes.sources import code_hash


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's parts."""
    for part in (
        autodoc,
        contents,
        execution,
        pages,
        publishing,
        reference,
        page_python,
        practice,
        predictions,
    ):
        part.connect(app)
    # Sphinx reads every page again when this changes.
    version = int(code_hash("*.py", "site/*.py", "reference/*.py"), 16)
    return {"env_version": version, "parallel_read_safe": True, "parallel_write_safe": True}
