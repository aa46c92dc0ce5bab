"""The launch buttons, and the notebooks and wheel that they lead to."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecnotes import files
from lecnotes.notebooks import dumps, read
from lecnotes.site.addresses import Addresses, find_addresses
from lecnotes.site.execution import notebooks
from lecnotes.site.standalone import standalone
from lecnotes.site.wheel import WHEEL, write_wheel


def _find_repository(app: Sphinx, config: Any) -> None:
    """Sphinx watches this value, and rewrites every page when it changes."""
    config.lecnotes_repository = find_addresses(Path(app.srcdir)).repository


def _add_buttons(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if not app.config.lecnotes_repository or context.get("page_source_suffix") != ".ipynb":
        return
    addresses = Addresses(app.config.lecnotes_repository)
    links = [
        ("Colab", addresses.colab(page), "fas fa-cloud"),
        ("Binder", addresses.binder(page), "fas fa-flask"),
    ]
    buttons = [
        {"type": "link", "text": name, "tooltip": f"Run in {name}", "url": url, "icon": icon}
        for name, url, icon in links
    ]
    group = {"type": "group", "tooltip": "Run this notebook", "icon": "fas fa-rocket"}
    context["header_buttons"].insert(0, group | {"buttons": buttons, "label": "launch-buttons"})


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
    app.add_config_value("lecnotes_downloads", True, "")
    app.connect("config-inited", _find_repository)
    app.connect("html-page-context", _add_buttons, priority=502)
    app.connect("build-finished", _write_downloads)
