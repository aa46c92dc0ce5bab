"""To be written."""

from sphinx.application import Sphinx


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
