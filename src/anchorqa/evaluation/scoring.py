"""Credit and accuracy, by the rules of the Aristo leaderboard."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anchorqa.evaluation.result import Accuracy
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.questions.schema import Question
from anchorqa.reader.predictions import PREDICTIONS, Prediction
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import accuracy_interval
from anchorqa.runtime.tables import read_rows

Scores = Sequence[np.ndarray]
Keyed = Question | AnswerRow  # either has `id`, `labels` and `answer`


def read_predictions(path: Path, questions: Sequence[Keyed]) -> list[Prediction]:
    rows = list(read_rows(path, PREDICTIONS, ["id", "scores", "unanswered", "is_bare", "reply"]))
    if [row["id"] for row in rows] != [question["id"] for question in questions]:
        raise UserError(f"{path} answers other questions than the split holds. Delete it and run again.")
    return rows


def scores_in(predictions: Sequence[Prediction]) -> Scores:
    return [np.array(row["scores"]) for row in predictions]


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


def credits_of(predictions: Sequence[Prediction], questions: Sequence[Keyed]) -> np.ndarray:
    """A question that was not answered earns 0, although all its options tie."""
    return credits(scores_in(predictions), questions) * [not row.get("unanswered") for row in predictions]


def accuracy(earned: np.ndarray, identities: np.ndarray) -> Accuracy:
    """Over the questions whose credit is not NaN."""
    is_scored = ~np.isnan(earned)
    if not is_scored.any():
        return Accuracy(accuracy=None, ci95=None)
    mean, low, high = accuracy_interval(earned[is_scored], identities[is_scored])
    return Accuracy(accuracy=mean, ci95=(low, high))


def weighted_mean(members: Sequence[Scores], weights: Sequence[float]) -> Scores:
    return [np.average(rows, axis=0, weights=weights) for rows in zip(*members, strict=True)]
