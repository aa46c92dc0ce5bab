"""Plain text and docstrings as Markdown."""

import re
from urllib.parse import quote


def plain(text: str) -> str:
    """Markdown that shows ``text`` as it is, keeping its ``code`` as code."""
    parts = re.split(r"(``.+?``)", text, flags=re.DOTALL)
    parts[::2] = [re.sub(r"([\\`*_$<>\[\]|#])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def link_to(words: str, file: str) -> str:
    """A link to ``file`` from the top of the book."""
    return f"[{words}](/{quote(file)})"


def from_docstring(text: str) -> str:
    """A docstring's paragraphs. Examples, and whatever is laid out by indenting, stay as typed."""
    return "\n\n".join(
        f"````python\n{block}\n````"
        if block.startswith(">>>")
        else f"````text\n{block}\n````"
        if re.search(r"(?m)^ ", block)
        else plain(re.sub("::$", ":", block))
        for block in text.split("\n\n")
    )
