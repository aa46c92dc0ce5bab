"""The box in which a claim or a checker gives its verdict."""

import html
import re
from typing import Any

from lecnotes.language import untranslated
from lecnotes.output import show_html

LOOKS = {"passed": ("✓", "#009e73"), "failed": ("✗", "#d55e00"), "unsolved": ("…", "#7d8590")}


def anchor(text: str) -> str:
    """A name for links, from the first words of ``text``."""
    return "-".join(["mistake", *re.findall(r"[a-z0-9]+", text.lower())[:10]])


def notice(
    kind: str, verdict: str, headline: str, details: list[str], name: str = "", **notes: Any
) -> None:
    """Show plain texts in a box. The output's metadata has them too, for the site and the tests."""
    mark, colour = LOOKS[verdict]
    # The style is inline because a notebook has none of the site's style sheets.
    style = f"border-left:3px solid {colour};background:{colour}14;padding:.25em .7em;"
    small = "".join(f'<div style="font-size:.9em">{html.escape(line)}</div>' for line in details)
    target = f' id="{name}"' if name else ""
    markup = (
        f'<div class="ln-{kind} mathjax_ignore tex2jax_ignore"{target} style="{style}">'
        f"<div><b>{mark}</b> {html.escape(headline)}</div>{small}</div>"
    )
    notes |= {kind: verdict, "notice": [verdict, headline, *details], "anchor": name}
    show_html(markup, "\n".join([f"{mark} {headline}", *details]), **notes, **untranslated())
