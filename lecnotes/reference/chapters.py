"""What the reference pages need to know of each chapter, read from its source."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lecnotes.links import FULL_BOOK, Link, links_in
from lecnotes.notebooks import Notebook, source
from lecnotes.reference.markdown import link_to
from lecnotes.reference.words import ENGLISH, Words
from lecnotes.solutions import unfolded

# A handout's links to the chapters that it omits already lead to the full book.
_IN_FULL_BOOK = re.compile(rf"\]\(https?://[^\s()]*/({'|'.join(FULL_BOOK.chapters)})\.html[^()]*\)")


@dataclass
class Chapter:
    """``page`` is its name in Sphinx, such as ``book/combining/averaging``.

    The site knows the ``number`` and the ``part`` that the book's contents give it.
    """

    page: str
    notebook: Notebook
    suffix: str = ".ipynb"
    number: str = ""
    part: int = 0

    def _text(self, kind: str) -> list[str]:
        cells = unfolded(self.notebook)["cells"]
        return [source(cell) for cell in cells if cell["cell_type"] == kind]

    @cached_property
    def prose(self) -> str:
        return "\n\n".join(self._text("markdown"))

    @cached_property
    def _syntax(self) -> list[ast.AST]:
        """Every node of its code. A cell with magics is not Python, and is passed over."""
        found: list[ast.AST] = []
        for code in self._text("code"):
            with suppress(SyntaxError):
                found += ast.walk(ast.parse(code))
        return found

    @property
    def file(self) -> str:
        return self.page + self.suffix

    @property
    def is_chapter(self) -> bool:
        """A chapter says what it needs, or else is a teacher's own notebook or numbered page."""
        is_own = self.page not in FULL_BOOK.files and (self.suffix == ".ipynb" or bool(self.number))
        return is_own or bool(self._before_you_start)

    @property
    def title(self) -> str:
        heading = re.search(r"(?m)^#+ +(.+)", self.prose)
        return heading[1].strip() if heading else self.page

    @property
    def words(self) -> str:
        """What a reader meets: its prose without addresses or sources, and its captions."""
        prose = re.sub(r"\]\([^()]*\)", "]", self.prose.partition("\n## Sources\n")[0])
        texts = [str(node.value) for node in self._syntax if isinstance(node, ast.Constant)]
        return "\n".join([prose, *(text for text in texts if " " in text)])

    @property
    def _before_you_start(self) -> str:
        paragraph = re.search(r"(?m)^\*\*Before you start\.\*\*.*(?:\n.+)*", self.prose)
        return paragraph[0] if paragraph else ""

    @cached_property
    def needs(self) -> dict[str, Link]:
        """The pages that its paragraph "Before you start" links to, with a link to each."""
        paragraph = _IN_FULL_BOOK.sub(r"](/\1.ipynb)", self._before_you_start)
        return {to.page: to for to in links_in(paragraph, self.page) if to.file}

    @property
    def sources(self) -> list[str]:
        """The works under "Sources", without the notes that follow a dash."""
        entries = self.prose.partition("\n## Sources\n")[2].split("\n- ")[1:]
        return [" ".join(entry.split()).partition(" — ")[0] for entry in entries]

    @cached_property
    def mistakes(self) -> list[tuple[str, str]]:
        """Each mistake that a claim refutes, with the words of that claim."""
        return [
            (str(keyword.value.value), str(node.args[0].value))
            for node in self._syntax
            if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant)
            for keyword in node.keywords
            if keyword.arg == "refutes" and isinstance(keyword.value, ast.Constant)
        ]

    @cached_property
    def imports(self) -> set[str]:
        """Every module that it imports from, and every name that it imports, with their dots."""
        found = [node for node in self._syntax if isinstance(node, ast.ImportFrom)]
        names = {f"{node.module}.{alias.name}" for node in found for alias in node.names}
        return names | {str(node.module) for node in found}

    def link(self, words: Words = ENGLISH, label: str = "") -> str:
        """A Markdown link to it from the top of the book, under ``label`` or its title."""
        return link_to(label or words.plain(self.page, self.title), self.file)


def chapters_among(notebooks: dict[str, Notebook]) -> list[Chapter]:
    """Those of the notebooks that are chapters."""
    found = (Chapter(page, notebook) for page, notebook in notebooks.items())
    return [chapter for chapter in found if chapter.is_chapter]
