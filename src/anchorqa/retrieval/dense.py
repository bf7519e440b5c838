"""The dense retriever: it finds the sentences nearest to each question and option."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from anchorqa import paths
from anchorqa.linking.schema import Links
from anchorqa.questions.schema import Question
from anchorqa.retrieval.hits import Hits, neural_queries, with_texts
from anchorqa.retrieval.kinds import RetrieverKind
from anchorqa.retrieval.schema import Ranked
from anchorqa.retrieval.scope import Documents
from anchorqa.retrieval.settings import Encoding, PrefixedEncoding
from anchorqa.runtime.errors import DamagedError
from anchorqa.runtime.kind import Files, Place, Values, as_json
from anchorqa.runtime.settings import Name, Pretrained, Refers, Section, neutral


class DenseQuery(Section):
    encoder: PrefixedEncoding
    depth: int
    probes: int


class DenseRetriever:
    def __init__(self, settings: DenseQuery, model: Path, index: Path, sentences: Path, threads: int):
        import faiss

        from anchorqa.models.encoders import SentenceEncoder
        from anchorqa.retrieval.dense_index import FILE

        faiss.omp_set_num_threads(threads)
        self.settings = settings
        self.sentences = sentences
        self.documents = Documents(sentences)
        self.encoder = SentenceEncoder(model, threads=threads, **dict(settings.encoder.only(Encoding)))
        try:
            self.index = faiss.read_index(str(index / FILE))
        except RuntimeError as error:
            raise DamagedError(index, error) from None
        if cells := faiss.try_extract_index_ivf(self.index):
            cells.nprobe = settings.probes

    def retrieve(self, questions: Sequence[Question], links: Links) -> Iterator[list[Ranked]]:
        prefix = self.settings.encoder.prefix
        queries = self.encoder.encode(neural_queries(questions), role="query", prefix=prefix, keep_end=True)
        by_document = defaultdict(list)
        for number, document in enumerate(row.get("document") for row in questions for _ in row["options"]):
            by_document[document].append(number)
        hits: list[Hits] = [([], [])] * len(queries)
        for document, numbers in by_document.items():
            for number, cosines, rows in zip(
                numbers, *self._nearest(queries[numbers], document), strict=True
            ):
                is_hit = rows >= 0  # Faiss pads with -1 where it finds too few
                hits[number] = (rows[is_hit].tolist(), cosines[is_hit].tolist())
        return with_texts(questions, hits, self.sentences)

    def _nearest(self, queries: np.ndarray, document: str | None) -> tuple[np.ndarray, np.ndarray]:
        """Cosines and rows. All of a document's vectors are compared, since few are in the nearest cells."""
        import faiss

        if not document:
            return self.index.search(queries, self.settings.depth)
        if (cells := faiss.try_extract_index_ivf(self.index)) and cells.direct_map.no():
            cells.make_direct_map()
        rows = np.array(self.documents.rows(document), dtype=np.int64)
        cosines = queries @ self.index.reconstruct_batch(rows).T
        best = np.argsort(-cosines, kind="stable")[:, : self.settings.depth]
        return np.take_along_axis(cosines, best, axis=1), rows[best]


# Each of the next three adds what one more stage depends on, so that variants share the stages before it.
class DenseVectors(Encoding, Pretrained):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    sentence_prefix: str = ""
    """Replaces the model's own prompt for sentences."""


class DenseIndex(DenseVectors):
    index: str = "Flat"
    """A Faiss factory string. `Flat` is exact. For the ARC Corpus try `IVF4096,SQ8`."""


class DenseHits(DenseIndex):
    query_prefix: str = ""
    """Replaces the model's own prompt for queries, as E5 needs."""
    probes: PositiveInt = 32
    """The cells that an IVF index visits."""


class Dense(RetrieverKind, DenseHits):
    kind: Literal["dense"] = neutral("dense")
    skip: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    """Corpora to leave to BM25."""

    @staticmethod
    def worker() -> type:
        return DenseRetriever

    def name_of(self, part: type[DenseVectors]) -> str:
        """The name of its vectors, of its index or of its hits."""
        return f"{self.label}.{paths.digest(as_json(self.only(part)))}"

    def folder(self) -> str:
        return f"dense/{self.name_of(DenseHits)}/"

    @property
    def of_sentences(self) -> Values:
        """The settings that a corpus is encoded with."""
        return {"prefix": self.sentence_prefix, **self.only(Encoding).model_dump()}

    def step_settings(self, place: Place) -> Values:
        of_queries = self.of_sentences | {"prefix": self.query_prefix}
        return {"encoder": of_queries, "depth": place.depth, "probes": self.probes}

    def step_files(self, place: Place) -> Files:
        return {
            **super().step_files(place),
            "index": paths.dense_index(place.corpus, self.name_of(DenseIndex)),
        }
