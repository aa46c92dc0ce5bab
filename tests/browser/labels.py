"""What the labels of a Chinese page must be like, for test_languages.py and test_slides.py."""

import re
from functools import cache

from lecnotes.language.catalogues import messages

HAN = re.compile("[\u4e00-\u9fff]")
# A name in capitals, or with a dot, an underscore or a call, is not English.
_WORD = re.compile(r"(?<![\w.])[A-Za-z][a-z]{2,}(?![\w(]|\.\w)", re.ASCII)
_LABELS = """() => {
    const page = document.body.cloneNode(true);
    const others = `[lang]:not(:lang(zh)), pre, code, script, .math, .ln-editor, .sig,
        .notes, .reveal > .controls`; // a deck never shows these
    for (const part of page.querySelectorAll(others)) part.remove();
    const shown = page.querySelectorAll(`button, label, summary, figcaption, svg text, th,
        h1, h2, h3, .ln-keys, .ln-buttons > span,
        .ln-label, .ln-value, .ln-help, .ln-title, .ln-legend > *, .ln-note, .ln-caption`);
    const spoken = ["aria-label", "aria-valuetext", "title", "placeholder"].flatMap((name) =>
        [...page.querySelectorAll(`[${name}]`)].map((part) => part.getAttribute(name)));
    return [...new Set([...[...shown].map((part) => part.textContent), ...spoken])];
}"""
_CLIPPED = """() => {
    const edges = (part) => part.getBoundingClientRect();
    const drawn = [...document.querySelectorAll(".ln-plot text, .ln-map text")].filter((text) => {
        const own = edges(text), room = edges(text.closest(".ln-plot") ?? document.body);
        const across = Math.max(room.left - own.left, own.right - room.right);
        const down = Math.max(room.top - own.top, own.bottom - room.bottom);
        // A line's box is taller than its ink.
        return /\\p{sc=Han}/u.test(text.textContent) && own.width && Math.max(across, down) > 3;
    });
    const boxes = document.querySelectorAll(`button:not(.ln-knob), .ln-choice span, .ln-control,
        .ln-title, .ln-legend, .ln-note, .ln-header`);
    const cut = [...boxes].filter((box) => box.scrollWidth > box.clientWidth + 1);
    return [...drawn, ...cut].map((part) => part.textContent.slice(0, 60));
}"""


@cache
def _kept(name):
    """The Latin words that translators left among Chinese, and those that they left alone."""
    texts = messages("zh", "package", "site", "scripts", "api", name).values()
    alone = [text for text in texts if not HAN.search(text)]
    return [set(_WORD.findall(" ".join(group))) for group in (texts, alone)]


def english_left(page, name):
    """The headings, buttons, labels and captions with words that no catalogue explains."""
    among, alone = _kept(name)
    stubs = page.locator(".ln-task[id]").evaluate_all("all => all.map(({ id }) => id.slice(9))")
    return [
        text
        for text in page.evaluate(_LABELS)
        if set(_WORD.findall(text)) - (among if HAN.search(text) else alone) - set(stubs)
    ]


def clipped_labels(page):
    """The words that leave their plot, their button or their box."""
    return page.evaluate(_CLIPPED)
