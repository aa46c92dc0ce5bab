import base64
import copy
import json
import re
import subprocess
import sys
import zlib

import numpy as np
import plotly.graph_objects as go
import pytest

from lecnotes.capsule import Capsule, from_bytes
from lecnotes.experiments import names, recorded
from lecnotes.figures import (
    Choice,
    Diagram,
    Point,
    bars,
    explore,
    figure,
    heatmap,
    line,
    show,
    text,
)
from lecnotes.figures.grid import Grid
from lecnotes.language import MARK, speak
from lecnotes.teaching import Checker, claim, say, table
from tests.chinese import unexcused

MESSAGES = {
    "A caption.": "图注。",
    "Method": "方法",
    "slow": "慢",
    "fast": "快",
    "error": "误差",
    "time": "时间",
    "lines": "线",
    "%1 after %2 steps": "%2 步后的%1",
    "gate $\\pi_k$": "门 $\\pi_k$",
    "It holds.": "成立。",
    "It never does.": "从不成立。",
    "The error is **%1**.": "误差为 **%1**。",
    "Square it.": "取平方。",
    "Not twice.": "不是两倍。",
    # The package's own, so that these tests hold while its catalogue is behind.
    "beyond the axes": "超出坐标范围",
    "%1: %2": "%1：%2",
    "True": "是",
    "This refutes a common mistake: “%1”": "这驳斥了一个常见的误解：“%1”",
    "Your function raised %1": "你的函数抛出了异常 %1",
    "Not yet: %1": "还不对：%1",
    "%1 is %2, but should be %3.": "%1 的实际值：%2；正确值：%3。",
    "It was given %1.": "传入的参数：%1。",
    "Hint: %1": "提示：%1",
}
HOSTILE = '</script><img src=x onerror="alert(1)"> & <b>'


def draw(method):
    x = np.linspace(0, 1, 30)
    sheet = Diagram(200, 100)
    sheet.box("gate $\\pi_k$", (100, 50))
    curves = figure(
        line(x, np.sin(len(method) * x) * 3, method, meta="cut", hovertext="time"),
        text([0.2, 0.4], [0.5, 0.5], ["slow", "fast"]),
        heatmap([0, 1], [0, 1], [[0, 1], [2, 3]], label="error"),
        x="time",
        y="error",
        ylim=(0, 1),
        title=method,
        note="error after 12 steps",
        xaxis={"tickvals": [0, 1], "ticktext": np.array(["slow", "fast"])},
        annotations=[{"x": 0, "y": 0, "text": "lines"}],
    )
    theirs = go.Figure(go.Bar(x=["slow"], y=np.array([2.5]), name="error"))
    return [curves, figure(bars(["slow", "fast"], [1, 2])), sheet.panel(), theirs]


def dragged(at):
    return figure(line([0, at[0]], [0, at[1]], "error"), x="time", xlim=(0, 1), ylim=(0, 1))


def square(x):
    raise NotImplementedError


def checker():
    return Checker([(3,)], [9], hint="Square it.", mistakes={"Not twice.": lambda x: 2 * x})


def spec_of(markup):
    return json.loads(re.search(r'json">(.*?)</script>', markup)[1])


def unpacked(payload):
    """Its texts and structure, and the bytes of its arrays."""
    tree, _, numbers = zlib.decompress(base64.b64decode(payload)).partition(b"\0")
    return json.loads(tree), numbers


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


