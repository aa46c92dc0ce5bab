"""The site's one style sheet, its fonts, and the choice of what each page loads."""

import json
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecnotes import files
from lecnotes.figures.assets import player_script, player_style
from lecnotes.site.browser_packages import browser_packages
from lecnotes.site.theme.speaking import home, vendor_folder

THEME = Path(__file__).parent

_FACE = re.compile(r"(source-serif-4|source-code-pro)-(.+)-(\d+)-(\w+)")
_FIRST_FACE = "source-serif-4/source-serif-4-latin-400-normal.woff2"
_REPLACED = re.compile(
    r"thebe|copybutton|clipboard\.min|book-theme|mystnb\.|pygments\.css|doctools|sphinx_highlight"
    r"|_static/translations\.js",
    re.IGNORECASE,
)
# Files that are loaded only where the page's body shows a need for them.
_NEEDED_BY = {
    r"lecnotes/player\.js": r'class="ln-figure',
    r"sphinx-design|design-tabs": r'class="[^"]*\bsd-',
    r"togglebutton|toggleHint|toggleOpen|documentation_options": r'class="[^"]*(toggle|dropdown)\b',
}


def _font_faces(vendor: str) -> str:
    """A browser fetches a face only if the page has a character in its range."""
    packages, rules = browser_packages(), []
    for path in sorted(packages.glob("fonts/*/*.woff2")):
        family, subset, weight, style = _FACE.findall(path.stem)[0]
        ranges = json.loads(path.with_name("unicode.json").read_bytes())
        rules.append(
            f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {style}; '
            f'font-display: swap; src: url("{vendor}/{packages.name}/fonts/{family}/{path.name}"); '
            f"unicode-range: {ranges[subset]}; }}\n"
        )
    return "".join(rules)


def _write(app: Sphinx) -> None:
    if app.builder.format == "html":
        own, parts = (sorted(folder.glob("styles/*.css")) for folder in (THEME, THEME.parent))
        first, last = (b"".join(map(Path.read_bytes, paths)) for paths in (own, parts))
        joined = first + player_style().encode() + last
        static = Path(app.outdir, "_static", "lecnotes")
        files.write(static / "site.css", _font_faces(vendor_folder(app.config)).encode() + joined)
        files.write(static / "player.js", player_script().encode())
        app.add_js_file("lecnotes/player.js", loading_method="defer", priority=499)
        app.add_css_file("lecnotes/site.css", priority=700)  # before a teacher's own


def _choose(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    body = context.get("body", "")
    unused = [name for name, sign in _NEEDED_BY.items() if not re.search(sign, body)]

    def is_used(asset: Any) -> bool:
        text = str(asset.filename or asset.attributes.get("body"))
        return not _REPLACED.search(text) and not any(re.search(name, text) for name in unused)

    for group in ("script_files", "css_files"):
        context[group][:] = filter(is_used, context[group])
    first_font = f"_static/lecnotes/vendor/{browser_packages().name}/fonts/{_FIRST_FACE}"
    context["first_fonts"] = [home(app.config) + first_font, *context.get("first_fonts", [])]
    context["first_script"] = (THEME.parent / "scripts" / "first.js").read_text(encoding="utf-8")


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _write, priority=900)  # after the packages are fetched
    app.connect("html-page-context", _choose, priority=990)
