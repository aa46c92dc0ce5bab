"""The Sphinx extension. Whatever depends on Jupyter Book 1 stays in this package."""

from typing import Any

from sphinx.application import Sphinx

from lecnotes.site import (
    autodoc,
    cells,
    contents,
    embedding,
    english_sources,
    execution,
    languages,
    later,
    links,
    maths,
    maths_fonts,
    maths_style,
    numbering,
    omitted,
    page_python,
    plotly_choice,
    practice,
    predictions,
    previews,
    printing,
    publishing,
    reference,
    search,
    settings,
    slides,
    terms,
    theme,
    translation,
    wrapping,
)
from lecnotes.sources import code_hash


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's parts."""
    for part in (
        settings,
        languages,
        translation,
        theme,
        autodoc,
        cells,
        contents,
        english_sources,
        execution,
        later,
        maths,
        maths_fonts,
        maths_style,
        publishing,
        reference,
        page_python,
        plotly_choice,
        embedding,
        practice,
        predictions,
        search,
        numbering,
        links,
        terms,
        previews,
        wrapping,
        omitted,
        slides,
        printing,
    ):
        part.connect(app)
    # Sphinx reads every page again when this changes.
    version = int(code_hash("*.py", "site/**/*.py", "reference/*.py", "language/*.py"), 16)
    return {"env_version": version, "parallel_read_safe": True, "parallel_write_safe": True}
