"""A question as a file gives it, and the checks it passes on its way into the table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from anchorqa.questions.keys import Answered, keys_of
from anchorqa.questions.schema import Question, is_short
from anchorqa.questions.settings import AnswerAs
from anchorqa.questions.several import number_to_choose
from anchorqa.runtime.errors import UserError

MAX_OPTIONS = 26
MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class Draft:
    place: str
    id: Any
    question: Any
    options: Any
    labels: Any = None
    answer: Any = None
    passage: Any = None
    group: Any = None
    document: Any = None
    slots: list[str] | None = None  # the labels, with those of options whose cells are empty
    has_own_labels: bool = False  # whether the file means its answers as labels
    usually: AnswerAs | None = None  # how answers count in the file's layout
    has_answer_after_options: bool = False  # among the file's columns
    unread: tuple[str, ...] = ()  # the columns in which it has long text that is not read
    own: dict[str, Any] = field(default_factory=dict)  # the cells that have no role, by their columns
    is_meant_short: bool = False  # whether the file says that its keys are short answers


def check(draft: Draft, number: int) -> Question:
    """The table row for the `number`th question of its file, which is also its id if it has none."""
    return check_file([draft], number)[0]


def check_file(
    drafts: Sequence[Draft], first_number: int, answer_as: AnswerAs | None = None
) -> list[Question]:
    """The table rows for the questions of one file, whose answers are all read in one way."""
    rows = [_row(draft, number) for number, draft in enumerate(drafts, first_number)]
    answered = [
        Answered(draft.place, row, row["answer"], draft.slots or row["labels"], draft.has_own_labels)
        for draft, row in zip(drafts, rows, strict=True)
        if row["answer"] and draft.options
    ]
    usually = drafts[0].usually if drafts else None
    for entry, key in zip(answered, keys_of(answered, answer_as, usually), strict=True):
        entry.question["answer"] = key
    for draft, row in zip(drafts, rows, strict=True):
        try:
            if not is_short(row["options"]) and (count := number_to_choose(row)) is not None:
                row["choose"] = count
        except ValueError as error:
            raise UserError(f"{draft.place}: {error}") from None
    return rows


def _row(draft: Draft, number: int) -> Question:
    """With the answer as it is written."""
    try:
        keys = _keys(draft.answer)
        options = _options(draft.options) if draft.options not in (None, []) else [""]
        row: Question = {
            "id": _optional(draft.id, "the id") or str(number),
            "question": _required(draft.question, "the question"),
            "options": options,
            "labels": _labels(draft.labels or None, len(options)),
            "answer": "; ".join(keys) or None,
            "passage": _optional(draft.passage, "the passage"),
            "group": None if isinstance(draft.group, list | dict) else _optional(draft.group, "the group"),
            "document": None
            if isinstance(draft.document, dict)
            else _optional(draft.document, "the document"),
        }
    except ValueError as error:
        raise UserError(f"{draft.place}: {error}") from None
    if not is_short(options) or not keys:
        return row
    if len(keys) == 1 and (label := {"true": "A", "false": "B"}.get(keys[0].lower())):
        return row | {"options": ["True", "False"], "labels": ["A", "B"], "answer": label}
    return row | {"answer": keys[0], "answers": keys}


def _keys(answer: Any) -> list[str]:
    texts = (_optional(it, "the answer") for it in (answer if isinstance(answer, list) else [answer]))
    return list(dict.fromkeys(filter(None, texts)))


def _optional(value: Any, what: str) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str | int | float):
        raise ValueError(f"{what} is a {type(value).__name__}. Write it as text.")
    # Text that is pasted from a web page has no-break spaces, which a model reads as other tokens.
    text = re.sub("\r\n?", "\n", str(value)).replace("\N{NO-BREAK SPACE}", " ").strip()
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"{what} has {len(text):,} characters. Shorten it to {MAX_CHARACTERS:,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{what} holds half of a surrogate pair. Remove or complete it.") from None
    return text or None


def _required(value: Any, what: str) -> str:
    if text := _optional(value, what):
        return text
    raise ValueError(f"{what} is empty or missing. Add it, or remove the question.")


def _options(options: Any) -> list[str]:
    if not isinstance(options, list):
        raise ValueError("the options are no list. Give a list of them.")
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise ValueError(f"the question has {len(options)} option(s). Give 2 to {MAX_OPTIONS}, or none.")
    if None in options:
        raise ValueError(f"option {options.index(None) + 1} has no text. Add it, or remove the option.")
    # An empty option is kept: RACE has some.
    return [_optional(option, "an option") or "" for option in options]


def _labels(given: Any, count: int) -> list[str]:
    if given is None:
        return list(ascii_uppercase[:count])
    if not isinstance(given, list) or len(given) != count:
        raise ValueError(f"the question has {count} options. Give a list of as many labels.")
    labels = [_required(label, "an option's label") for label in given]
    if len(set(labels)) < count or any(";" in label for label in labels):
        raise ValueError(f"the labels are {', '.join(labels)}. Make them distinct, and free of ';'.")
    return labels
