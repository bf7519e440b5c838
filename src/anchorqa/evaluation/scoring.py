"""Credit and accuracy, by the rules of the Aristo leaderboard."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from anchorqa.evaluation.schema import AnswerRow
from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.reader.predictions import PREDICTIONS
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import wilson
from anchorqa.runtime.tables import read_rows

Scores = Sequence[np.ndarray]
Keyed = Question | AnswerRow  # either has `id`, `labels` and `answer`


def read_scores(path: Path, questions: Sequence[Keyed]) -> Scores:
    rows = list(read_rows(path, PREDICTIONS, ["id", "scores"]))
    if [row["id"] for row in rows] != [question["id"] for question in questions]:
        raise UserError(f"{path} answers other questions than the split holds. Delete it and run again.")
    return [np.array(row["scores"]) for row in rows]


def chosen(scores: np.ndarray, labels: Sequence[str]) -> list[str]:
    """The label of the best option, or all that tie for it."""
    return [label for label, is_best in zip(labels, scores == scores.max(), strict=True) if is_best]


def credits(scores: Scores, questions: Sequence[Keyed]) -> np.ndarray:
    """1/k where the key is among k best options, else 0. NaN for a question without a key."""
    picks = (chosen(row, question["labels"]) for row, question in zip(scores, questions, strict=True))
    keys = (question["answer"] for question in questions)
    return np.array(
        [(key in pick) / len(pick) if key else np.nan for pick, key in zip(picks, keys, strict=True)]
    )


def accuracy(earned: np.ndarray) -> dict[str, Any]:
    """The accuracy over the questions that have a key, with its interval."""
    keyed = earned[~np.isnan(earned)]
    if not len(keyed):
        return {"accuracy": None, "ci95": None}
    return {"accuracy": float(keyed.mean()), "ci95": list(wilson(float(keyed.sum()), len(keyed)))}


def weighted_mean(members: Sequence[Scores], weights: Sequence[float]) -> Scores:
    return [np.average(rows, axis=0, weights=weights) for rows in zip(*members, strict=True)]


def keyed_credits(questions: Path, predictions: Sequence[Path]) -> np.ndarray:
    """Credits with a row for each file of predictions, and a column for each question with a key."""
    asked = list(read_rows(questions, QUESTIONS, ["id", "labels", "answer"]))
    if not any(keyed := [bool(question["answer"]) for question in asked]):
        raise UserError(f"{questions} has no answers, so it has no accuracy. Leave this data set out.")
    return np.array([credits(read_scores(path, asked), asked)[keyed] for path in predictions])
