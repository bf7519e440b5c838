"""The source that chooses sentences for the question as a whole, from the hits of all its options."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from anchorqa.contexts.gather import Findings, Text
from anchorqa.contexts.kinds import SourceKind
from anchorqa.contexts.relevance import by_shared_words
from anchorqa.contexts.schema import POOLED
from anchorqa.questions.schema import Question
from anchorqa.retrieval.fusion import reciprocal_rank
from anchorqa.retrieval.hits import MAX_QUESTION
from anchorqa.retrieval.settings import Encoding
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Pretrained, Share, neutral
from anchorqa.runtime.tables import in_batches

BATCH = 200  # questions
OFFSET = 4  # of the ranks that are fused. The usual 60 is meant for far longer lists


class PoolChoice(Encoding):
    sentences: Annotated[int, Field(ge=1, le=1000)] = 12
    """How many sentences are kept for the question."""
    max_similarity: Share = 0.9
    """Above this cosine with a better sentence, one with the same words is dropped. 1 keeps all."""
    by_words: bool = neutral(False)
    """Also ranks by the rare word stems shared with the question and an option, and fuses the two ranks."""


class PooledSentences:
    """Every option gets the same sentences, best first."""

    def __init__(self, settings: PoolChoice, model: Path, threads: int, counts: Counter[str]):
        from anchorqa.models.encoders import SentenceEncoder

        self.settings = settings
        self.encoder = SentenceEncoder(model, threads=threads, **dict(settings.only(Encoding)))
        self.counts = counts

    def gather(self, batch: Sequence[Findings]) -> Iterator[list[list[Text]]]:
        progress = Progress("Choosing sentences", "questions", len(batch))
        for part in in_batches(batch, BATCH):
            pools = [self._pool(findings) for findings in part]
            vectors = self.encoder.by_text((sentence for pool in pools for sentence in pool), "document")
            queries = self.encoder.encode(
                [_query(findings.question) for findings in part], role="query", keep_end=True
            )
            for findings, pool, query in zip(part, pools, queries, strict=True):
                chosen = self._choose({sentence: vectors[sentence] for sentence in pool}, query)
                if self.settings.by_words:
                    chosen = reciprocal_rank([chosen, by_shared_words(chosen, findings.question)], OFFSET)
                texts: list[Text] = [{"source": pool[sentence], "text": sentence} for sentence in chosen]
                yield [texts] * len(findings.rankings)
            progress.advance(len(part))

    def _pool(self, findings: Findings) -> dict[str, str]:
        """Each sentence with its corpus. They are sorted, so that the options' order changes nothing."""
        hits = sorted({(sentence, corpus) for ranking in findings.rankings for corpus, sentence in ranking})
        # A textbook's review questions match a question well, and state nothing.
        statements = {sentence: corpus for sentence, corpus in hits if not sentence.endswith("?")}
        self.counts["pooled sentences"] += len(statements)
        return statements

    def _choose(self, vectors: dict[str, np.ndarray], query: np.ndarray) -> list[str]:
        chosen: list[str] = []
        for sentence in sorted(vectors, key=lambda sentence: -float(vectors[sentence] @ query)):
            if len(chosen) == self.settings.sentences:
                break
            close = (it for it in chosen if vectors[sentence] @ vectors[it] > self.settings.max_similarity)
            if any(_wording(earlier) == _wording(sentence) for earlier in close):
                self.counts["dropped as a near repeat"] += 1
            else:
                chosen.append(sentence)
        return chosen


def _wording(sentence: str) -> list[str]:
    """Its words, numbers and signs. An encoder finds two sentences alike that differ in one of these."""
    tokens = re.findall(r"[\d.][\d.,]*\d|\w+|[^\w\s.,;:\"“”]", sentence[:1].lower() + sentence[1:])
    return [token for token in tokens if token not in ("a", "an", "the")]


def _query(row: Question) -> str:
    return " ".join([row["question"][-MAX_QUESTION:], *sorted(row["options"])])


class Pool(SourceKind, PoolChoice, Pretrained):
    kind: Literal["pool"] = neutral("pool")
    model: str = "sentence-transformers/all-MiniLM-L6-v2"

    passages = POOLED

    @staticmethod
    def worker() -> type:
        return PooledSentences
