"""Labels claims as supported, contradicted or not stated by what was read. docs/citations.md has the method.

A cross-encoder ranks the sentences, and an NLI model finds the fewest that entail the claim. Where those two
leave a doubt, the reader is asked too.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from anchorqa.contexts.schema import Passage
from anchorqa.reader.verification.claims import Claim, Finding, Label
from anchorqa.reader.verification.sentences import as_text, chain_to, statements
from anchorqa.reader.verification.settings import VerifierStep
from anchorqa.runtime.steps import Locate

if TYPE_CHECKING:
    from anchorqa.models.encoders import NliScorer, PairScorer

MAX_SENTENCES = 3
# All of these are in log odds.
RELEVANCE_WEIGHT = 0.25
IRRELEVANT = -3.0  # below this relevance, a text supports nothing, although it may hold the answer's words
CLEARANCE = 1.0  # above the threshold, with which a citation needs no further sentence
SENTENCE_COST = 0.5  # short of that, what a further sentence must add to the support
LINK_GAIN = 2.0  # of relevance, from which a sentence needs the links that led to it
DOUBT = 4.0  # within this of the threshold, the reader is asked
LEAST_CONTRADICTION = 2.0
MOST_SUPPORT = -3.0  # of a claim that is contradicted, in any of the sentences
LEAST_RELEVANCE = 3.0  # of a text that contradicts
LEAST_ANSWERED = -2.0  # an NLI model also finds a contradiction in a text about another thing


class AnswersYesOrNo(Protocol):
    def log_odds_of_yes(self, questions: Sequence[str]) -> list[float]: ...


class Candidate(NamedTuple):
    sentences: list[Passage]
    relevance: float
    entailment: float
    contradiction: float

    def support(self, stated: float | None = None) -> float:
        """`stated` is the reader's opinion, which counts as much as the NLI model's."""
        opinion = self.entailment if stated is None else (self.entailment + stated) / 2
        return opinion + RELEVANCE_WEIGHT * self.relevance if self.relevance > IRRELEVANT else -2 * DOUBT


class Verifier:
    """Its models are loaded with the first claim that has any text."""

    def __init__(
        self, step: VerifierStep, reader: AnswersYesOrNo | None, threads: int, locate: Locate = Path
    ):
        self.step = step
        self.reader = reader if step.ask_reader else None
        self.threads = threads
        self.locate = locate

    def load_models(self) -> None:
        _ = self._ranker, self._nli

    def verify(self, claims: Sequence[Claim]) -> list[Finding]:
        by_claim = dict(enumerate(self._candidates(claims)))
        enough = self.step.threshold + CLEARANCE
        best = {
            number: _shortest(candidates, enough) for number, candidates in by_claim.items() if candidates
        }
        supports = self._supports(claims, best)
        unsupported = {number: by_claim[number] for number, it in supports.items() if it <= MOST_SUPPORT}
        denials = self._denials(claims, unsupported)

        def finding(number: int) -> Finding:
            support = supports.get(number)
            if support is not None and support >= self.step.threshold:
                return Finding(Label.SUPPORTED, best[number].sentences, support)
            if number in denials:
                return Finding(Label.CONTRADICTED, denials[number].sentences, support)
            return Finding(Label.NOT_STATED, (), support)

        return list(map(finding, by_claim))

    def _candidates(self, claims: Sequence[Claim]) -> list[list[Candidate]]:
        by_claim = [statements(claim.passages, claim.row) for claim in claims]
        if not any(by_claim):
            return [[] for _ in claims]
        singles = [[[sentence] for sentence in sentences] for sentences in by_claim]
        relevance_of_singles = iter(self._ranker.score(*_texts(claims, singles)).tolist())
        groups = []
        for sentences in by_claim:
            scores = list(islice(relevance_of_singles, len(sentences)))
            order = sorted(range(len(sentences)), key=lambda index: -scores[index])
            groups.append(_groups([sentences[index] for index in order]))
        hypotheses, premises = _texts(claims, groups)
        relevance = iter(self._ranker.score(hypotheses, premises).tolist())
        odds = iter(self._nli.log_odds(premises, hypotheses).tolist())

        def candidate(claim: Claim, sentences: list[Passage]) -> Candidate:
            entailment, contradiction = next(odds)
            if claim.truth is False:  # it claims the opposite of the question's words
                entailment, contradiction = contradiction, entailment
            return Candidate(sentences, next(relevance), entailment, contradiction)

        return [
            [candidate(claim, it) for it in of_claim] for claim, of_claim in zip(claims, groups, strict=True)
        ]

    def _supports(self, claims: Sequence[Claim], best: dict[int, Candidate]) -> dict[int, float]:
        """By the number of the claim, as `best` is."""
        in_doubt = {
            number: it for number, it in best.items() if abs(it.support() - self.step.threshold) < DOUBT
        }
        stated = self._ask(
            {
                number: claims[number].asking_if_stated(as_text(it.sentences))
                for number, it in in_doubt.items()
            }
        )
        return {number: candidate.support(stated.get(number)) for number, candidate in best.items()}

    def _denials(self, claims: Sequence[Claim], by_claim: dict[int, list[Candidate]]) -> dict[int, Candidate]:
        """The shortest text that contradicts each claim, where there is one."""
        denials = {
            number: min(denying, key=lambda it: (len(it.sentences), -it.contradiction))
            for number, candidates in by_claim.items()
            if (denying := list(filter(_may_contradict, candidates)))
        }
        answered = self._ask(
            {
                number: claims[number].asking_if_answered(as_text(denial.sentences))
                for number, denial in denials.items()
                if claims[number].truth is None
            }
        )
        return {number: it for number, it in denials.items() if answered.get(number, 0) >= LEAST_ANSWERED}

    def _ask(self, questions: dict[int, str]) -> dict[int, float]:
        if not (self.reader and questions):
            return {}
        return dict(zip(questions, self.reader.log_odds_of_yes(list(questions.values())), strict=True))

    @cached_property
    def _ranker(self) -> "PairScorer":
        from anchorqa.models.encoders import PairScorer  # a run without evidence need not wait for it

        return PairScorer(
            self.locate(self.step.ranker), max_length=384, precision="auto", threads=self.threads
        )

    @cached_property
    def _nli(self) -> "NliScorer":
        from anchorqa.models.encoders import NliScorer

        return NliScorer(self.locate(self.step.nli), max_length=512, precision="auto", threads=self.threads)


def _texts(claims: Sequence[Claim], groups: list[list[list[Passage]]]) -> tuple[list[str], list[str]]:
    """A hypothesis and a premise for each group of sentences of each claim."""
    hypotheses = [claim.hypothesis for claim, of_claim in zip(claims, groups, strict=True) for _ in of_claim]
    return hypotheses, [as_text(group) for of_claim in groups for group in of_claim]


def _groups(ranked: list[Passage]) -> list[list[Passage]]:
    """What may be cited: one of the best sentences, alone or with its chain, or the best two or three."""
    best = ranked[:MAX_SENTENCES]
    chains = [chain for sentence in best if 1 < len(chain := chain_to(sentence, ranked)) <= MAX_SENTENCES]
    groups = [
        *([sentence] for sentence in best[:2]),
        *chains,
        *(best[:count] for count in range(2, len(best) + 1)),
    ]
    return list({frozenset(it["text"] for it in group): group for group in reversed(groups)}.values())


def _shortest(candidates: list[Candidate], enough: float) -> Candidate:
    """The shortest that has enough support, or else the one that comes nearest."""

    def needs_its_chain(single: Candidate) -> bool:
        chains = (
            it for it in candidates if it.sentences[-1:] == single.sentences and it.sentences[-1].get("via")
        )
        return any(chain.relevance > single.relevance + LINK_GAIN for chain in chains)

    whole = [it for it in candidates if not needs_its_chain(it)]
    if sufficient := [it for it in whole if it.support() >= enough]:
        return min(sufficient, key=lambda it: (len(it.sentences), -it.support()))
    return max(whole, key=lambda it: it.support() - SENTENCE_COST * len(it.sentences))


def _may_contradict(candidate: Candidate) -> bool:
    return candidate.contradiction >= LEAST_CONTRADICTION and candidate.relevance >= LEAST_RELEVANCE
