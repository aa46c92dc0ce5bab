"""The launch links, and the notebooks and wheel that they lead to."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from lecnotes import files
from lecnotes.addresses import Addresses, find_addresses
from lecnotes.edition import Edition
from lecnotes.notebooks import dumps
from lecnotes.reference.following import followed, followed_notebook
from lecnotes.reference.pages import filled
from lecnotes.site.hub import Hub, find_hub
from lecnotes.site.omitted import links
from lecnotes.site.reference import contents
from lecnotes.site.standalone import standalone
from lecnotes.site.wheel import WHEEL, write_wheel


def _find_addresses(app: Sphinx, config: Any) -> None:
    """Sphinx watches these values, and rewrites every page when one changes."""
    edition = Edition(Path(app.srcdir))
    try:
        found = find_addresses(edition.root)
        hub = find_hub(edition.config, found.repository)
        config.lecnotes_full_book = edition.full_book
    except ValueError as error:
        raise ConfigError(str(error)) from None
    config.lecnotes_repository, config.lecnotes_site = found.repository, found.site
    config.lecnotes_hub = asdict(hub) if hub else {}


def _add_links(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    launch = context["launch_links"] = []
    if app.config.lecnotes_hub:
        launch.append(("JupyterHub", Hub(**app.config.lecnotes_hub).link(page)))
    if app.config.lecnotes_repository:
        at = Addresses(app.config.lecnotes_repository)
        launch += [("Colab", at.colab(page)), ("Binder", at.binder(page))]


def _write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html" or not app.config.lecnotes_downloads:
        return
    root, site, book, to = Path(app.srcdir), Path(app.outdir), contents(app), links(app.env)
    packages = find_addresses(root).packages(WHEEL)
    for page in book.pages:
        name, download = page.page, site / "_sources" / page.file
        if page.suffix == ".ipynb":
            notebook = followed_notebook(name, page.notebook, book)
            files.write(download, dumps(standalone(notebook, name, to, packages, WHEEL)))
        elif page.suffix == ".md":
            text = filled(name, followed(name, page.prose, book), book.chapters)
            files.write(download, to.detached(text, name, keep_relative=True).encode())
    write_wheel(root, site)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_config_value("lecnotes_repository", "", "html")
    app.add_config_value("lecnotes_site", "", "html")
    app.add_config_value("lecnotes_full_book", "", "html")
    app.add_config_value("lecnotes_hub", {}, "html")
    app.add_config_value("lecnotes_downloads", True, "")
    app.connect("config-inited", _find_addresses)
    app.connect("html-page-context", _add_links)
    app.connect("build-finished", _write_downloads)
