"""What the reference pages need to know of each chapter, read from its source."""

import ast
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from lecnotes.notebooks import Notebook, source
from lecnotes.solutions import unfolded


@dataclass
class Chapter:
    """``page`` is its name in Sphinx, such as ``book/combining/averaging``."""

    page: str
    notebook: Notebook

    def _text(self, kind: str) -> list[str]:
        cells = unfolded(self.notebook)["cells"]
        return [source(cell) for cell in cells if cell["cell_type"] == kind]

    @cached_property
    def prose(self) -> str:
        return "\n\n".join(self._text("markdown"))

    @cached_property
    def _syntax(self) -> list[ast.AST]:
        """Every node of its code. A cell with magics is not Python, and is passed over."""
        cells = [code for code in self._text("code") if not re.search(r"(?m)^[%!]", code)]
        return [node for code in cells for node in ast.walk(ast.parse(code))]

    @property
    def title(self) -> str:
        return self.prose.partition("\n")[0].removeprefix("# ")

    @property
    def needs(self) -> list[str]:
        """The pages that its paragraph "Before you start" links to."""
        paragraph = self.prose.partition("**Before you start.**")[2].partition("\n\n")[0]
        links = re.findall(r"\]\(([\w./-]+)\.ipynb", paragraph)
        folder = posixpath.dirname(self.page)
        return list(dict.fromkeys(posixpath.normpath(f"{folder}/{link}") for link in links))

    @property
    def sources(self) -> list[str]:
        """The works under "Sources", without the notes that follow a dash."""
        entries = self.prose.partition("\n## Sources\n")[2].split("\n- ")[1:]
        return [" ".join(entry.split()).partition(" — ")[0] for entry in entries]

    @cached_property
    def mistakes(self) -> list[tuple[str, str]]:
        """Each mistake that a claim refutes, with the words of that claim."""
        return [
            (ast.literal_eval(keyword.value), ast.literal_eval(node.args[0]))
            for node in self._syntax
            if isinstance(node, ast.Call)
            for keyword in node.keywords
            if keyword.arg == "refutes"
        ]

    @cached_property
    def imports(self) -> set[str]:
        """Every module that it imports from, and every name that it imports, with their dots."""
        found = [node for node in self._syntax if isinstance(node, ast.ImportFrom)]
        names = {f"{node.module}.{alias.name}" for node in found for alias in node.names}
        return names | {str(node.module) for node in found}

    def link(self, words: str = "") -> str:
        """A Markdown link to it from the top of the book, under ``words`` or its title."""
        return f"[{words or self.title}](/{self.page}.ipynb)"


def chapters_among(notebooks: dict[str, Notebook]) -> list[Chapter]:
    """A chapter is a notebook that says what it needs."""
    found = (Chapter(page, notebook) for page, notebook in notebooks.items())
    return [chapter for chapter in found if "**Before you start.**" in chapter.prose]
