"""Gives each page the smallest plotly.js that draws its figures, and starts to fetch it early."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecnotes.figures.assets import plotly_js
from lecnotes.figures.packing import is_exotic
from lecnotes.files import write
from lecnotes.site.browser_packages import browser_packages
from lecnotes.site.theme.speaking import home

_WHOLE = "_static/lecnotes/plotly.min.js"
PAYLOAD = re.compile(r'"payload": ?"(eJ[\w+/=]+)"')


def _add_whole(app: Sphinx) -> None:
    if app.builder.format == "html" and not home(app.config):
        write(Path(app.outdir) / _WHOLE, plotly_js().read_bytes())


def plotly_link(markup: str, root: str) -> str:
    """The player runs the script that this link names. Text and style are fetched before it.

    ``root`` is the way to the English site's root.
    """
    if not (payloads := PAYLOAD.findall(markup)):
        return ""
    lean = f"_static/lecnotes/vendor/{browser_packages().name}/plotly/lean.min.js"
    address = root + (_WHOLE if any(map(is_exotic, payloads)) else lean)
    return f'<link id="ln-plotly" rel="preload" as="script" fetchpriority="low" href="{address}">'


def _preload(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    link = plotly_link(context.get("body", ""), context["content_root"] + home(app.config))
    context["metatags"] = context.get("metatags", "") + link


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _add_whole)
    app.connect("html-page-context", _preload)
