"""The one schema of all questions."""

from collections.abc import Sized
from pathlib import Path
from typing import NotRequired, TypedDict, TypeVar

import numpy as np

from anchorqa.runtime.tables import declare_rows, read_rows

ANY_NUMBER = 0  # as a question's `choose`


class Question(TypedDict):
    """One that asks for a short answer has one empty option, so evidence is gathered as for any other."""

    id: str
    question: str
    options: list[str]
    labels: list[str]  # one for each option
    answer: str | None  # the labels of the right options, joined by ";", or else the first of `answers`
    passage: str | None
    group: str | None
    # Earlier releases did not store these.
    document: NotRequired[str | None]  # the only one that is searched
    choose: NotRequired[int | None]  # how many options are right, if that may be more than one
    answers: NotRequired[list[str] | None]  # the short answers that count as right


class OwnColumns(TypedDict):
    """The cells of a question's row that have no role. They stand apart, so that no reader is handed them."""

    names: list[str]
    cells: list[str]


Q = TypeVar("Q", bound=Question)
QUESTIONS = declare_rows(1, Question)
OWN_COLUMNS = declare_rows(1, OwnColumns)


def is_short(options: Sized) -> bool:
    """Whether these are the options, or the labels, of a question that asks for a short answer."""
    return len(options) == 1


def key_index(row: Question) -> int | None:
    """The place of the one right option. Only questions that have one are trained or fitted on."""
    has_one = row["answer"] in row["labels"] and not is_short(row["labels"])
    return row["labels"].index(str(row["answer"])) if has_one else None


def with_one_key(table: Path) -> np.ndarray:
    """The numbers of those rows, in any table with the question columns."""
    rows = read_rows(table, QUESTIONS, ["labels", "answer"])
    return np.flatnonzero([key_index(row) is not None for row in rows])


def without_answer(row: Q) -> Q:
    """What retrievers, sources and scorers are shown, so that none can read the key by mistake."""
    hidden = row.copy()
    hidden["answer"] = None
    if "answers" in hidden:
        hidden["answers"] = None
    return hidden
