"""Compares an ensemble's answers with those of its closed-book baseline."""

from collections.abc import Sequence
from pathlib import Path

from anchorqa.evaluation.schema import ANSWERS, AnswerRow
from anchorqa.runtime.tables import read_rows


def effects_of_evidence(answers: Sequence[AnswerRow], closed_book: Path) -> list[int] | None:
    """1 where `answers` fix the baseline's, and -1 where they break it. None if the two do not compare."""
    baseline = list(read_rows(closed_book, ANSWERS))
    asked = [[(row["id"], row.get("content"), row["answer"]) for row in rows] for rows in (answers, baseline)]
    if asked[0] != asked[1] or not any(row["answer"] for row in answers):
        return None
    return [
        0 if row.get("is_trained_on") else (row["credit"] == 1) - (before["credit"] == 1)
        for row, before in zip(answers, baseline, strict=True)
    ]
