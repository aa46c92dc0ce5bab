"""Builds one chapter alone."""

import json
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from lecnotes import files


def preview(chapter: Path, out: Path) -> Path:
    """Run and build ``chapter`` under ``out``, and return its page. Links to others stay dead."""
    if chapter.suffix != ".ipynb" or not chapter.is_file():
        raise ValueError(f"There is no notebook at {chapter}.")
    configs = [folder / "_config.yml" for folder in chapter.resolve().parents]
    config = next(filter(Path.exists, configs), None)
    if config is None:
        raise ValueError(f"{chapter} is in no book: no folder above it has a _config.yml.")
    home = out.resolve() / chapter.stem
    toc, site = home / "_toc.yml", home / "_build" / "html"
    files.write(
        toc, json.dumps({"format": "jb-book", "root": chapter.name}, ensure_ascii=False).encode()
    )
    overrides = {
        "external_toc_path": toc.as_posix(),
        "external_toc_exclude_missing": True,
        "lecnotes_downloads": False,
        "lecnotes_languages": "",
        "suppress_warnings": ["myst.xref_missing"],
        "latex_individualpages": False,  # Jupyter Book requires this key
    }
    options = {"noconfig": True, "quiet": True, "warningiserror": True, "keep_going": True}
    source = chapter.parent.resolve()
    failure = build_sphinx(source, site, path_config=config, confoverrides=overrides, **options)
    if isinstance(failure, KeyboardInterrupt):
        raise failure
    if failure:
        raise ValueError(f"{chapter} did not build.")
    return site / f"{chapter.stem}.html"
