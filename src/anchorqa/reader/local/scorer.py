"""The scorer behind every kind of reader that has a model: encoder, GPT, prompted and NLI."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from anchorqa.contexts.schema import Context
from anchorqa.models.loading import positions
from anchorqa.reader.local.packing import join_views
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.local.saving import SavedWork
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens.sequences import Example
from anchorqa.reader.views import combined
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Hardware


class ModelScorer:
    """It takes over the model of an `earlier_scorer` that has the same weights."""

    weights: tuple[object, ...]
    runner: Runner

    def __init__(
        self,
        settings: Scoring,
        model: Path,
        hardware: Hardware,
        threads: int,
        progress_label: str | None = None,
        shots: Path | None = None,
        earlier_scorer: object = None,
    ):
        form = settings.form
        self.weights = (model, form.kind, form.lora, settings.precision)
        if isinstance(earlier_scorer, ModelScorer) and earlier_scorer.weights == self.weights:
            loaded = earlier_scorer.runner
            loaded.network.take_form(form)
            self.runner = Runner.of(loaded.network, loaded.bf16, hardware, training=False)
        else:
            self.runner = Runner.load(model, form, settings.precision, hardware, threads, training=False)
        if untrained := self.runner.network.untrained:
            raise UserError(
                f"{model} lacks {', '.join(untrained[:3])}, so it cannot answer. Train the reader first."
            )
        self.encoder = self.runner.network.encoder(shots)
        self.counts = self.encoder.counts
        self.progress_label = progress_label

    def score(self, contexts: Iterable[Context]) -> Iterator[Prediction]:
        questions = list(self.encoder.views(contexts))
        scores = self._score_views(questions)
        return (self._prediction(views, rows) for views, rows in zip(questions, scores, strict=True))

    def _score_views(self, questions: list[list[Example]]) -> list[np.ndarray]:
        """For each question, a row of scores for each view."""
        self.runner.network.take_form(self.encoder.form)  # another scorer may share the network
        self._check_lengths([view for views in questions for view in views])
        joined = [self._joined(views) for views in questions]
        scores = iter(self._score_examples([example for examples in joined for example in examples]))
        return [
            np.concatenate([next(scores) for _ in examples]).reshape(len(views), -1)
            for views, examples in zip(questions, joined, strict=True)
        ]

    def _joined(self, views: list[Example]) -> list[Example]:
        can_join = self.runner.network.shares_text(max(view.length for view in views))
        return join_views(views) if can_join else views

    def _score_examples(self, examples: list[Example]) -> list[np.ndarray]:
        saved = SavedWork(self.weights, (tokens.ids for example in examples for tokens in example.sequences))
        sizes = [self.runner.tokens_of(example) for example in examples]
        done = sum(sizes[index] for index in saved.values)
        progress = Progress(self.progress_label, "tokens", sum(sizes), done)
        for finished in self.runner.passes(examples, done=set(saved.values)):
            saved.add({index: row.tolist() for index, row in finished.items()})
            progress.advance(sum(sizes[index] for index in finished))
        saved.remove()
        return [np.array(saved.values[index], np.float32) for index in range(len(examples))]

    def _check_lengths(self, examples: list[Example], reply_tokens: int = 0) -> None:
        limit = positions(self.runner.network.model) - reply_tokens
        if too_long := next((example for example in examples if example.length > limit), None):
            raise UserError(
                f"with its shots and the chat's template, question {too_long.id} has {too_long.length} "
                f"tokens, and the model reads at most {limit} before its reply. "
                f"Lower max_length, prompt.shots or prompt.reasoning_tokens."
            )

    def _prediction(self, views: list[Example], scores: np.ndarray) -> Prediction:
        return with_lengths(combined(views[0].id, scores, self.encoder.form.prompt, self.counts), views[0])


def with_lengths(prediction: Prediction, example: Example) -> Prediction:
    prediction["tokens_read"] = [len(sequence.ids) for sequence in example.sequences]
    prediction["tokens_cut"] = [sequence.cut for sequence in example.sequences]
    return prediction
