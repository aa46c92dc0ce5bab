"""What the labels of a Chinese page must be like, for test_languages.py and test_slides.py."""

import re
from functools import cache

from lecnotes.language.catalogues import messages
from tests.browser.outputs import untranslated
from tests.chinese import waiting

HAN = re.compile("[\u4e00-\u9fff]")
# A name in capitals, or with a dot, an underscore or a call, is not English.
_WORD = re.compile(r"(?<![\w.])[A-Za-z][a-z]{2,}(?![\w(]|\.\w)", re.ASCII)
_UNSHOWN = re.compile(r"(?s)(`+).+?\1|\$[^$]+\$|\]\([^)]*\)|<!--.*?-->|</?\w[^>]*>|&\w+;")
_LABELS = """() => {
    const page = document.body.cloneNode(true);
    const others = `[lang]:not(:lang(zh), .ln-untranslated), pre, code, script, .math, .ln-editor,
        .sig, .notes, .reveal > .controls`; // a deck never shows these
    for (const part of page.querySelectorAll(others)) part.remove();
    for (const line of page.querySelectorAll("tspan.line")) line.append(" ");
    const shown = page.querySelectorAll(`button, label, summary, figcaption, svg text, th,
        h1, h2, h3, .ln-untranslated, .ln-keys, .ln-buttons > span,
        .ln-label, .ln-value, .ln-help, .ln-title, .ln-legend > *, .ln-note, .ln-caption`);
    const spoken = ["aria-label", "aria-valuetext", "title", "placeholder"].flatMap((name) =>
        [...page.querySelectorAll(`[${name}]`)].map((part) => part.getAttribute(name)));
    const texts = [...shown].map((part) => [part.textContent, part.matches(".ln-untranslated")]);
    return [...texts, ...spoken.map((text) => [text, false])];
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


@cache
def _excused(name):
    """For each passage that awaits a translator: the words that show it is there, and all of them.

    test_built_figures.py traces each text that the page's code left in English to such a passage.
    """
    lines = {line for text in untranslated(name) for line in text.split("\n")}
    return [
        (shown, set(re.findall("[A-Za-z]+", text)))
        for text in lines | waiting()
        if (shown := _WORD.findall(_UNSHOWN.sub(" ", text)))
    ]


def _awaited(text, name, may_be_cut):
    """The words of a text that come from passages which await a translator.

    A label holds whole passages. A slide or a search may show only a part of one.
    """
    words = set(_WORD.findall(text))
    return words & {
        word
        for shown, every in _excused(name)
        if all(map(text.__contains__, shown)) or (may_be_cut and words <= every)
        for word in every
    }


def is_translated(part, name):
    """Whether an element speaks Chinese, or says something that awaits a translator."""
    text = part.text_content()
    return bool(HAN.search(text) or _awaited(text, name, may_be_cut=True))


def english_left(page, name):
    """The headings, buttons, labels, captions and marked passages that no catalogue explains."""
    among, alone = _kept(name)
    stubs = page.locator(".ln-task[id]").evaluate_all("all => all.map(({ id }) => id.slice(9))")
    return [
        text
        for text, is_marked in dict.fromkeys(map(tuple, page.evaluate(_LABELS)))
        if (left := set(_WORD.findall(text)) - (among if HAN.search(text) else alone) - set(stubs))
        and left - _awaited(text, name, is_marked)
    ]


def clipped_labels(page):
    """The words that leave their plot, their button or their box."""
    return page.evaluate(_CLIPPED)
