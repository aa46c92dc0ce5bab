"""The book's own Sphinx theme, in place of Jupyter Book's."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from lecnotes.site.theme import assets, navigation, sharing, speaking

_REPLACED = ("sphinx_book_theme", "sphinx_copybutton", "sphinx_thebe")
_OPTIONS = ("announcement", "extra_footer")


def _select(app: Sphinx, config: Config) -> None:
    """Jupyter Book always passes its own theme's options, and Sphinx warns of unknown ones."""
    given = config.html_theme_options
    config.html_theme = "lecnotes"
    config.html_theme_options = {name: given[name] for name in _OPTIONS if given.get(name)}


def _silence_replaced(app: Sphinx) -> None:
    """Jupyter Book always loads these extensions, whose handlers expect its own theme."""
    for listener in [each for group in app.events.listeners.values() for each in group]:
        if listener.handler.__module__.startswith(_REPLACED):
            app.disconnect(listener.id)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_html_theme("lecnotes", str(Path(__file__).with_name("templates")))
    _silence_replaced(app)
    app.connect("config-inited", _select)
    for part in (assets, navigation, sharing, speaking):
        part.connect(app)
