"""The language of the frame around a page: its title, its scripts' words, and the switch."""

import hashlib
import html
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.config import Config

from lecnotes import files
from lecnotes.output import script_json
from lecnotes.reference.words import Words
from lecnotes.site.translation import words

WORDS_SCRIPT = "_static/lecnotes/words.js"
_TOOLTIP = re.compile(r'(<a class="headerlink"[^>]*title=")[^"]*')


def folder(language: str) -> str:
    """The way from the English site's root to that of a language."""
    return "" if language == "en" else f"{language}/"


def home(config: Config) -> str:
    """The way from this site's root to the English one, which holds the heavy files for all."""
    return "../" * folder(config.lecnotes_language).count("/")


def vendor_folder(config: Config) -> str:
    """The way from this site's scripts and styles to the heavy files."""
    return f"../../{home(config)}_static/lecnotes/vendor" if home(config) else "vendor"


def html_language(config: Config) -> str:
    """A book that is not a translation may be written in any language."""
    spoken = words(config)
    return config.language.replace("_", "-") if spoken.is_english else spoken.tag


def _translate(app: Sphinx, config: Config) -> None:
    """Sphinx watches the two values that are set here, and makes the pages afresh on a change."""
    others = map(Words, ["en", *config.lecnotes_translations])
    config.lecnotes_switch = [(other.language, other.tag, other.name) for other in others]
    spoken = words(config)
    if spoken.is_english:
        return
    own = json.dumps([spoken.of(name).messages for name in ("site", "api")])
    config.lecnotes_words = hashlib.sha256(own.encode()).hexdigest()
    for name in ("html_title", "project", "author"):
        config[name] = spoken.say(config[name])
    for page in config.external_site_map.values():
        for part in page.subtrees:
            part.caption = part.caption and spoken.say(part.caption)


def _add_script(app: Sphinx) -> None:
    spoken = words(app.config)
    if app.builder.format == "html" and not spoken.is_english:
        script = f"globalThis.lecnotesWords = {script_json(spoken.of('scripts').messages)};\n"
        files.write(Path(app.outdir, WORDS_SCRIPT), script.encode())


def _add_context(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    config, own = app.config, app.config.lecnotes_language
    root = context["content_root"] + home(config)
    site = config.lecnotes_site.removesuffix(folder(own))
    context["language"], context["home"] = html_language(config), root
    context["words_script"] = "" if own == "en" else WORDS_SCRIPT
    if own != "en" and "body" in context:  # Sphinx lacks these words in some languages
        tooltip = html.escape(words(config).say("Link to this place"))
        context["body"] = _TOOLTIP.sub(lambda link: link[1] + tooltip, context["body"])
    context["languages"] = [
        {
            "tag": tag,
            "name": name,
            "is_other": language != own,
            "root": root + folder(language),
            "address": f"{site or root}{folder(language)}{quote(page)}.html",
        }
        for language, tag, name in config.lecnotes_switch
        if config.lecnotes_translations
    ]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_config_value("lecnotes_switch", [], "html")
    app.add_config_value("lecnotes_words", "", "env")
    app.connect("config-inited", _translate, priority=950)  # once the contents have been read
    app.connect("builder-inited", _add_script)
    app.connect("html-page-context", _add_context)
