"""Combines members by a conditional logit that is regularised towards their plain sum.

An option's logit is a weighted sum of features: each member's score, that score for each of the option's
characters, and the option's length. Weights may be negative, so a member that scores an option without the
question takes out what the option would have scored anyway.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from anchorqa.evaluation.result import LogitWeights
from anchorqa.evaluation.scoring import Scores
from anchorqa.questions.schema import Question

LENGTH_FEATURES = 2
# Multiples of the configured penalty, of which the most probable is used. Before the answers are seen, each
# is twice as probable as the one before it, so it takes evidence to leave the plain sum.
PENALTY_FACTORS = (1, 4, 16, 64, 256)
# A few unlucky answers must not turn the plain sum around.
MIN_WEIGHT_OF_SUM = 0.1


class Answered(NamedTuple):
    """Questions, and each member's scores for them."""

    questions: Sequence[Question]
    members: Sequence[Scores]

    def only(self, numbers: Sequence[int]) -> "Answered":
        return Answered(
            [self.questions[number] for number in numbers],
            [[scores[number] for number in numbers] for scores in self.members],
        )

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


def logits(answered: Answered, weights: LogitWeights) -> Scores:
    vector = np.array([*np.ravel(weights["members"]), *weights["length"]])
    return [table @ vector for table in answered.features()]


def fit_logit(keyed: Answered, given: Sequence[float], penalty: float) -> tuple[LogitWeights, list[float]]:
    """The weights, and each member's share in moving the logits. A `given` weight of 0 stays 0.

    The members' plain sum is one more feature, with a light penalty. So where the answers are too few to
    overcome the penalty on the others, the plain sum is what remains.
    """
    tables = keyed.features()
    options = np.vstack(tables)
    basis = _basis(options, given)
    answers = [row["labels"].index(row["answer"] or "") for row in keyed.questions]
    choices = _Choices([table @ basis for table in tables], answers)
    fits = [choices.fit(penalty, penalty * factor) for factor in PENALTY_FACTORS]
    log_posterior = [fit.log_evidence + step * np.log(2) for step, fit in enumerate(fits)]
    vector = basis @ fits[np.argmax(log_posterior)].weights
    terms = (options * vector)[:, :-LENGTH_FEATURES]
    spreads = terms.reshape(len(terms), -1, 2).sum(axis=2).std(axis=0)
    shares = spreads / spreads.sum() if spreads.any() else np.divide(given, sum(given))
    by_member = vector[:-LENGTH_FEATURES].reshape(-1, 2)
    return {"members": by_member.tolist(), "length": vector[-LENGTH_FEATURES:].tolist()}, shares.tolist()


def _basis(options: np.ndarray, given: Sequence[float]) -> np.ndarray:
    """The matrix that turns the features into the plain sum and then each feature, all of deviation 1."""
    plain_sum = np.zeros(options.shape[1])
    plain_sum[:-LENGTH_FEATURES:2] = np.divide(given, sum(given))
    is_used = [*(np.repeat(given, 2) > 0), *[True] * LENGTH_FEATURES]
    basis = np.column_stack([plain_sum, np.diag(is_used)])
    deviations = (options @ basis).std(axis=0)
    return np.divide(basis, deviations, where=deviations > 1e-9, out=np.zeros_like(basis))


class _Fit(NamedTuple):
    weights: np.ndarray
    log_evidence: float  # of the answers under this penalty, by Laplace's approximation


class _Choices:
    """The features of all questions in one array, padded to the most options. The first is the plain sum."""

    def __init__(self, tables: Sequence[np.ndarray], answers: Sequence[int]):
        self.features = np.zeros((len(tables), max(map(len, tables)), tables[0].shape[1]))
        self.padding = np.full(self.features.shape[:2], -np.inf)
        for number, table in enumerate(tables):
            self.features[number, : len(table)] = table
            self.padding[number, : len(table)] = 0
        self.of_answers = self.features[np.arange(len(tables)), answers].sum(axis=0)

    def fit(self, penalty_of_sum: float, penalty: float) -> _Fit:
        """Minimise the summed loss plus penalty × |w - start|² / 2, where `start` is the plain sum alone."""
        others = len(self.of_answers) - 1
        start = np.array([1.0, *[0.0] * others])
        penalties = np.array([penalty_of_sum, *[penalty] * others])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = self.features @ weights + self.padding
            pull = penalties * (weights - start)
            value = np.logaddexp.reduce(scores, axis=1).sum() - self.of_answers @ weights
            expected = np.einsum("qo,qof->f", special.softmax(scores, axis=1), self.features)
            return value + pull @ (weights - start) / 2, expected - self.of_answers + pull

        bounds = [(MIN_WEIGHT_OF_SUM, None), *[(None, None)] * others]
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
        sharpening = np.eye(others + 1) + self._curvature(best.x) / penalties
        return _Fit(best.x, -best.fun - np.linalg.slogdet(sharpening)[1] / 2)

    def _curvature(self, weights: np.ndarray) -> np.ndarray:
        """The second derivatives of the summed loss."""
        chances = special.softmax(self.features @ weights + self.padding, axis=1)[:, :, None]
        centred = self.features - (chances * self.features).sum(axis=1, keepdims=True)
        return np.tensordot(chances * centred, centred, axes=([0, 1], [0, 1]))
