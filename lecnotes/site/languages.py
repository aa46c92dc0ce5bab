"""Builds each other language in a folder of the English site, by a Sphinx of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from babel.core import get_global
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError, SphinxError
from sphinx.util import logging

from lecnotes import built
from lecnotes.language.catalogues import languages

OPTION = "LECNOTES_LANGUAGES"

logger = logging.getLogger(__name__)


def _chosen(option: str) -> list[str]:
    asked, known = set(option.replace(",", " ").split()) - {"en"}, languages()
    if unknown := sorted(asked - {"all", *known}):
        choices = ", ".join(["all", "en", *known])
        raise ConfigError(f"The book has no language {unknown[0]!r}; choose from {choices}.")
    return known if "all" in asked else sorted(asked)


def _choose(app: Sphinx, config: Config) -> None:
    config.lecnotes_translations = _chosen(config.lecnotes_languages)


def _leads_build(app: Sphinx) -> bool:
    return app.builder.name == "html" and app.config.lecnotes_language == "en"


def _drop_unasked(app: Sphinx) -> None:
    """Their pages would fall behind. Their doctrees and outputs stay, for the next time."""
    if _leads_build(app):
        for folder in built.translations(Path(app.outdir)):
            if folder.name not in app.config.lecnotes_translations:
                shutil.rmtree(folder)


def _keep_notebooks_out(app: Sphinx) -> None:
    """myst-nb would put its own files beside this language's site, and so inside the English."""
    if app.config.lecnotes_language != "en":
        env: Any = app.env
        folder = Path(app.doctreedir).parent / "jupyter_execute"
        env.mystnb_config = env.mystnb_config.copy(output_folder=str(folder))


def _with_territory(language: str) -> str:
    """Sphinx keeps its own few words under names such as ``zh_CN``."""
    likely = str(get_global("likely_subtags").get(language, language)).split("_")
    return f"{likely[0]}_{likely[-1]}" if likely[1:] else language


def _build_one(app: Sphinx, language: str) -> None:
    if any(page.startswith(f"{language}/") for page in app.env.found_docs):
        raise SphinxError(f"The book's folder {language} is where that language's site belongs.")
    config = Path(app.srcdir, "_config.yml")
    arguments = {
        "sourcedir": str(app.srcdir),
        "outputdir": str(Path(app.outdir, language)),
        "doctreedir": str(built.doctrees(Path(app.doctreedir).parent, language)),
        "path_config": str(config) if config.exists() else None,
        "confoverrides": {
            "external_toc_path": app.config.external_toc_path,
            "language": _with_territory(language),
            "latex_individualpages": False,  # Jupyter Book requires this key
            "lecnotes_language": language,
            "lecnotes_languages": app.config.lecnotes_languages,
        },
        "warningiserror": app.warningiserror or app.keep_going,
        "keep_going": app.keep_going,
        "freshenv": app.fresh_env_used,
        "quiet": app.quiet,
    }
    logger.info("building the book in %s", language)
    command = [sys.executable, "-P", "-m", "lecnotes.site.other_language", json.dumps(arguments)]
    if subprocess.run(command, check=False).returncode:
        logger.error("the book did not build cleanly in %s; look above for the cause", language)
        app.statuscode = 1


def _build(app: Sphinx, error: Exception | None) -> None:
    if not error and _leads_build(app):
        for language in app.config.lecnotes_translations:
            _build_one(app, language)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_config_value("lecnotes_language", "en", "env")
    app.add_config_value("lecnotes_languages", os.environ.get(OPTION, ""), "")
    app.add_config_value("lecnotes_translations", [], "")
    app.connect("config-inited", _choose, priority=50)
    app.connect("builder-inited", _drop_unasked)
    app.connect("builder-inited", _keep_notebooks_out, priority=600)
    app.connect("build-finished", _build, priority=900)
