"""The Sphinx extension. Whatever depends on Jupyter Book 1 or its theme stays in this package."""

from typing import Any

from sphinx.application import Sphinx

from lecnotes.site import autodoc, execution, pages, publishing, reference


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's parts."""
    for part in (autodoc, execution, pages, publishing, reference):
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
