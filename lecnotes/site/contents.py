"""Keeps the written pages in step with the book's contents, which every sidebar shows."""

import json
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes import files


def _drop_removed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    for page in removed:
        for name in (f"{page}.html", f"_sources/{page}.ipynb", f"_sources/{page}.md"):
            Path(app.outdir, name).unlink(missing_ok=True)
    return []


def _behind(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """The pages that were written before the contents changed, or before they were last read."""
    if app.builder.name != "html":
        return []
    titles = {page: title.astext() for page, title in env.titles.items()}
    contents = json.dumps([env.config.external_site_map.as_json(), titles], sort_keys=True).encode()
    record = Path(app.doctreedir, "contents.json")
    if not record.exists() or record.read_bytes() != contents:
        files.write(record, contents)

    def is_behind(page: str) -> bool:
        written = Path(app.outdir, f"{page}.html")
        inputs = (record, Path(app.doctreedir, f"{page}.doctree"))
        newest = max(path.stat().st_mtime_ns for path in inputs)
        return written.exists() and written.stat().st_mtime_ns < newest

    return list(filter(is_behind, env.all_docs))


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("env-get-outdated", _drop_removed, priority=600)
    app.connect("env-updated", _behind)
