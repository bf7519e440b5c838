"""The table of an ensemble's answers."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

import numpy as np

from anchorqa.questions.schema import Question
from anchorqa.runtime.digests import text_digest
from anchorqa.runtime.tables import declare_rows


class AnswerRow(TypedDict):
    id: str
    labels: list[str]
    scores: list[float]  # one for each option
    prediction: (
        str  # the chosen labels and all that tie, joined by ";"; or a short answer. Empty if there is none
    )
    answer: str | None
    credit: float | None
    member_scores: list[list[float]]  # for each member of the ensemble's JSON
    # Earlier releases did not store all of these.
    content: NotRequired[str]  # a digest of the question, its passage and its options
    group: NotRequired[str | None]
    identity: NotRequired[str]  # a digest that copies of a question share
    is_trained_on: NotRequired[bool]  # a member's training set holds it, so no accuracy counts it
    is_bare: NotRequired[bool]  # the softmax of `scores` is no confidence, as where no member gave one
    unanswered: NotRequired[str | None]  # the reason
    choose: NotRequired[int | None]  # as in the table of questions
    f1: NotRequired[float | None]  # of a short answer, whose `credit` is its exact match


ANSWERS = declare_rows(1, AnswerRow)


def content_of(question: Question) -> str:
    return text_digest([question["passage"], question["question"], question["options"]])[:16]


def stored_identities(rows: Iterable[AnswerRow]) -> np.ndarray:
    """A table without `identity` shows only the exact copies, and one without `content` none."""
    return np.array([row.get("identity") or row.get("content") or row["id"] for row in rows])


def probabilities_of(row: AnswerRow) -> np.ndarray | None:
    """Of each option, if the ensemble has a confidence in its answer."""
    from scipy.special import softmax  # `show` need not wait for the import

    return None if row.get("is_bare") else softmax(row["scores"])
