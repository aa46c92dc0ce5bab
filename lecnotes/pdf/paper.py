"""The sizes of a printed page, in millimetres."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    """The text is as wide on any paper, so that figures and lines break in the same places."""

    width: float
    height: float
    text: float = 160
    zoom: float = 0.84
    """The site's pixels are too large for print, so all is laid out wider and then reduced."""

    @property
    def pixels(self) -> int:
        """The width of the text before it is reduced."""
        return int(self.text / 25.4 * 96 / self.zoom)


PAPERS = {"a4": Paper(210, 297), "letter": Paper(215.9, 279.4)}
