import random
import time

import pytest

from lecnotes.language.phrasebook import Phrasebook, filled, width

MESSAGES = {
    "error": "误差",
    "in": "在",
    "one net": "单个网络",
    "Pre-training, then dropout": "预训练加丢弃法",
    "%1 after %2 steps": "%2 步后的%1",
    "The net is %1 better than chance.": "网络比随机猜测好 %1。",
    "Of %1 nets, %2 fail and %3 do not.": "%3 个不失败，%2 个失败，共 %1 个。",
    "Your function raised %1": "你的函数抛出了 %1",
    "Run `reproduce %1`, as [%2](%3) did.": "像 [%2](%3) 那样运行 `reproduce %1`。",
    "%1%2": "%1%2",
    "%1, %2": "%1，%2",
    "gate $x_\\text{new}$": "门 $x_\\text{new}$",
    "new": "新",
    "means:": "均值：",
    ", scaled": "（已缩放）",
}
SENTENCES = [english for english in MESSAGES if len(english.split()) > 3 and "`" not in english]


def number(rng):
    value = rng.gauss(0, 1) * 10 ** rng.randint(-9, 9)
    return format(value, rng.choice([".3g", ",.0f", ".1%", "+.2e"])).replace("-", rng.choice("-−"))


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("error after 3 steps", "3 步后的误差"),
        ("error after nan steps", "nan 步后的误差"),
        ("  error\n", "  误差\n"),
        ("error · one net\n12", "误差 · 单个网络\n12"),
        ("error, " * 9 + "error", "误差，" * 9 + "误差"),
        ("Pre-training,\nthen dropout", "预训练加丢弃\n法"),
        ("gate $x_\\text{new}$", "门 $x_\\text{新}$"),
        ("0.5 × $\\alpha$ `code`", "0.5 × $\\alpha$ `code`"),
        ("", ""),
        ("One net", "单个网络"),
        ("means: error, 2", "均值：误差，2"),
        ("error, scaled", "误差（已缩放）"),
        (
            "Run `reproduce robot-arm`, as [one net](https://example.org/a) did.",
            "像 [单个网络](https://example.org/a) 那样运行 `reproduce robot-arm`。",
        ),
    ],
)
def test_a_text_is_found_whole_or_from_its_parts(english, chinese):
    book = Phrasebook(MESSAGES)
    assert book(english) == chinese
    assert not book.missing


def test_any_numbers_land_in_their_own_gaps():
    rng, book = random.Random(0), Phrasebook(MESSAGES)
    for _ in range(500):
        english, values = rng.choice(SENTENCES), [number(rng) for _ in range(3)]
        assert book(filled(english, values)) == filled(MESSAGES[english], values)


def test_an_edited_text_never_gets_the_old_translation():
    rng, book = random.Random(1), Phrasebook(MESSAGES)
    for _ in range(400):
        words = rng.choice(SENTENCES).split()
        k, new = rng.randrange(len(words)), rng.choice(["not", "never", "much worse"])
        edits = [[new, words[k]], [words[k], new], [new]] + [[]] * ("%" not in words[k])
        words[k : k + 1] = rng.choice(edits)
        edited = filled(" ".join(words), [number(rng) for _ in range(3)])
        assert book(edited) == edited
        assert edited in book.missing


@pytest.mark.parametrize(
    "text",
    [
        "The net is not 3 better than chance.",
        "Your function raised no error at all",
        "rain",
        "errors",
        "error, and more",
        "Run `reproduce a` or never `b`, as [3](4) did.",
    ],
)
def test_a_gap_swallows_no_unknown_words(text):
    assert Phrasebook(MESSAGES).whole(text) is None


def test_a_value_is_never_read_as_a_gap():
    assert Phrasebook(MESSAGES)("%2 after \\1 %1 steps") == "\\1 %1 步后的%2"


@pytest.mark.parametrize("faulty", ["%1 步和 %2", "若干步"])
def test_a_translation_with_other_gaps_is_not_used(faulty):
    assert Phrasebook({"%1 steps": faulty})("3 steps") == "3 steps"


def test_a_long_text_that_nearly_fits_is_refused_quickly():
    book, start = Phrasebook({"%1 %2 %3 %4 %5 %6": "%1%2%3%4%5%6"}), time.process_time()
    assert book.whole("1 " * 40 + "unknown") is None
    assert time.process_time() - start < 2


def test_a_chinese_character_is_two_letters_wide():
    assert [width(text) for text in ("net", "σ = 1", "网络：a")] == [3, 5, 7]
