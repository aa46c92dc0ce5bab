import pytest

from lecnotes.edition import installed
from lecnotes.language.passages import parser, passages, with_passages
from lecnotes.language.phrasebook import Phrasebook
from lecnotes.reference.contents import read_page
from lecnotes.reference.words import Words

PAGE = """\
## A heading

One line
and another.\\
A third.

> - An item <!-- yes: Why. -->
>   that goes on

| Left | a \\| b |
|:--|--:|
| $x$ | Right |

$$
x = \\text{mean}
$$

```python
print("One line")
```
"""


def shape(markdown):
    tokens = parser().parse(markdown)
    return [(t.type, t.tag, "" if t.type == "inline" else t.content) for t in tokens]


def test_passages_ignore_how_lines_are_broken_and_leave_out_code():
    assert passages(PAGE) == [
        *("A heading", "One line and another.\\\nA third."),
        *("An item <!-- yes: Why. --> that goes on", "Left", "a | b", "$x$", "Right"),
    ]


@pytest.mark.parametrize("name", list(installed().pages))
def test_replacing_every_passage_keeps_the_shape_of_a_page(name):
    book = installed()
    prose = read_page(name, book.root / book.pages[name]).prose
    changed = with_passages(prose, lambda text: f"甲{text}乙")
    assert shape(changed) == shape(prose)
    assert passages(changed) == [f"甲{text}乙" for text in passages(prose)]


def test_an_edited_passage_is_english_and_marked(monkeypatch):
    book = Phrasebook({"A heading": "标题", "Left": "左", "Rightmost": "最右", "mean": "均值"})
    monkeypatch.setattr(Words, "of", lambda *_: book)
    page = Words("zh").markdown("page", PAGE)
    assert page.startswith("## 标题\n")
    assert '| $x$ | <span class="ln-untranslated" lang="en"><sup>EN</sup> Right</span> |' in page
    assert "x = \\text{均值}" in page
    assert shape(page)[:-2] == shape(PAGE)[:-2]
    assert page.endswith('```python\nprint("One line")\n```\n')
