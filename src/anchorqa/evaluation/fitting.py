"""The one rule of every fit: no answer helps to score its own question.

A question that stands in a fitting set is scored by the fit that leaves its fold out, and any other by the
whole fit. The folds follow from the fitting sets alone, so a question's scores are the same whichever
questions are answered with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from anchorqa.evaluation import calibration
from anchorqa.evaluation.calibration import Calibration
from anchorqa.evaluation.copies import identity_of
from anchorqa.evaluation.logit import Answered, fit_logit, logits
from anchorqa.evaluation.result import LogitWeights
from anchorqa.evaluation.scoring import Scores
from anchorqa.questions.schema import Question, key_index

FOLDS = 5


@dataclass(frozen=True)
class Combination:
    """A way to turn the members' scores into the ensemble's. It treats each question by itself."""

    method: str  # the `calibration` of an ensemble's JSON
    calibration: Calibration  # with a logit, its weights are the members' shares
    logit: LogitWeights | None = None

    def scores(self, answered: Answered) -> Scores:
        if self.logit:
            return logits(answered, self.logit)
        return calibration.combine(self.method, answered.members, self.calibration)


def fit_combination(keyed: Answered, given: Sequence[float], penalty: float | None) -> Combination:
    """A conditional logit if it has a `penalty`, and otherwise temperatures and weights."""
    if penalty is None:
        return Combination("fitted", calibration.fit(keyed.members, keyed.questions, given))
    weights, shares = fit_logit(keyed, given, penalty)
    return Combination("fitted", Calibration([1.0] * len(shares), shares), weights)


class Folds:
    """The fitting sets' questions with one right option, each once, assigned to folds by a fixed seed."""

    def __init__(self, sets: Sequence[Answered]):
        questions = [row for answered in sets for row in answered.questions]
        by_member = zip(*(answered.members for answered in sets), strict=True)
        members = [[row for scores in by_set for row in scores] for by_set in by_member]
        first_copies: dict[str, int] = {}
        for number, row in enumerate(questions):
            if key_index(row) is not None:
                first_copies.setdefault(identity_of(row), number)
        self.keyed = Answered(questions, members).only(list(first_copies.values()))
        places = np.argsort(np.random.default_rng(0).permutation(len(first_copies)))
        self._folds = dict(zip(first_copies, (places % FOLDS).tolist(), strict=True))

    def fold_of(self, question: Question) -> int | None:
        return self._folds.get(identity_of(question))

    def without(self, fold: int | None) -> Answered:
        return self.keyed.only([number for number, own in enumerate(self._folds.values()) if own != fold])

    def fits(
        self, questions: Sequence[Question], fit: Callable[[Answered], Combination]
    ) -> tuple[Combination, list[Combination]]:
        """The whole fit, and the one that may score each of `questions`."""
        fit_without = cache(lambda fold: fit(self.without(fold)))
        return fit_without(None), [fit_without(self.fold_of(row)) for row in questions]
