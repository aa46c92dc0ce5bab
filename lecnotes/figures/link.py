"""The kernel's side of a figure in a notebook: it draws on request, and keeps a picture to save."""

import html
import uuid
from typing import Any

from lecnotes.figures.grid import FigureError, Grid
from lecnotes.figures.packing import pack
from lecnotes.language import worded
from lecnotes.output import script_json, show_html

# A notebook that is opened again has none of our style sheets, and may be dark.
_CARD = "background-color:#fff;color:#1f2933;padding:10px;max-width:790px;font-size:14px"


class Link:
    """With ``resumes``, a saved output's script runs again, and puts the figure back itself."""

    def __init__(self, grid: Grid, description: str, resumes: bool = False) -> None:
        self.grid, self.description, self.resumes = grid, description, resumes
        self.key = uuid.uuid4().hex

    def answer(self, message: dict[str, Any]) -> dict[str, str]:
        """Keep the player's picture of a position, or else draw the position."""
        position = message["position"]
        if "still" in message:
            self.show_still(message["still"], position)
            return {}
        try:
            return {"payload": pack([self.grid.at(position)])}
        except FigureError as error:
            return {"error": str(error)}

    def to_colab(self, message: dict[str, Any]) -> Any:
        """The answer, in the form that Colab passes on."""
        from IPython.display import JSON

        return JSON(self.answer(message))

    def show_still(self, picture: str = "", position: Any = None) -> None:
        """Write the output that stands for the figure once its kernel is gone."""
        script = ""
        if self.resumes:
            script = "document.currentScript.parentNode.hidden = true;"
            if picture:
                saved = [self.key, position, self.answer({"position": position}).get("payload")]
                resume = f"lecnotes.resume(...{script_json(saved)})"
                script += f"globalThis.lecnotesReady?.then(() => {resume});"
            script = f"<script>{script}</script>"
        caption = f'<div class="mathjax_ignore">{html.escape(self.description)}</div>'
        markup = f'<div data-ln-still="{self.key}" style="{_CARD}">{picture}{caption}{script}</div>'
        plain = worded("Figure: %1", self.description)
        show_html(markup, plain, name=self.key, update=bool(picture))
