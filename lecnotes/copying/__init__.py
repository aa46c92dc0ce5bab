"""A reader's own copy of a book, or a handout, which later releases bring up to date."""

from lecnotes.copying.updating import Copied, copy_book

__all__ = ["Copied", "copy_book"]
