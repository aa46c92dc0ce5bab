"""The launch links, and the notebooks and wheel that they lead to."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecnotes import files
from lecnotes.addresses import Addresses, find_addresses
from lecnotes.notebooks import dumps, read
from lecnotes.site.execution import notebooks
from lecnotes.site.standalone import standalone
from lecnotes.site.wheel import WHEEL, write_wheel


def _find_addresses(app: Sphinx, config: Any) -> None:
    """Sphinx watches these values, and rewrites every page when one changes."""
    found = find_addresses(Path(app.srcdir))
    config.lecnotes_repository, config.lecnotes_site = found.repository, found.site


def _add_links(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if app.config.lecnotes_repository:
        at = Addresses(app.config.lecnotes_repository)
        context["launch_links"] = [("Colab", at.colab(page)), ("Binder", at.binder(page))]


def _write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html" or not app.config.lecnotes_downloads:
        return
    root, site = Path(app.srcdir), Path(app.outdir)
    addresses = find_addresses(root)
    for page, path in notebooks(app.env).items():
        copy = standalone(read(path), page, addresses.site, addresses.packages(WHEEL), WHEEL)
        files.write(site / "_sources" / f"{page}.ipynb", dumps(copy))
    write_wheel(root, site)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_config_value("lecnotes_repository", "", "html")
    app.add_config_value("lecnotes_site", "", "html")
    app.add_config_value("lecnotes_downloads", True, "")
    app.connect("config-inited", _find_addresses)
    app.connect("html-page-context", _add_links)
    app.connect("build-finished", _write_downloads)
