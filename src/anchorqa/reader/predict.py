"""Scores every option of a split with one reader."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.encode import Example
from anchorqa.reader.layout import Format
from anchorqa.reader.predictions import PREDICTIONS
from anchorqa.reader.runner import Runner
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import Hardware
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.shards import shard_rows
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, write_rows


@dataclass(frozen=True)
class Settings:
    form: Format
    precision: str


class Predictor:
    def __init__(self, settings: Settings, model: Path, hardware: Hardware, threads: int):
        self.runner = Runner.load(model, settings.form, settings.precision, hardware, threads, training=False)
        if untrained := self.runner.reader.untrained:
            raise UserError(
                f"{model} lacks {', '.join(untrained[:3])}, so it cannot answer. Train the reader first."
            )
        self.encoder = self.runner.reader.encoder()

    def predict(self, contexts: Iterable[Row], label: str | None = None) -> Iterator[Row]:
        """A row of predictions for each question. With a `label`, progress is logged."""
        questions = list(self.encoder.views(contexts))
        examples = [example for views in questions for example in views]
        progress = Progress(label, "tokens", sum(example.tokens for example in examples)) if label else None
        scores = iter(self.runner.score(examples, progress))
        return (self._row(views, np.array([next(scores) for _ in views])) for views in questions)

    def _row(self, views: list[Example], scores: np.ndarray) -> Row:
        first, is_rotated = views[0], len(views) > 1
        if is_rotated:
            changed = len(set(scores.argmax(axis=1))) > 1
            self.encoder.counts.update(
                {"questions rotated": 1, "answers that a rotation changes": int(changed)}
            )
        return {
            "id": first.id,
            "scores": scores.mean(axis=0),
            "tokens_read": [len(sequence.ids) for sequence in first.sequences],
            "tokens_cut": [sequence.cut for sequence in first.sequences],
            "rotations": scores.tolist() if is_rotated else None,
        }


def main(
    settings: Settings,
    model: Path,
    contexts: Path,
    output: Path,
    hardware: Hardware,
    threads: int,
    shard: str | None = None,
) -> None:
    predictor = Predictor(settings, model, hardware, threads)
    rows = predictor.predict(shard_rows(contexts, QUESTIONS, shard), f"Reading {contexts}")
    write_rows(output, PREDICTIONS, rows, predictor.encoder.counts)


if __name__ == "__main__":
    run(main)
