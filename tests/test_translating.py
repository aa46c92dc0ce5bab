"""The translators' tools, and the book's own catalogues."""

import pytest
from babel.messages.catalog import Catalog

from lecnotes.cli import main
from lecnotes.language import catalogues
from lecnotes.translating import upkeep
from lecnotes.translating.extraction import in_markdown, in_python
from lecnotes.translating.faults import faults

ENGLISH = "By equation (3), **$x^2$** of `f` is 0.5 in [%1](a.ipynb). <!-- yes: So. -->"
CHINESE = "由式 (3)，[%1](a.ipynb)中 `f` 的 **$x^2$** 是 0.5。<!-- yes: 对。 -->"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x^2", "x^3"),
        ("`f`", "`g`"),
        ("0.5", "0.6"),
        ("a.ipynb", "b.ipynb"),
        ("%1", "%2"),
        ("(3)", "（3）"),
        ("yes:", "no:"),
        ("的 **$x^2$** 是", "的**$x^2$**是"),  # Markdown would show these asterisks
    ],
)
def test_a_translation_may_change_only_the_words(old, new):
    assert not faults(ENGLISH, CHINESE)
    assert faults(ENGLISH, CHINESE.replace(old, new))


def test_messages_are_the_same_however_lines_are_broken():
    found = in_markdown("> - One\n>   two\n\n| Cost | $x$ |\n|--|--|\n\n$$ a_\\text{in} $$")
    assert [text for text, _ in found] == ["One two", "Cost", "in"]
    code = 'line(x, y, f"error {e:.1f}", dash="dot")\nsay(f"""\n  A {a}\n  b.\n\n  On {c}.\n""")'
    assert [text for text, _ in in_python(code)] == ["error %1", "A %1 b.", "On %1."]


def test_an_edited_message_keeps_its_old_translation_for_the_translator():
    old = Catalog()
    old.add("The error is small.", "误差很小。")
    old.add("Gone", "没了")
    new = upkeep.merged(old, iter([("The error is large.", ""), ("A wombat", "")]))
    assert [upkeep.problem(message) for message in new if message.id] == ["outdated", "missing"]
    assert new["The error is large."].string == "误差很小。"
    assert upkeep.merged(new, iter([("Gone", "")]))["Gone"].string == "没了"


def test_the_command_begins_a_language_and_lists_what_is_outdated(tmp_path, monkeypatch, capsys):
    english = ["The error is small."]
    monkeypatch.setattr(catalogues, "LOCALE", tmp_path)
    monkeypatch.setattr(upkeep, "domains", lambda: [("page", iter([(english[0], "")]))])
    assert main(["translate", "../x", "--update"]) == main(["translate", "de"]) == 1
    assert not list(tmp_path.iterdir())
    assert main(["translate", "de", "--update"]) == 0
    path = tmp_path / "de/page.po"
    text = path.read_text().replace('small."\nmsgstr ""', 'small."\nmsgstr "Der Fehler ist klein."')
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert main(["translate", "de"]) == 0
    assert catalogues.messages("de", "page") == {english[0]: "Der Fehler ist klein."}

    english[0] = "The error is large."
    capsys.readouterr()
    assert main(["translate", "de"]) == 1
    assert "outdated: 'The error is large.'" in capsys.readouterr().out
    assert main(["translate", "de", "--update"]) == 0
    assert "klein" in path.read_text("utf-8")
    assert catalogues.messages("de", "page") == {}


@pytest.mark.parametrize("language", catalogues.languages())
def test_every_translation_keeps_its_formulas_links_and_numbers(language):
    found = [
        (path.name, str(message.id)[:60], fault)
        for path in (catalogues.LOCALE / language).rglob("*.po")
        for message in catalogues.read_catalogue(path)
        if message.id and message.string and not message.fuzzy
        for fault in faults(str(message.id), str(message.string))
    ]
    assert not found
