"""Finds the sentence that settles a question, among those that were read. If none does, nothing is cited."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from anchorqa.answering.claims import Candidate, Case, claims_of
from anchorqa.answering.finished import Finished
from anchorqa.contexts.schema import Passage

if TYPE_CHECKING:
    from anchorqa.models.encoders import PairScorer

# What the cross-encoder's logit gains if all of the answer's words, or all of the question's, are found.
WORDS_WEIGHT = 6


class Judge:
    """A sentence must name the chosen option, and bear on the question."""

    def __init__(self, model: Path, threshold: float, threads: int):
        self.model = model
        self.threshold = threshold
        self.threads = threads

    @classmethod
    def of(cls, run: Finished, threads: int) -> Self | None:
        """None if the run has no judge, or if only its scores were made and the model was never fetched."""
        step = run.recipe.judge
        if not step or not run.place_of(step.model).exists():
            return None
        return cls(run.place_of(step.model), step.threshold, threads)

    def warm_up(self) -> None:
        self._scorer.score(["What is water?"], ["Water is melted ice."])

    def cite(self, cases: Sequence[Case]) -> list[Passage | None]:
        """For each case, a passage whose quotation is one sentence, or None if the case is not covered."""
        by_case = list(map(claims_of, cases))
        relevance = self._relevance([it for claims in by_case for claim in claims for it in claim])

        def support(candidate: Candidate) -> float:
            return relevance[candidate.claim, candidate.sentence["text"]] + WORDS_WEIGHT * candidate.found

        cited: list[Passage | None] = []
        for claims in by_case:
            best = [max(candidates, key=support) for candidates in claims if candidates]
            passing = [candidate for candidate in best if support(candidate) >= self.threshold]
            # Two true options settle "all of these".
            is_settled = passing and len(passing) >= min(len(claims), 2)
            cited.append(max(passing, key=support).sentence if is_settled else None)
        return cited

    def _relevance(self, candidates: list[Candidate]) -> dict[tuple[str, str], float]:
        pairs = sorted({(candidate.claim, candidate.sentence["text"]) for candidate in candidates})
        if not pairs:
            return {}
        claims, texts = zip(*pairs, strict=True)
        return dict(zip(pairs, self._scorer.score(claims, texts).tolist(), strict=True))

    @cached_property
    def _scorer(self) -> "PairScorer":
        from anchorqa.models.encoders import PairScorer  # a run without evidence need not wait for it

        return PairScorer(self.model, max_length=256, precision="fp32", threads=self.threads)
