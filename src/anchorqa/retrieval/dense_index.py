"""Builds a Faiss index of a corpus's vectors. A sentence's row number is its id."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np

from anchorqa.retrieval.schema import EMBEDDINGS
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic, write_json
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table

FILE = "vectors.faiss"
TRAINING_VECTORS = 500_000


@dataclass(frozen=True)
class Settings:
    factory: str


def read_vectors(shards: Sequence[Path]) -> Iterator[np.ndarray]:
    for shard in shards:
        for batch in open_table(shard, EMBEDDINGS).iter_batches():
            yield batch["vector"].flatten().to_numpy().reshape(len(batch), -1)


def main(settings: Settings, shards: list[Path], output: Path, threads: int) -> None:
    faiss.omp_set_num_threads(threads)
    total = sum(open_table(shard, EMBEDDINGS).metadata.num_rows for shard in shards)
    try:
        index = faiss.index_factory(
            next(read_vectors(shards)).shape[1], settings.factory, faiss.METRIC_INNER_PRODUCT
        )
        if not index.is_trained:
            stride = max(total // TRAINING_VECTORS, 1)
            index.train(np.concatenate([vectors[::stride].copy() for vectors in read_vectors(shards)]))
    except RuntimeError as error:
        raise UserError(
            f"Faiss cannot build the index '{settings.factory}' on {total:,} sentences: "
            f"{str(error).rpartition('Error: ')[2]}. Correct dense.index, or set it to Flat."
        ) from None
    for vectors in read_vectors(shards):
        index.add(vectors)
    with atomic(output) as folder:
        write_json(folder / "anchorqa.json", {"sentences": total}, version=1)
        # Through Python's file, so that a full disk is an OSError.
        with (folder / FILE).open("wb") as file:
            faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


if __name__ == "__main__":
    run(main)
