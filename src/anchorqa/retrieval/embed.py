"""Encodes a shard of a corpus's sentences as vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from transformers import AutoModel

from anchorqa.models.frozen import Frozen
from anchorqa.retrieval.schema import EMBEDDINGS, SENTENCES
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.shards import shard_range, shard_rows
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import table_writer

BATCH = 8192


@dataclass(frozen=True)
class Settings:
    prefix: str
    pooling: str
    max_length: int
    precision: str


class SentenceEncoder:
    def __init__(self, settings: Settings, model: Path, threads: int):
        self.settings = settings
        self.frozen = Frozen(
            model, AutoModel, "a sentence encoder", settings.max_length, settings.precision, threads
        )

    def encode(self, texts: Sequence[str], keep_end: bool = False) -> np.ndarray:
        """A vector of length 1 for each text."""
        prefixed = [self.settings.prefix + text for text in texts]
        return self.frozen.apply(self._pool, prefixed, keep_end=keep_end)

    def _pool(self, output: Any, mask: Tensor) -> Tensor:
        hidden = output.last_hidden_state.float()
        pooled = hidden[:, 0] if self.settings.pooling == "cls" else (hidden * mask[..., None]).sum(1)
        return torch.nn.functional.normalize(pooled)


def main(
    settings: Settings, model: Path, sentences: Path, output: Path, threads: int, shard: str | None = None
) -> None:
    encoder = SentenceEncoder(settings, model, threads)
    texts = (row["text"] for row in shard_rows(sentences, SENTENCES, shard))
    progress = Progress(f"Encoding {sentences}", "sentences", len(shard_range(sentences, shard)))
    with table_writer(output, EMBEDDINGS) as writer:
        while batch := list(islice(texts, BATCH)):
            vectors = encoder.encode(batch)
            column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            writer.write_table(pa.table({"vector": column}).cast(EMBEDDINGS))
            progress.advance(len(batch))


if __name__ == "__main__":
    run(main)
