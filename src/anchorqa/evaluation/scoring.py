"""Credit and accuracy, by the rules of the Aristo leaderboard."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anchorqa.evaluation.result import Accuracy
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.evaluation.short_answers import exact_match
from anchorqa.questions.schema import ANY_NUMBER, Question, is_short
from anchorqa.reader.predictions import PREDICTIONS, Prediction
from anchorqa.reader.several import chosen_options
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import accuracy_interval
from anchorqa.runtime.tables import read_rows

Scores = Sequence[np.ndarray]
Keyed = Question | AnswerRow  # either has `id`, `labels` and `answer`


def read_predictions(path: Path, questions: Sequence[Keyed]) -> list[Prediction]:
    rows = list(read_rows(path, PREDICTIONS, ["id", "scores", "unanswered", "is_bare", "reply", "text"]))
    if [row["id"] for row in rows] != [question["id"] for question in questions]:
        raise UserError(f"{path} answers other questions than the split holds. Delete it and run again.")
    return rows


def scores_in(predictions: Sequence[Prediction]) -> Scores:
    return [np.array(row["scores"]) for row in predictions]


def chosen(scores: np.ndarray, question: Keyed) -> list[str]:
    """The labels of the best options, as many as the question asks for, and all that tie with them."""
    pairs = zip(question["labels"], chosen_options(scores, question.get("choose")), strict=True)
    return [label for label, is_chosen in pairs if is_chosen]


def credits(scores: Scores, questions: Sequence[Keyed]) -> np.ndarray:
    """1/k where the key is among k best options, else 0. Several right options count only as a whole set.

    It is NaN for a question without a key, and 0 for one that asks for a short answer.
    """

    def credit(picks: list[str], question: Keyed) -> float:
        if not (key := question["answer"]):
            return np.nan
        if question.get("choose") is not None:
            return float(picks == key.split(";"))
        return 0.0 if is_short(question["labels"]) else (key in picks) / len(picks)

    return np.array([credit(chosen(*pair), pair[1]) for pair in zip(scores, questions, strict=True)])


def credits_of(predictions: Sequence[Prediction], questions: Sequence[Question]) -> np.ndarray:
    """A question that was not answered earns 0, although all its options tie."""
    earned = credits(scores_in(predictions), questions) * [not row.get("unanswered") for row in predictions]
    for index, (prediction, question) in enumerate(zip(predictions, questions, strict=True)):
        if accepted := question.get("answers"):
            earned[index] = exact_match(prediction.get("text") or "", accepted)
    return earned


def chance_of(question: Question) -> float:
    options, choose = len(question["labels"]), question.get("choose")
    if is_short(question["labels"]):
        return 0.0
    return 1 / (2**options - 1 if choose == ANY_NUMBER else math.comb(options, choose or 1))


def accuracy(earned: np.ndarray, identities: np.ndarray) -> Accuracy:
    """Over the questions whose credit is not NaN."""
    is_scored = ~np.isnan(earned)
    if not is_scored.any():
        return Accuracy(accuracy=None, ci95=None)
    mean, low, high = accuracy_interval(earned[is_scored], identities[is_scored])
    return Accuracy(accuracy=mean, ci95=(low, high))


def weighted_mean(members: Sequence[Scores], weights: Sequence[float]) -> Scores:
    return [np.average(rows, axis=0, weights=weights) for rows in zip(*members, strict=True)]
