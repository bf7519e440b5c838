"""The stage `reader.predict`, which `reader.score` replaced."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.reader.model_scorer import ModelScorer
from anchorqa.reader.predictions import PREDICTIONS
from anchorqa.reader.settings import Scoring
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.shards import shard_rows
from anchorqa.runtime.tables import write_rows


class Predictor(ModelScorer):
    def predict(self, contexts: Iterable[Context], label: str | None = None) -> Iterator[Any]:
        self.progress_label = label
        return ({**row, "scores": np.array(row["scores"], np.float32)} for row in self.score(contexts))


def main(
    settings: Scoring,
    model: Path,
    contexts: Path,
    output: Path,
    hardware: Hardware,
    threads: int,
    shard: str | None = None,
) -> None:
    predictor = Predictor(settings, model, hardware, threads)
    rows = predictor.predict(shard_rows(contexts, CONTEXTS, shard), f"Reading {contexts}")
    write_rows(output, PREDICTIONS, rows, predictor.counts)
