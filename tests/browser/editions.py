"""What a built page and its translation must share: everything but the words."""

import json
import re
from collections import Counter

from bs4 import BeautifulSoup


def _formula(math):
    """Its MathML, without the words of \\text, whose spaces may be marked up in several ways."""
    words = r"(?s)<mtext[^>]*>.*?</mtext>|</?mrow>|<mspace[^>]*>(</mspace>)?"
    return re.sub(words, "", str(math))


def _skeleton(path):
    article = BeautifulSoup(path.read_text("utf-8"), "html.parser").article
    specs = [json.loads(script.string) for script in article.select(".ln-figure > script")]
    found = {
        # The search names a passage after its words, and a term is marked where it is recognised.
        "id": [tag["id"] for tag in article.select("[id]:not([id^=at-])")],
        "link": [tag["href"] for tag in article.select("a[href]:not(.ln-term)")],
        "formula": map(_formula, article.select("math")),
        "code": [tag.get_text() for tag in article.select("pre, code")],
        "choice": [(tag["name"], tag["value"]) for tag in article.select("input[type=radio]")],
        "fold": [" ".join(tag.get("class", [])) for tag in article.select("details")],
        "block": [tag.name for tag in article.select("h1, h2, h3, h4, p, ol, ul, li, tr")],
        "figure": [spec["name"] for spec in specs],
    }
    return Counter((kind, item) for kind, items in found.items() for item in items)


def differences(english, translated):
    """Each id, link, formula, code, choice, fold, block or figure that only one page has."""
    ours, theirs = _skeleton(english), _skeleton(translated)
    lacking = [("lacks", *item) for item in ours - theirs]
    return lacking + [("adds", *item) for item in theirs - ours]
