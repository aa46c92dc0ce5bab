"""The gettext catalogues, at ``lecnotes/locale/LANGUAGE/NAME.po``. NAME is usually a page's."""

from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import PoFileError, read_po

LOCALE = Path(__file__).parent.parent / "locale"


def languages() -> list[str]:
    """The languages that the book has, beside English."""
    return sorted(folder.name for folder in LOCALE.glob("*") if folder.is_dir())


def catalogue_path(language: str, name: str) -> Path:
    """Where a catalogue is, or would be."""
    return LOCALE / language / f"{name}.po"


def read_catalogue(path: Path) -> Catalog:
    """The catalogue at ``path``, or an empty one if there is none."""
    if not path.exists():
        return Catalog()
    try:
        return read_po(BytesIO(path.read_text("utf-8-sig").encode()), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}.") from None


def messages(language: str, *names: str) -> dict[str, str]:
    """The finished translations in these catalogues. A later one overrules an earlier."""
    if language not in languages():
        known = ", ".join(["en", *languages()])
        raise ValueError(f"The book has no language {language!r}; choose from {known}.")
    return {
        str(message.id): str(message.string)
        for name in names
        for message in read_catalogue(catalogue_path(language, name))
        if message.id and message.string and not message.fuzzy
    }
