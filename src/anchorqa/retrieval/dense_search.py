"""Finds the sentences nearest to each question and option."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import faiss

from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval import embed
from anchorqa.retrieval.dense_index import FILE
from anchorqa.retrieval.hits import Hits, hit_rows, neural_queries
from anchorqa.retrieval.schema import HITS
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows


@dataclass(frozen=True)
class Settings:
    encoder: embed.Settings
    depth: int
    probes: int


class DenseSearch:
    def __init__(self, settings: Settings, model: Path, index: Path, threads: int):
        faiss.omp_set_num_threads(threads)
        self.encoder, self.depth = embed.SentenceEncoder(settings.encoder, model, threads), settings.depth
        self.index = faiss.read_index(str(index / FILE))
        if cells := faiss.try_extract_index_ivf(self.index):
            cells.nprobe = settings.probes

    def search(self, questions: Sequence[Row]) -> list[Hits]:
        queries = self.encoder.encode(neural_queries(questions), keep_end=True)
        scores, rows = self.index.search(queries, self.depth)
        # Faiss pads with -1 where it finds too few.
        return [
            (own[own >= 0].tolist(), cosines[own >= 0].tolist())
            for own, cosines in zip(rows, scores, strict=True)
        ]


def main(
    settings: Settings, model: Path, questions: Path, sentences: Path, index: Path, output: Path, threads: int
) -> None:
    asked = list(read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]))
    hits = DenseSearch(settings, model, index, threads).search(asked)
    write_rows(output, HITS, hit_rows(asked, hits, sentences), group_size=2000)


if __name__ == "__main__":
    run(main)
