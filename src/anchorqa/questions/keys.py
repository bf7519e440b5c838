"""Decides, once for a whole file, whether its answers name their options by label, text or position."""

import logging
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from anchorqa.questions.schema import Question
from anchorqa.questions.settings import AnswerAs
from anchorqa.runtime.errors import UserError

log = logging.getLogger(__name__)

_DRESSED_LABEL = re.compile(
    r"(?:(?:option|choice) ?)?[(\[]?(\w{1,2})(?:[.)\]:]+\s*(.*))?", re.IGNORECASE | re.DOTALL
)
_WHOLE_NUMBER = re.compile(r"(\d{1,2})(?:\.0)?")  # pandas writes 2.0 in a column with gaps
_BETWEEN_KEYS = re.compile(r"\s*(?:[,&+/|]|\band\b)+\s*(?:and\s+)?|(?<=\b\w)\s+(?=\w\b)")
_MEANINGS = {"label": "labels", "text": "texts", "from_0": "positions from 0", "from_1": "positions from 1"}


class Answered(NamedTuple):
    place: str
    question: Question
    answer: str  # as it is written
    slots: Sequence[str]  # the label at each position, also where an option's cell is empty
    has_own_labels: bool  # or else they come from headings or from the alphabet


Reading = Callable[[Answered], str | None]


def by_label(row: Answered) -> str | None:
    options = dict(zip(row.question["labels"], row.question["options"], strict=True))
    if row.answer in options:
        return row.answer
    number = _WHOLE_NUMBER.fullmatch(row.answer)
    dressed = _DRESSED_LABEL.fullmatch(number[1] if number else row.answer)
    written, text = dressed.groups("") if dressed else (row.answer, "")
    return _only(
        [
            label
            for label, option in options.items()
            if label.casefold() == written.casefold() and text.casefold() in ("", option.casefold())
        ]
    )


def by_text(row: Answered) -> str | None:
    options = list(zip(row.question["labels"], row.question["options"], strict=True))
    exact = [label for label, option in options if option == row.answer]
    return _only(exact or [label for label, option in options if option.casefold() == row.answer.casefold()])


def _by_position(row: Answered, first: int) -> str | None:
    number = _WHOLE_NUMBER.fullmatch(row.answer)
    if not number or not 0 <= int(number[1]) - first < len(row.slots):
        return None
    label = row.slots[int(number[1]) - first]
    return label if label in row.question["labels"] else None


def _one_or_several(read: Reading) -> Reading:
    """A key may name several options, as "B, E" and "BE" do, unless it is the text of one."""

    def read_all(row: Answered) -> str | None:
        if (label := read(row)) or by_text(row):
            return label
        if re.fullmatch("[A-Z]+", row.answer) and list(row.answer) == sorted(row.answer):
            parts = list(row.answer)
        else:
            parts = row.answer.split(";") if ";" in row.answer else _BETWEEN_KEYS.split(row.answer)
        named = {read(row._replace(answer=part.strip())) for part in parts}
        if None in named or len(named) < len(parts):
            return None
        return ";".join(label for label in row.question["labels"] if label in named)

    return read_all


READINGS: dict[str, Reading] = {
    "label": _one_or_several(by_label),
    "text": _one_or_several(by_text),
    "from_0": _one_or_several(lambda row: _by_position(row, 0)),
    "from_1": _one_or_several(lambda row: _by_position(row, 1)),
}


def keys_of(
    rows: Sequence[Answered], answer_as: AnswerAs | None, usually: AnswerAs | None = None
) -> list[str]:
    """The labels that each answer means. `usually` settles a doubt in a layout that is known."""
    if answer_as:
        return _all_of(rows, [READINGS[answer_as](row) for row in rows], answer_as)
    readings = {name: [read(row) for row in rows] for name, read in READINGS.items()}
    if any(row.has_own_labels for row in rows):
        del readings["from_0"], readings["from_1"]
        if None not in readings["label"]:
            del readings["text"]
    elif None not in readings["label"]:  # under the headings 1, 2 and 3, the answer 2 is no position from 0
        del readings["from_0"], readings["from_1"]
    fitting = {name: keys for name, keys in readings.items() if None not in keys}
    if not fitting:
        return _mixed(rows, readings)
    (name, keys), *others = fitting.items()
    for other, other_keys in others:
        if other_keys == keys:
            continue
        if usually in fitting:
            log.warning(
                "%s: the answers are read as %s, as this layout has them on Hugging Face. "
                "If yours differ, set 'columns: {answer_as: ...}'.",
                *(rows[0].place, _MEANINGS[usually]),
            )
            return _all_of(rows, fitting[usually], usually)
        row = next(row for row, *pair in zip(rows, keys, other_keys, strict=True) if pair[0] != pair[1])
        raise _in_doubt(row, name, other)
    return _all_of(rows, keys, name)


def _mixed(rows: Sequence[Answered], readings: dict[str, list[str | None]]) -> list[str]:
    """Labels in some rows and texts in others will do, if no answer could be both."""
    best = max(readings, key=lambda name: sum(key is not None for key in readings[name]))
    if best.startswith("from"):
        return _all_of(rows, readings[best], best)
    keys = []
    for row, label, text in zip(rows, readings["label"], readings["text"], strict=True):
        could_be_position = not label and bool(_by_position(row, 0) or _by_position(row, 1))
        keys.append(None if could_be_position else label or text)
    whole = _all_of(rows, keys, "label")
    for row, label, text in zip(rows, readings["label"], readings["text"], strict=True):
        if label and text and label != text:
            raise _in_doubt(row, "label", "text")
    return whole


def _all_of(rows: Sequence[Answered], keys: Sequence[str | None], reading: str) -> list[str]:
    for row, key in zip(rows, keys, strict=True):
        if key is not None:
            continue
        if reading == "label":
            fault = f"is no label of this question. Use one of {', '.join(row.question['labels'])}."
        else:
            fault = f"names no single option, and the file's answers are {_MEANINGS[reading]}. Correct it."
        raise UserError(f"{row.place}: the answer '{row.answer:.80}' {fault}")
    return [str(key) for key in keys]


def _in_doubt(row: Answered, one: str, other: str) -> UserError:
    return UserError(
        f"{row.place}: the answer '{row.answer:.80}' has two meanings, since the file's answers could be "
        f"{_MEANINGS[one]} or {_MEANINGS[other]}. Give the data set 'columns: {{answer_as: {one}}}' or "
        f"'columns: {{answer_as: {other}}}'."
    )


def _only(labels: list[str]) -> str | None:
    return labels[0] if len(labels) == 1 else None
