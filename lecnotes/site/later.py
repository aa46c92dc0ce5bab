"""Moves a heavy page's later payloads to a script, which the player's later.js fetches."""

import hashlib
import json
import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes.files import write
from lecnotes.site.plotly_choice import PAYLOAD

FOLDER = "_static/lecnotes/later"
ROOM = 100_000  # characters of payload that a page keeps, unless its first figure alone has more


def _move(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    moved: list[str] = []
    kept = 0

    def place(found: re.Match[str]) -> str:
        nonlocal kept
        if not kept or kept + len(found[1]) <= ROOM:
            kept += len(found[1])
            return found[0]
        moved.append(found[1])
        return f'"payload": {len(moved) - 1}'

    body, name = PAYLOAD.sub(place, context.get("body", "")), f"{FOLDER}/{page}.js"
    if not moved:
        Path(app.outdir, name).unlink(missing_ok=True)
        return
    script = f"globalThis.lecnotesLater = {json.dumps(moved)};\n".encode()
    write(Path(app.outdir, name), script)
    address = f"{quote(context['pathto'](name, True))}?v={hashlib.sha256(script).hexdigest()[:8]}"
    context["body"] = body
    context["metatags"] += f'<meta name="ln-later" content="{escape(address)}">'


def _drop_removed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    for page in removed:
        Path(app.outdir, FOLDER, f"{page}.js").unlink(missing_ok=True)
    return []


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("html-page-context", _move, priority=600)  # after plotly_choice has read them all
    app.connect("env-get-outdated", _drop_removed)
