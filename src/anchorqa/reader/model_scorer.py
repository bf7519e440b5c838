"""The scorer behind every kind of reader that has a model: encoder, GPT, prompted and NLI."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from anchorqa.contexts.schema import Context
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.runner import Runner
from anchorqa.reader.sequences import Example
from anchorqa.reader.settings import Scoring
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Hardware


class ModelScorer:
    def __init__(
        self,
        settings: Scoring,
        model: Path,
        hardware: Hardware,
        threads: int,
        progress_label: str | None = None,
    ):
        self.runner = Runner.load(model, settings.form, settings.precision, hardware, threads, training=False)
        if untrained := self.runner.reader.untrained:
            raise UserError(
                f"{model} lacks {', '.join(untrained[:3])}, so it cannot answer. Train the reader first."
            )
        self.encoder = self.runner.reader.encoder()
        self.counts = self.encoder.counts
        self.progress_label = progress_label

    def score(self, contexts: Iterable[Context]) -> Iterator[Prediction]:
        questions = list(self.encoder.views(contexts))
        examples = [example for views in questions for example in views]
        tokens = sum(example.tokens for example in examples)
        progress = Progress(self.progress_label, "tokens", tokens) if self.progress_label else None
        scores = iter(self.runner.score(examples, progress))
        return (self._prediction(views, np.array([next(scores) for _ in views])) for views in questions)

    def _prediction(self, views: list[Example], scores: np.ndarray) -> Prediction:
        """`scores` has a row for each view: each piece of evidence, or each rotation of the options."""
        prompt = self.encoder.form.prompt
        by_piece = bool(prompt and prompt.pieces)
        is_rotated = len(views) > 1 and not by_piece
        # Piece by piece, the probabilities are averaged and not their logarithms (Shi et al. 2023, REPLUG).
        mean = np.logaddexp.reduce(scores) - np.log(len(views)) if by_piece else scores.mean(axis=0)
        if is_rotated:
            self.counts["questions rotated"] += 1
            self.counts["answers that a rotation changes"] += len(set(scores.argmax(axis=1))) > 1
        return {
            "id": views[0].id,
            "scores": mean.tolist(),
            "tokens_read": [len(sequence.ids) for sequence in views[0].sequences],
            "tokens_cut": [sequence.cut for sequence in views[0].sequences],
            "rotations": scores.tolist() if is_rotated else None,
        }
