"""The lists of mistakes and of works."""

from collections import defaultdict
from collections.abc import Callable

from lecnotes.reference.chapters import Chapter
from lecnotes.reference.markdown import plain


def _to_notebook(chapter: Chapter, mistake: str) -> str:
    return chapter.link("See the chapter")


def mistakes(chapters: list[Chapter], link: Callable[[Chapter, str], str] = _to_notebook) -> str:
    """Each mistake, with the claim that refutes it and a link."""
    blocks = []
    for chapter in (chapter for chapter in chapters if chapter.mistakes):
        blocks.append(f"## {chapter.title}")
        for mistake, claim in chapter.mistakes:
            blocks.append(
                f"- ✗ *“{plain(mistake)}”*\\\n  ✓ {plain(claim)} {link(chapter, mistake)}."
            )
    return "\n\n".join(blocks)


def bibliography(chapters: list[Chapter]) -> str:
    """Every work once, with the chapters that cite it."""
    cited = defaultdict(list)
    for chapter in chapters:
        for work in dict.fromkeys(chapter.sources):
            cited[work].append(chapter.link())
    return "\n\n".join(
        f"- {work}\\\n  <small>{' · '.join(cited[work])}</small>"
        for work in sorted(cited, key=str.casefold)
    )
