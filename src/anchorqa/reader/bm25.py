"""The scorer that answers by retrieval alone, like the ARC paper's IR solver."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from anchorqa.reader.score import ScorerInput
from anchorqa.retrieval.lucene import Lucene
from anchorqa.retrieval.schema import Ranked


def option_score(question: str, option: str, hits: Ranked, terms: Callable[[str], frozenset[str]]) -> float:
    """The score of the best hit that shares a word with both the question and the option, or 0."""
    for sentence, score in zip(hits["sentences"], hits["scores"], strict=True):
        if terms(sentence) & terms(question) and terms(sentence) & terms(option):
            return score
    return 0.0


class Bm25Scorer:
    def __init__(self, java: Path):
        self.lucene = Lucene(java)

    def score(self, contexts: Sequence[ScorerInput]) -> Iterator[list[float]]:
        terms = cache(lambda text: frozenset(self.lucene.terms(text)))
        for row in contexts:
            yield [
                max(option_score(row["question"], option, hits, terms) for hits in by_corpus)
                for option, by_corpus in zip(row["options"], row["hits"], strict=True)
            ]
