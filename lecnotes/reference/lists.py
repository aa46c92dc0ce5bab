"""The lists of mistakes and of works."""

from collections import defaultdict
from collections.abc import Callable

from lecnotes.reference.chapters import Chapter
from lecnotes.reference.markdown import plain
from lecnotes.reference.words import ENGLISH, Words


def _to_notebook(chapter: Chapter, mistake: str, words: Words) -> str:
    return chapter.link(words, words.say("See the chapter"))


def mistakes(
    chapters: list[Chapter],
    words: Words = ENGLISH,
    link: Callable[[Chapter, str, Words], str] = _to_notebook,
) -> str:
    """Each mistake, with the claim that refutes it and a link."""
    blocks = []
    for chapter in (chapter for chapter in chapters if chapter.mistakes):
        blocks.append(f"## {words.heading(chapter.page, chapter.title)}")
        for mistake, claim in chapter.mistakes:
            false, true = (words.plain(chapter.page, text) for text in (mistake, claim))
            finding = words.say("%1 %2.", plain(true), link(chapter, mistake, words))
            entry = f"✗ *“{plain(false)}”*\\\n  ✓ {finding}"
            blocks.append(
                f"- {words.marked(entry) if false == mistake or true == claim else entry}"
            )
    return "\n\n".join(blocks)


def bibliography(chapters: list[Chapter], words: Words = ENGLISH) -> str:
    """Every work once, with the chapters that cite it."""
    cited = defaultdict(list)
    for chapter in chapters:
        for work in dict.fromkeys(chapter.sources):
            cited[work].append(chapter.link(words))
    return "\n\n".join(
        f"- {work}\\\n  <small>{' · '.join(cited[work])}</small>"
        for work in sorted(cited, key=str.casefold)
    )
