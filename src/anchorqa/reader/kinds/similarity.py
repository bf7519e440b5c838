"""The scorer that asks a sentence encoder how near an option is to its evidence, or else to the question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from anchorqa.contexts.schema import Context
from anchorqa.reader.predictions import ALIKE_OPTIONS
from anchorqa.reader.settings import ReaderKind
from anchorqa.reader.tokens.sequences import document
from anchorqa.retrieval.hits import MAX_QUESTION
from anchorqa.retrieval.settings import Encoding
from anchorqa.runtime.kind import Place, Values
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import MaxLength, Precision, Pretrained
from anchorqa.runtime.tables import in_batches

BATCH = 200  # questions
SHARPNESS = 20  # of the softmax over cosines. Sentence encoders are trained at this scale


class SimilarityScorer:
    def __init__(self, settings: Encoding, model: Path, threads: int, progress_label: str | None = None):
        from anchorqa.models.encoders import SentenceEncoder

        self.encoder = SentenceEncoder(model, threads=threads, **dict(settings))
        self.progress_label = progress_label
        self.counts: Counter[str] = Counter()

    def score(self, contexts: Sequence[Context]) -> Iterator[list[float]]:
        progress = Progress(self.progress_label, "questions", len(contexts))
        for rows in in_batches(contexts, BATCH):
            questions = self.encoder.by_text(map(_question, rows), "query")
            vectors = self.encoder.by_text((text for row in rows for text in _texts(row)), "document")
            for row in rows:
                if self.encoder.confuses(row["options"]):
                    self.counts[ALIKE_OPTIONS] += 1
                question = questions[_question(row)]
                yield [
                    support(
                        question,
                        vectors[option],
                        [vectors[passage["text"]] for passage in document(row, index)],
                    )
                    for index, option in enumerate(row["options"])
                ]
            progress.advance(len(rows))


def support(question: np.ndarray, option: np.ndarray, passages: Sequence[np.ndarray]) -> float:
    """The option's mean cosine with the passages, of which those nearest to the question weigh most.

    With no passage, it is the option's cosine with the question. All vectors have length 1.
    """
    if not passages:
        return float(question @ option)
    matrix = np.array(passages)
    return float(np.average(matrix @ option, weights=np.exp(SHARPNESS * (matrix @ question))))


def _question(row: Context) -> str:
    return row["question"][-MAX_QUESTION:]


def _texts(row: Context) -> Iterator[str]:
    for index, option in enumerate(row["options"]):
        yield option
        yield from (passage["text"] for passage in document(row, index))


class Similarity(ReaderKind, Pretrained):
    kind: Literal["similarity"] = "similarity"
    max_length: MaxLength
    """Tokens for each text."""
    precision: Precision = "auto"

    defaults: ClassVar[Values] = {"max_length": 256, "model": "sentence-transformers/all-MiniLM-L6-v2"}

    @staticmethod
    def worker() -> type:
        return SimilarityScorer

    def identity(self) -> Values:
        return Encoding(max_length=self.max_length, precision=self.precision).model_dump()

    def step_settings(self, place: Place) -> Values:
        return self.identity()
