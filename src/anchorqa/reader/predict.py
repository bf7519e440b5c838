"""Scores every option of a split with one trained reader."""

from dataclasses import dataclass
from pathlib import Path

from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.encode import Encoder
from anchorqa.reader.layout import Format
from anchorqa.reader.predictions import PREDICTIONS
from anchorqa.reader.runner import Runner
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import Hardware
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows, write_rows


@dataclass(frozen=True)
class Settings:
    form: Format
    precision: str


def main(
    settings: Settings, model: Path, contexts: Path, output: Path, hardware: Hardware, threads: int
) -> None:
    runner = Runner.load(model, settings.form, settings.precision, hardware, threads)
    if untrained := runner.reader.untrained:
        raise UserError(
            f"{model} lacks {', '.join(untrained[:3])}, so it cannot answer. Train the reader first."
        )
    encoder = Encoder(runner.reader.tokenizer, settings.form)
    examples = list(encoder.encode(read_rows(contexts, QUESTIONS)))
    progress = Progress(f"Reading {contexts}", "tokens", sum(example.tokens for example in examples))
    rows = (
        {
            "id": example.id,
            "scores": scores,
            "tokens_read": [len(sequence.ids) for sequence in example.sequences],
            "tokens_cut": [sequence.cut for sequence in example.sequences],
        }
        for example, scores in zip(examples, runner.score(examples, progress), strict=True)
    )
    write_rows(output, PREDICTIONS, rows, encoder.counts)


if __name__ == "__main__":
    run(main)
