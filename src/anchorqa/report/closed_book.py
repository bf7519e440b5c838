"""Compares an ensemble's answers with those of its closed-book baseline."""

from collections.abc import Sequence
from pathlib import Path

from anchorqa.evaluation.schema import ANSWERS, AnswerRow
from anchorqa.runtime.tables import read_rows


def baseline_answers(answers: Sequence[AnswerRow], closed_book: Path) -> list[AnswerRow] | None:
    """None if the two runs do not compare."""
    baseline = list(read_rows(closed_book, ANSWERS))
    asked = [[(row["id"], row.get("content"), row["answer"]) for row in rows] for rows in (answers, baseline)]
    return baseline if asked[0] == asked[1] and any(row["answer"] for row in answers) else None


def effect_of_evidence(answer: AnswerRow, before: AnswerRow) -> int:
    """1 where it fixes the baseline's answer, and -1 where it breaks it."""
    return 0 if answer.get("is_trained_on") else (answer["credit"] == 1) - (before["credit"] == 1)


def accuracy_of(answers: Sequence[AnswerRow]) -> float | None:
    earned = [row["credit"] for row in answers if row["credit"] is not None and not row.get("is_trained_on")]
    return sum(earned) / len(earned) if earned else None
