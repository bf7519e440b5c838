"""Reads Moodle's two formats of export: Moodle XML and GIFT."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any, NamedTuple

from anchorqa.documents.lines import PICTURES, list_mark
from anchorqa.questions.question import Draft
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import LEFT_OUT

log = logging.getLogger(__name__)

_READ_TYPES = ("multichoice", "truefalse", "shortanswer")
_GIFT_ANSWERS = re.compile(r"(?<!\\)\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[#}])")
_GIFT_QUESTION = re.compile(
    r"(?:::.*?::\s*)?(?:\[(html|moodle|plain|markdown)\])?([^{}]*)(?:\{([^{}]*)\}([^{}]*))?", re.DOTALL
)
_GIFT_CHOICE = re.compile(r"\s*(?:%(-?[\d.]+)%)?(?:\[(?:html|moodle|plain|markdown)\])?([^#]*)")
_LIST_STYLES = {"i": "LowerRoman", "a": "LowerAlpha"}
_PICTURE = "[picture]"
_HIDING = 0xF0000  # an escaped character is moved this far, among the private ones, until the rest is parsed


class Exported(NamedTuple):
    place: str
    type: str
    category: str | None
    text: str
    answers: list[tuple[str, float]]  # each with its share of the mark
    is_single: bool = True


def is_gift(text: str) -> bool:
    return bool(_GIFT_ANSWERS.search(text))


def drafts_of(questions: Iterator[Exported], counts: Counter[str]) -> Iterator[Draft]:
    for number, question in enumerate(questions, 1):
        best = max((share for _, share in question.answers), default=0)
        right = [share > 0 and (share == best or not question.is_single) for _, share in question.answers]
        is_either = question.type == "multichoice" and question.is_single and sum(right) > 1
        kind = "multichoice, with a choice of right answers" if is_either else question.type
        if kind not in _READ_TYPES:
            log.warning("%s is left out, since its type is '%s'.", question.place, kind)
            counts[f"{LEFT_OUT}questions of the type '{kind}'"] += 1
            continue
        counts.update([PICTURES] * question.text.count(_PICTURE))
        texts = [text for text, _ in question.answers]
        options, key = [], [text for text, is_right in zip(texts, right, strict=True) if is_right]
        if question.type == "multichoice":
            options, key = texts, [label for label, it in zip(ascii_uppercase, right, strict=False) if it]
        elif question.type == "shortanswer":  # where * matches any text
            key = [
                bare for text in key if (bare := re.sub(r"(?<!\\)\*", " ", text).replace("\\*", "*").strip())
            ]
        group = question.category and question.category.rpartition("/")[2]
        yield Draft(
            question.place, number, question.text, options, answer=key, group=group, has_own_labels=True
        )


def xml_questions(content: bytes, name: str) -> Iterator[Exported]:
    from lxml import etree

    try:
        quiz = etree.fromstring(content.strip(), etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise UserError(f"{name} is not valid XML: {error.msg}. Export it again.") from None
    category = None
    for question in quiz.iterfind("question"):
        kind = question.get("type", "")
        if kind == "category":
            category = question.findtext("category/text")
            continue
        place = f"{name}, line {question.sourceline}"
        form = "html" if kind == "multichoice" else "plain_text"
        answers = [
            (_xml_text(it, form), _share(it.get("fraction"), place)) for it in question.iterfind("answer")
        ]
        is_single = question.findtext("single", "true").strip() not in ("false", "0")
        yield Exported(
            place, kind, category, _xml_text(question.find("questiontext"), "html"), answers, is_single
        )


def _xml_text(element: Any, usual_format: str) -> str:
    text = "" if element is None else element.findtext("text", "")
    return (
        _shown(text)
        if text and element.get("format", usual_format) in ("html", "moodle_auto_format")
        else text.strip()
    )


def gift_questions(text: str, name: str) -> Iterator[Exported]:
    """Blank lines part the questions."""
    category = None
    lines = re.sub(r"(?m)^[ \t]*//.*", "//", "\n".join(text.splitlines()))
    hidden = re.sub(r"\\([~=#{}:n\\])", lambda it: chr(_HIDING + ord(it[1].replace("n", "\n"))), lines)
    line, counted = 1, 0
    for block in re.finditer(r"(?:^.*\S.*\n?)+", hidden, re.MULTILINE):
        line, counted = line + hidden.count("\n", counted, block.start()), block.start()
        source = re.sub(r"(?m)^//$", "", block[0]).strip()
        if source.startswith("$CATEGORY:"):
            named, _, source = source.removeprefix("$CATEGORY:").partition("\n")
            category = _unhidden(named)
        if source := source.strip():
            yield _gift_question(source, f"{name}, line {line}", category)


def _gift_question(source: str, place: str, category: str | None) -> Exported:
    if not (parts := _GIFT_QUESTION.fullmatch(source)):
        raise UserError(
            f"{place}: a question has one {{ and one }}. Put a blank line between questions only."
        )
    form, before, answers, after = parts.groups()

    def shown(text: str) -> str:
        return _shown(_unhidden(text)) if form == "html" else _unhidden(text)

    text = shown(f"{before}_____{after}" if after else before)
    answers = answers and answers.rsplit("####", 1)[0].strip()
    if (kind := _gift_type(answers)) not in _READ_TYPES:
        return Exported(place, kind, category, text, [])
    if kind == "truefalse":
        return Exported(place, kind, category, text, [(str(answers.startswith("T")), 100)])
    choices = []
    for mark, choice in re.findall(r"([=~])([^=~]*)", answers if answers[0] in "=~" else f"={answers}"):
        share, written = _GIFT_CHOICE.match(choice).groups()  # type: ignore[union-attr]
        choices.append((shown(written), _share(share or ("100" if mark == "=" else "0"), place)))
    return Exported(place, kind, category, text, choices, is_single="=" in answers or kind != "multichoice")


def _gift_type(answers: str | None) -> str:
    """In the order in which Moodle tells them apart."""
    if not answers:
        return "description" if answers is None else "essay"
    if answers.startswith("#"):
        return "numerical"
    if "~" in answers:
        return "multichoice"
    if "=" in answers and "->" in answers:
        return "matching"
    return "truefalse" if answers.partition("#")[0].strip() in ("T", "TRUE", "F", "FALSE") else "shortanswer"


def _unhidden(text: str) -> str:
    return re.sub("[\U000f0000-\U000f007f]", lambda it: chr(ord(it[0]) - _HIDING), text).strip()


def _share(written: str | None, place: str) -> float:
    try:
        return float(written or 0)
    except ValueError:
        raise UserError(
            f"{place}: an answer's share of the mark is '{written:.20}'. Give a number."
        ) from None


def _shown(markup: str) -> str:
    from bs4 import BeautifulSoup

    for tags, text in {
        r"<br\b|</(?:p|div|li|tr)": "\n",
        "</t[dh]": " ",
        "<sup": "^",
        "<img": _PICTURE,
    }.items():
        markup = re.sub(rf"(?i)(?={tags}\b)", text, markup)
    page = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for numbered in page.find_all("ol"):  # options may refer to its items
        style = _LIST_STYLES.get(str(numbered.get("type")).lower(), "Decimal")
        for number, item in enumerate(numbered.find_all("li", recursive=False), 1):
            item.insert(0, f"\n{list_mark(number, style)} ")
    lines = page.get_text().splitlines()
    return "\n".join(
        line.rstrip() if "<pre" in markup else " ".join(line.split()) for line in lines if line.strip()
    )
