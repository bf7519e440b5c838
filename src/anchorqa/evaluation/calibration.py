"""Puts members of different kinds on one scale: a temperature and a weight for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from anchorqa.evaluation.scoring import Scores, weighted_mean
from anchorqa.questions.schema import Question

# The pull of the weights towards the configured ones, against a loss that is summed over questions.
PRIOR = 2.0


class Calibration(NamedTuple):
    temperatures: list[float]
    weights: list[float]

    def combine(self, members: Sequence[Scores]) -> Scores:
        """Logits whose softmax is calibrated: the weighted sum of the members' tempered scores."""
        factors = np.divide(self.weights, self.temperatures)
        return [factors @ [row - row.mean() for row in rows] for rows in zip(*members, strict=True)]


def fit(members: Sequence[Scores], keyed: Sequence[Question], given: Sequence[float]) -> Calibration:
    """Each temperature by likelihood alone, and then all weights together. A given weight of 0 stays 0."""
    keys = np.array([row["labels"].index(row["answer"] or "") for row in keyed])
    table = np.zeros((len(members), len(keyed), max(len(row["labels"]) for row in keyed)))
    padding = np.full(table.shape[1:], -np.inf)
    for index in range(len(keyed)):
        rows = np.array([member[index] for member in members])
        table[:, index, : rows.shape[1]] = rows - rows.mean(axis=1, keepdims=True)
        padding[index, : rows.shape[1]] = 0

    def loss(logits: np.ndarray) -> float:
        return -special.log_softmax(logits + padding, axis=1)[np.arange(len(keys)), keys].sum()

    def temperature(scores: np.ndarray) -> float:
        spread = scores.std() or 1.0
        best = optimize.minimize_scalar(
            lambda x: loss(scores / spread / np.exp(x)), bounds=(-3, 5), method="bounded"
        )
        return float(spread * np.exp(best.x))

    temperatures = [temperature(scores) for scores in table]
    tempered = table / np.array(temperatures)[:, None, None]
    start = np.divide(given, sum(given))
    best = optimize.minimize(
        lambda weights: loss(np.tensordot(weights, tempered, 1)) + PRIOR * np.sum((weights - start) ** 2),
        start,
        bounds=[(0, None if weight else 0) for weight in given],
    )
    return Calibration(temperatures, best.x.tolist() if best.x.any() else start.tolist())


def standardised(scores: np.ndarray, temperature: float) -> np.ndarray:
    """A member's scores for one question, with mean 0 and deviation 1.

    Two options would then always get 1 and -1. So theirs only approach that as their gap grows, and the
    member with the wider gap counts for more.
    """
    deviation = np.hypot(scores.std(), temperature) if len(scores) == 2 else scores.std()
    return (scores - scores.mean()) / (deviation or 1)


def combine(method: str, members: Sequence[Scores], calibration: Calibration) -> Scores:
    """The ensemble's scores, by the `calibration` that its JSON names."""
    if method == "none":
        pairs = zip(members, calibration.temperatures, strict=True)
        tempered = [[row / temperature for row in scores] for scores, temperature in pairs]
        return weighted_mean(tempered, calibration.weights)
    if method == "standardised":
        pairs = zip(members, calibration.temperatures, strict=True)
        on_one_scale = [[standardised(row, temperature) for row in scores] for scores, temperature in pairs]
        return weighted_mean(on_one_scale, calibration.weights)
    return calibration.combine(members)
