"""The table of an ensemble's answers."""

from typing import TypedDict

from anchorqa.runtime.tables import declare_rows


class AnswerRow(TypedDict):
    id: str
    labels: list[str]
    scores: list[float]  # one for each option
    prediction: str
    answer: str | None
    credit: float | None
    member_scores: list[list[float]]  # for each member of the ensemble's JSON


ANSWERS = declare_rows(1, AnswerRow)
