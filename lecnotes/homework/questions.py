"""An exercise's question, worded to make sense away from its chapter."""

import base64
import mimetypes
import re
from typing import Any
from urllib.parse import unquote

from lecnotes.edition import Edition
from lecnotes.homework.finding import Exercise, Source
from lecnotes.links import Link, rewritten
from lecnotes.notebooks import source
from lecnotes.reference.citations import TAG, cited_equations
from lecnotes.solutions import is_solution

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_DISPLAY = re.compile(r"\$\$.+?\$\$", re.DOTALL)
_PICTURE = re.compile(r"(?<=!)(\[[^]]*\])\((?![\w+.-]+:)<?([^)<>\"]+?)>?(?: +\"[^\"]*\")?\)")


def asked(exercise: Exercise) -> str:
    """The question as the chapter has it, less its comments, which a teacher may think unseen."""
    texts = (source(cell).strip() for cell in exercise.prose(solution=False))
    return _COMMENT.sub("", "\n\n".join(texts)).strip()


def _equations(notebook: Source) -> dict[str, str]:
    cells = (c for c in notebook.cells if c["cell_type"] == "markdown" and not is_solution(c))
    displays = (display for cell in cells for display in _DISPLAY.findall(source(cell)))
    return {tag[1]: display for display in displays if (tag := TAG.search(display))}


def detached(text: str, notebook: Source, edition: Edition) -> str:
    """The text with each link led to the site. With no site, a link says where to look."""

    def new(link: Link) -> str:
        typed = link.typed if link.file else f"[{link.words}]({notebook.path.name}#{link.anchor})"
        led = edition.detached(typed, notebook.page) if notebook.page else link.words
        if led != link.words or link.file or not notebook.page:
            return led
        return f"{link.words} (in the chapter)"

    return rewritten(text, notebook.page, new)


def chapter(notebook: Source, edition: Edition) -> str:
    """The chapter's title, as a link if it has an address."""
    return detached(f"[“{notebook.title}”]({notebook.path.name})", notebook, edition)


def question(exercise: Exercise, stub: str, edition: Edition) -> str:
    """The question, where it comes from, and the equations that it or its stub cites."""
    notebook, text = exercise.source, asked(exercise)
    parts = [detached(text, notebook, edition)]
    if notebook.page:
        parts.insert(0, f"*Exercise {exercise.number} of {chapter(notebook, edition)}.*")
    equations = _equations(notebook)
    for number in dict.fromkeys(number for *_, number in cited_equations(f"{text}\n{stub}")):
        if number not in equations:
            raise ValueError(f"it cites equation ({number}), but no equation has that tag")
        if equations[number] not in text:
            parts.append(f"Equation ({number}) is\n\n{equations[number]}")
    return "\n\n".join(parts)


def with_pictures(text: str, exercise: Exercise) -> dict[str, Any]:
    """The parts of a Markdown cell that holds ``text``, with its pictures attached."""
    cells = exercise.prose(solution=False)
    pasted = {name: data for cell in cells for name, data in cell.get("attachments", {}).items()}
    attached = {name: data for name, data in pasted.items() if name in unquote(text)}

    def attach(picture: re.Match[str]) -> str:
        path = exercise.source.path.parent / unquote(picture[2])
        name, kind = f"picture-{len(attached) + 1}", mimetypes.guess_type(path)[0] or "image/png"
        if not path.is_file():
            raise ValueError(f"its picture {path} is missing")
        attached[name] = {kind: base64.b64encode(path.read_bytes()).decode()}
        return f"{picture[1]}(attachment:{name})"

    text = _PICTURE.sub(attach, text)
    return {"source": text} | ({"attachments": attached} if attached else {})
