"""Solutions and the answers to predictions, which move to the back or are left out."""

from copy import copy

from bs4 import Tag

from lecnotes.pdf.chapters import Chapter, element
from lecnotes.pdf.links import Anchors

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def _heading_like(heading: Tag, name: str) -> Tag:
    return element(name, "", *copy(heading).contents)


def _take_answer(prompt: Tag) -> list[Tag]:
    """Leave a lettered list, and give each option with its feedback, the right one first."""
    lines: list[Tag] = []
    for letter, label in zip(_LETTERS, prompt.select("label:has(> input)"), strict=False):
        choice, words = label.select("input")[0], label.select("input + span")[0]
        label.replace_with(element("span", "ln-letter", f"({letter})"), words)
        is_right = "data-right" in choice.attrs
        sign = element("span", "ln-sign", "✓" if is_right else "✗")
        option = element("strong" if is_right else "em", "", f"({letter}) ", copy(words))
        line = element("p", "ln-option", sign, option, " — ", str(choice["data-feedback"]))
        line["data-verdict"] = "passed" if is_right else "failed"
        lines.insert(0 if is_right else len(lines), line)
    return lines


def _move(question: Tag, anchors: Anchors, words: dict[str, str]) -> Tag:
    if "ln-predict" in question["class"]:
        title = element("h3", "", words["prediction"])
        title.append(anchors.page_of(question, words["to_prediction"]))
        question.append(element("p", "ln-onward", anchors.page_of(title, words["to_answer"])))
        return element("div", "ln-answer", title, *_take_answer(question))
    section = question.find_parent("section") or question.find_parents("article")[0]
    exercise = section.find_all(_HEADINGS, limit=1)[0]
    title = _heading_like(exercise, "h3")
    title.append(anchors.page_of(exercise, words["to_exercise"]))
    question.replace_with(element("p", "ln-onward", anchors.page_of(title, words["to_solution"])))
    return element("div", "ln-answer", title, *question.contents)


def move_to_back(chapters: list[Chapter], anchors: Anchors, words: dict[str, str]) -> list[Chapter]:
    """The chapter of solutions, unless the book has none."""
    article = element("article", "ln-article ln-answers", element("h1", "", words["solutions"]))
    for chapter in chapters:
        if questions := chapter.article.select(".ln-predict, .ln-solution"):
            answers = [_move(question, anchors, words) for question in questions]
            article.append(element("section", "", _heading_like(chapter.heading, "h2"), *answers))
    return [Chapter("", "", article, [])] if article.section else []


def leave_out(chapters: list[Chapter]) -> None:
    """The list of mistakes quotes claims, and so loses those that a solution makes."""
    claims = set()
    for chapter in chapters:
        for prompt in chapter.article.select(".ln-predict"):
            _take_answer(prompt)
        for solution in chapter.article.select(".ln-solution"):
            claims |= {claim["id"] for claim in solution.extract().select(".ln-claim[id]")}
    for chapter in chapters:
        for link in chapter.article.select('li a[href*="#mistake-"]'):
            if str(link["href"]).partition("#")[2] in claims:
                item = link.find_parents("li")[0]
                alone = len(item.find_parents(["ul", "ol"])[0].select("li")) == 1
                section = item.find_parent("section")
                (section if alone and section and not section.h1 else item).extract()
