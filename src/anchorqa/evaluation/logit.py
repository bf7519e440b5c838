"""Combines members by a regularised conditional logit.

An option's logit is a weighted sum of features: each member's score, that score for each of the option's
characters, and the option's length. Weights may be negative, so a member that scores an option without the
question takes out what the option would have scored anyway.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from scipy import optimize, special

from anchorqa.evaluation.calibration import FOLDS, folds_of
from anchorqa.evaluation.scoring import Scores
from anchorqa.questions.schema import Question

LENGTH_FEATURES = 2


class Weights(TypedDict):
    members: list[list[float]]  # for each, the weight of its score and that of its score by characters
    length: list[float]  # of the option's characters, and of their logarithm


class Answered(NamedTuple):
    """Questions, and each member's scores for them."""

    questions: Sequence[Question]
    members: Sequence[Scores]

    def features(self) -> list[np.ndarray]:
        """For each question, a table of options by features. Centring its columns changes no softmax."""
        tables = []
        for index, row in enumerate(self.questions):
            characters = np.array([max(len(option), 1) for option in row["options"]])
            columns = [
                column for scores in self.members for column in (scores[index], scores[index] / characters)
            ]
            table = np.array([*columns, characters, np.log1p(characters)], dtype=float).T
            tables.append(table - table.mean(axis=0))
        return tables

    def keyed(self) -> list[tuple[np.ndarray, int] | None]:
        """Each question's features and the place of its answer, if it has one."""
        pairs = zip(self.features(), self.questions, strict=True)
        return [
            (table, row["labels"].index(row["answer"])) if row["answer"] else None for table, row in pairs
        ]


def fit_logit(sets: Sequence[Answered], used: Sequence[bool], penalty: float) -> tuple[Weights, list[float]]:
    """The weights, and each member's share in moving the logits. One that is not `used` gets 0."""
    cases = [case for answered in sets for case in answered.keyed() if case]
    vector = _fit(cases, used, penalty)
    by_member = vector[:-LENGTH_FEATURES].reshape(-1, 2)
    terms = (np.vstack([table for table, _ in cases]) * vector)[:, :-LENGTH_FEATURES]
    spreads = terms.reshape(len(terms), -1, 2).sum(axis=2).std(axis=0)
    shares = spreads / spreads.sum() if spreads.any() else np.divide(used, sum(used))
    return {"members": by_member.tolist(), "length": vector[-LENGTH_FEATURES:].tolist()}, shares.tolist()


def logits(answered: Answered, weights: Weights) -> Scores:
    vector = np.array([*np.ravel(weights["members"]), *weights["length"]])
    return [table @ vector for table in answered.features()]


def cross_validated_logits(
    answered: Answered, others: Sequence[Answered], used: Sequence[bool], penalty: float
) -> Scores:
    """Each question's logits under a fit on `others` and on the folds of `answered` that do not hold it."""
    folds = folds_of(answered.questions)
    cases = answered.keyed()
    always = [case for other in others for case in other.keyed() if case]
    vectors = [
        _fit(
            [
                *always,
                *(case for case, its_fold in zip(cases, folds, strict=True) if case and its_fold != fold),
            ],
            used,
            penalty,
        )
        for fold in range(FOLDS)
    ]
    return [table @ vectors[fold] for table, fold in zip(answered.features(), folds, strict=True)]


def _fit(cases: Sequence[tuple[np.ndarray, int]], used: Sequence[bool], penalty: float) -> np.ndarray:
    """Minimise the summed loss plus penalty × |w|² / 2, with features scaled to deviation 1."""
    deviations = np.vstack([table for table, _ in cases]).std(axis=0)
    is_live = np.array([*np.repeat(used, 2), *[True] * LENGTH_FEATURES]) & (deviations > 1e-9)
    scale = np.divide(1, deviations, where=is_live, out=np.zeros_like(deviations))
    features = np.zeros((len(cases), max(len(table) for table, _ in cases), len(scale)))
    padding = np.full(features.shape[:2], -np.inf)
    for number, (table, _) in enumerate(cases):
        features[number, : len(table)] = table * scale
        padding[number, : len(table)] = 0
    of_answers = sum(features[number, answer] for number, (_, answer) in enumerate(cases))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights + padding
        value = (
            special.logsumexp(scores, axis=1).sum() - of_answers @ weights + penalty * weights @ weights / 2
        )
        expected = np.einsum("qo,qof->f", special.softmax(scores, axis=1), features)
        return value, expected - of_answers + penalty * weights

    return optimize.minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x * scale
