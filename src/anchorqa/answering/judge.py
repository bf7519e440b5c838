"""Finds the sentence that settles a question, among those that were read. If none does, nothing is cited."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from anchorqa.answering.finished import Finished
from anchorqa.contexts.relevance import all_stems, stems
from anchorqa.contexts.schema import Piece, quotation
from anchorqa.documents.paragraphs import Paragraph
from anchorqa.questions.schema import Question
from anchorqa.reader.tokens.listing import means_all
from anchorqa.retrieval.hits import MAX_QUESTION
from anchorqa.retrieval.passages import sentence_pieces

if TYPE_CHECKING:
    from anchorqa.models.encoders import PairScorer

LONGEST_QUOTE = 400  # characters
JUDGED = 6  # sentences for an answer, at most
# What the cross-encoder's logit gains if all of the answer's words, or all of the question's, are found.
WORDS_WEIGHT = 6
# No text is expected to hold these answers.
_VERDICTS = ("true", "false", "yes", "no")
_QUOTES = re.compile(rf"\S.{{0,{LONGEST_QUOTE - 1}}}(?=\s|$)|\S{{{LONGEST_QUOTE}}}", re.DOTALL)


class Case(NamedTuple):
    question: Question
    option: int  # the one that was chosen
    pieces: Sequence[Piece]  # as far as they were read


class _Candidate(NamedTuple):
    claim: str  # the question and an option
    sentence: Piece
    found: float  # the share of that option's words in the sentence, plus that of the question's in any piece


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

    def cite(self, cases: Sequence[Case]) -> list[Piece | None]:
        """For each case, a piece whose quotation is one sentence, or None if the case is not covered."""
        by_case = [[_candidates(case, option) for option in _claimed(case)] for case in cases]
        relevance = self._relevance([it for claims in by_case for claim in claims for it in claim])

        def support(candidate: _Candidate) -> float:
            return relevance[candidate.claim, candidate.sentence["text"]] + WORDS_WEIGHT * candidate.found

        cited: list[Piece | None] = []
        for claims in by_case:
            best = [max(candidates, key=support) for candidates in claims if candidates]
            passing = [candidate for candidate in best if support(candidate) >= self.threshold]
            # Two true options settle "all of these".
            is_settled = len(passing) >= min(len(claims), 2)
            cited.append(max(passing, key=support).sentence if is_settled else None)
        return cited

    def _relevance(self, candidates: list[_Candidate]) -> dict[tuple[str, str], float]:
        pairs = sorted({(candidate.claim, candidate.sentence["text"]) for candidate in candidates})
        if not pairs:
            return {}
        claims, texts = zip(*pairs, strict=True)
        return dict(zip(pairs, self._scorer.score(claims, texts).tolist(), strict=True))

    @cached_property
    def _scorer(self) -> "PairScorer":
        from anchorqa.models.encoders import PairScorer  # a run without evidence need not wait for it

        return PairScorer(self.model, max_length=256, precision="fp32", threads=self.threads)


def _claimed(case: Case) -> list[int]:
    """The options that the answer says are true."""
    options = case.question["options"]
    if means_all(options[case.option]):
        return [number for number in range(len(options)) if number != case.option]
    return [case.option]


def _candidates(case: Case, option: int) -> list[_Candidate]:
    row = case.question
    text = row["options"][option]
    claim = f"{row['question'][-MAX_QUESTION:]} {text}"
    words = _own_words(row)
    is_verdict = text.lower().strip(". ") in _VERDICTS
    asked = stems(row["question"][-MAX_QUESTION:])
    # Notes on iron may seem to answer a question on copper, but for that word, which they lack.
    known = _share(asked, " ".join(piece["text"] for piece in case.pieces))
    candidates = {}
    for sentence in (sentence for piece in case.pieces for sentence in sentences_of(piece)):
        named = [1.0 if is_verdict else _share(own, sentence["text"]) for own in words]
        has_rival = option == case.option and max(named) > 2 * named[option]
        if named[option] and not has_rival:
            candidates[sentence["text"]] = _Candidate(claim, sentence, named[option] + known)
    nearest = sorted(candidates, key=lambda text: -len(stems(text) & stems(claim)))
    return [candidates[text] for text in nearest[:JUDGED]]


def _share(words: frozenset[str], text: str) -> float:
    return len(words & all_stems(text)) / max(len(words), 1)


def _own_words(row: Question) -> list[frozenset[str]]:
    """The stems that tell each option from the others. Stop words count only for one that has no more."""
    shared = frozenset.intersection(*map(all_stems, row["options"]))
    asked = stems(row["question"])
    return [(stems(option) - shared - asked) or (all_stems(option) - shared) for option in row["options"]]


def sentences_of(piece: Piece) -> Iterator[Piece]:
    """Each keeps the piece's context, and its quotation stands letter for letter in the piece's."""
    context = piece["text"][: piece.get("quote_start") or 0]
    for lead_in, sentence in sentence_pieces(Paragraph(quotation(piece))):
        for quote in _QUOTES.findall(sentence):
            if not quote.endswith("?"):  # a review question states nothing
                yield {**piece, "text": context + lead_in + quote, "quote_start": len(context + lead_in)}
