"""The scorer that answers by retrieval alone, like the ARC paper's IR solver."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from anchorqa.contexts.schema import Passage
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.score import ScorerInput
from anchorqa.reader.settings import ReaderKind
from anchorqa.retrieval.lucene import Lucene
from anchorqa.retrieval.schema import Ranked

Terms = Callable[[str], frozenset[str]]


def best_hit(question: str, option: str, hits: Ranked, terms: Terms) -> int | None:
    """The place of the best hit that shares a word with both the question and the option."""
    for place, sentence in enumerate(hits["sentences"]):
        if terms(sentence) & terms(question) and terms(sentence) & terms(option):
            return place
    return None


class Bm25Scorer:
    """`corpora` names each search."""

    def __init__(self, java: Path, corpora: Sequence[str]):
        self.lucene = Lucene(java)
        self.corpora = corpora

    def score(self, contexts: Sequence[ScorerInput]) -> Iterator[Prediction]:
        terms = cache(lambda text: frozenset(self.lucene.terms(text)))
        for row in contexts:
            best = [
                self._best(row["question"], option, by_corpus, terms)
                for option, by_corpus in zip(row["options"], row["hits"], strict=True)
            ]
            yield {
                "id": row["id"],
                "scores": [score for score, _ in best],
                "evidence": [passages for _, passages in best],
            }

    def _best(
        self, question: str, option: str, by_corpus: Sequence[Ranked], terms: Terms
    ) -> tuple[float, list[Passage]]:
        """An option's score, and the sentence that earned it."""
        score = 0.0
        passages: list[Passage] = []
        for hits, corpus in zip(by_corpus, self.corpora, strict=True):
            place = best_hit(question, option, hits, terms)
            if place is not None and hits["scores"][place] > score:
                score = hits["scores"][place]
                passages = [
                    {"kind": "sentence", "source": corpus, "text": hits["sentences"][place], "share": None}
                ]
                if (documents := hits.get("documents")) and (sections := hits.get("sections")):
                    passages[0].update({"document": documents[place], "section": sections[place]})
                if quote_starts := hits.get("quote_starts"):
                    passages[0]["quote_start"] = quote_starts[place]
        return score, passages


class Bm25(ReaderKind):
    """Of its `evidence`, only the corpora count."""

    kind: Literal["bm25"] = "bm25"

    reads = "hits"
    needs_java = True

    @staticmethod
    def worker() -> type:
        return Bm25Scorer

    def idle_keys(self) -> dict[str, str]:
        return {"shards": "with 'kind: bm25'"}