def test_a_figure_differs_only_in_its_texts(site, shown, speak_with):
    explore(draw, "A caption.", method=Choice("Method", ["slow", "fast"]))
    speak_with(MESSAGES)
    explore(draw, "A caption.", method=Choice("Method", ["slow", "fast"]))
    english, chinese = (spec_of(markup) for markup, _ in shown)
    (tree, numbers), (new_tree, new_numbers) = (unpacked(s["payload"]) for s in (english, chinese))
    assert numbers == new_numbers
    pairs = list(zip(leaves(tree), leaves(new_tree), strict=True))
    changed = {old.partition(" <")[0]: new.partition(" <")[0] for old, new in pairs if old != new}
    assert changed == {
        word: MESSAGES[word] for word in ("slow", "fast", "error", "time", "lines")
    } | {
        "error after 12 steps": "12 步后的误差",
        "beyond the axes": "超出坐标范围",
        "gate": "门",
    }
    assert {"slow", "error", "time"}.isdisjoint(leaves(new_tree))
    assert {"lines", "fast"} <= set(leaves(new_tree))  # as a trace's mode, and its smoothing
    assert chinese["controls"] == [
        english["controls"][0] | {"label": "方法", "labels": ["慢", "快"]}
    ]
    assert chinese["frames"][0]["axes"] == ["时间", "误差"]
    assert "<figcaption>图注。</figcaption>" in shown[1][0]
    assert shown[0][1]["samples"] == shown[1][1]["samples"]
    assert "untranslated" not in shown[1][1]


def test_a_panel_that_is_shown_twice_is_left_as_it_was(site, shown, speak_with):
    speak_with({"error": "Fehler"})
    panel = figure(bars(["error"], [1], "error"), x="error")
    before = copy.deepcopy(panel)
    show(panel, "error")
    show(panel, "error")
    assert shown[0][0] == shown[1][0]
    assert str(panel) == str(before)


def test_room_is_kept_for_the_widest_words_and_not_the_most(speak_with):
    speak_with({"slow": "慢慢慢慢", "fast": "quick"})
    grid = Grid(lambda word: figure(note=word), {"word": Choice("Method", ["fast", "slow"])})
    grid.precompute()
    assert grid.frames.longest[0]["note"] == "慢慢慢慢"


def test_claims_prose_and_tables_are_translated(site, shown, speak_with):
    claim("It holds.", True, {"error": 0.5}, refutes="It never does.")
    speak_with(MESSAGES)
    claim("It holds.", True, {"error": 0.5}, refutes="It never does.")
    say("The error is\n**0.25**.")
    table(["Method", "error"], [["slow", 0.5], ["fast", True]])
    english, (_, notes), prose, rows = shown
    assert notes["notice"][1:] == ["成立。", "误差：0.5", "这驳斥了一个常见的误解：“从不成立。”"]
    assert notes["anchor"] == english[1]["anchor"] == "mistake-it-never-does"
    assert prose[0] == "误差为 **0.25**。"
    assert rows[0] == "| 方法 | 误差 |\n| :-- | --: |\n| 慢 | 0.5 |\n| 快 | 是 |"


def show_unknown_texts():
    show(figure(line([0], [0], "my curve")), "A caption.")
    claim("My claim.", True, {})
    say("My words.")
    table(["Method"], [["my method"]])


def test_the_site_marks_and_lists_what_has_no_translation(site, shown, speak_with):
    speak_with(MESSAGES)
    show_unknown_texts()
    texts = [["my curve"], ["My claim."], ["My words."], ["my method"]]
    assert [notes["untranslated"] for _, notes in shown] == texts
    assert MARK + "my curve" in leaves(unpacked(spec_of(shown[0][0])["payload"])[0])
    assert MARK + "My claim." in shown[1][0]
    assert "<sup>EN</sup> My words." in shown[2][0]
    assert MARK + "my method" in shown[3][0]


def test_a_readers_own_texts_stay_as_they_are(shown, speak_with):
    speak_with(MESSAGES, scripts={"Play": "播放"})
    show_unknown_texts()
    spec = spec_of(shown[0][0])
    assert spec["words"] == {"Play": "播放"}
    assert "my curve" in leaves(unpacked(spec["payload"])[0])
    assert shown[1][1]["notice"][1] == "My claim."
    assert shown[2][0] == "My words."
    assert not any("untranslated" in notes for _, notes in shown)


