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
from lecnotes.reference.pages import filled
from lecnotes.reference.words import Words
from lecnotes.site.hub import Hub, find_hub
from lecnotes.site.omitted import links
from lecnotes.site.reference import contents, fitted
from lecnotes.site.standalone import standalone
from lecnotes.site.theme.speaking import folder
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
    config.lecnotes_repository = found.repository
    config.lecnotes_site = found.site and found.site + folder(config.lecnotes_language)
    config.lecnotes_hub = asdict(hub) if hub else {}


def _add_links(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    launch = context["launch_links"] = []
    if app.config.lecnotes_hub:
        launch.append(("JupyterHub", Hub(**app.config.lecnotes_hub).link(page)))
    if app.config.lecnotes_repository:
        at = Addresses(app.config.lecnotes_repository)
        colab = at.colab(page, folder(app.config.lecnotes_language))
        launch += [("Colab", colab), ("Binder", at.binder(page))]


def _write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html" or not app.config.lecnotes_downloads:
        return
    root, site, book, to = Path(app.srcdir), Path(app.outdir), contents(app), links(app.env)
    packages, spoken = find_addresses(root).packages(WHEEL), Words(app.config.lecnotes_language)
    for page in book.pages:
        name, download = page.page, site / "_sources" / page.file
        if page.suffix == ".ipynb":
            notebook = standalone(page.notebook, name, to, packages, WHEEL, spoken.language, book)
            files.write(download, dumps(notebook))
        elif page.suffix == ".md":
            text = filled(name, fitted(app, name, page.prose, spoken), book.chapters, words=spoken)
            files.write(download, to.detached(text, name, keep_relative=True).encode())
    if spoken.is_english:  # one wheel serves every language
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