def test_a_hostile_translation_stays_text(site, shown, speak_with):
    speak_with(dict.fromkeys(MESSAGES, HOSTILE))
    explore(draw, "A caption.", method=Choice("Method", ["slow", "fast"]))
    claim("It holds.", True, {"error": 1}, refutes="It never does.")
    table(["Method"], [["slow"]])
    checker()(abs)
    for markup, _ in shown:
        assert "onerror" in markup
        assert "<img" not in markup
    nodes = unpacked(spec_of(shown[0][0])["payload"])[0]["nodes"]
    raw = [node for node in nodes if HOSTILE in leaves(node)]
    assert raw == [{"text": HOSTILE}]  # the panel's title, which the player writes as text


def test_a_verdict_quotes_a_readers_words_as_they_are(speak_with):
    def broken(x):
        raise ValueError("error")

    speak_with(MESSAGES)
    assert checker().judge(broken)[1] == "你的函数抛出了异常 ValueError: error"
    assert checker().judge(lambda x: 2 * x)[1:] == (
        "还不对：result 的实际值：6；正确值：9。",
        ["传入的参数：3。", "不是两倍。"],
    )
    assert checker().judge(abs)[2][-1] == "提示：取平方。"


@pytest.mark.parametrize("name", names())
def test_a_recorded_result_keeps_its_numbers(name, site, speak_with):
    english = recorded(name)._repr_markdown_()
    speak_with({})
    bundle, notes = recorded(name)._repr_mimebundle_()
    left = notes["lecnotes"]["untranslated"] if notes else []
    assert unexcused("package", left) == []
    assert "已记录的结果" in bundle["text/markdown"] or any("**Recorded" in text for text in left)
    numbers = [sorted(re.findall(r"−?\d[\d.]*\d", t)) for t in (english, bundle["text/markdown"])]
    assert numbers[0] == numbers[1]


IN_THE_PAGE = """
import base64, json, sys
sys.modules.update(dict.fromkeys(["babel", "markdown_it", "IPython", "plotly"]))
sys.path.insert(0, sys.argv[1])
from lecnotes import inpage
assert inpage.__file__.startswith(sys.argv[1])
for key, content, request in json.load(sys.stdin):
    inpage.load(key, base64.b64decode(content))
    print(inpage.answer(json.dumps(request | {"key": key})))
"""


def test_the_pages_python_speaks_as_each_capsule_did(site, shown, speak_with, tmp_path):
    from lecnotes.site.page_python import _package

    checker()(square)
    speak_with(MESSAGES)
    checker()(square)
    explore(dragged, "A caption.", at=Point("Method", (0.5, 0.5)))
    english, chinese, drawing = (next(iter(notes["capsules"].items())) for _, notes in shown)
    assert type(from_bytes(base64.b64decode(english[1]))) is Capsule
    assert shown[1][1]["task"]["hints"] == ["取平方。"]
    check = {"job": "check", "source": "def square(x): return 2 * x"}
    move = {"job": "draw", "source": spec_of(shown[2][0])["source"], "position": [[0.1, 0.2]]}
    (tmp_path / "package.zip").write_bytes(_package())
    jobs = json.dumps([[*chinese, check], [*drawing, move], [*english, check]])
    command = [sys.executable, "-c", IN_THE_PAGE, tmp_path / "package.zip"]
    answers = subprocess.check_output(command, input=jobs, text=True).splitlines()
    verdict, drawn, in_english = map(json.loads, answers)
    assert verdict["details"] == ["传入的参数：3。", "不是两倍。"]
    assert {"误差", "时间"} <= set(leaves(unpacked(drawn["payload"])[0]))
    assert in_english["details"] == ["It was given 3.", "Not twice."]


def test_english_needs_no_catalogue():
    program = """
import sys
sys.modules.update(dict.fromkeys(["babel", "markdown_it"]))
from lecnotes.copying.contents import Form, contents
from lecnotes.edition import installed
from lecnotes.teaching import say
say("Some words.")
assert contents(installed(), Form())
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match=r"no language 'xx'; choose from en, .*zh"):
        speak("xx", "book/index")
