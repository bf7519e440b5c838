"""The scorer of a prompted reader, whose model may reason before it answers."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from anchorqa.contexts.schema import Context
from anchorqa.reader.local.reasoning import Writer, at_verdicts
from anchorqa.reader.local.saving import SavedWork
from anchorqa.reader.local.scorer import ModelScorer, with_lengths
from anchorqa.reader.predictions import CUT_SHORT, NO_VERDICT, TOO_LONG, Prediction
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.views import combined, with_doubt_of_all

log = logging.getLogger(__name__)


class PromptedScorer(ModelScorer):
    def score(self, contexts: Iterable[Context]) -> Iterator[Prediction]:
        assert isinstance(self.encoder, PromptEncoder)
        rows = list(contexts)
        encoder = self.encoder
        limit = encoder.prompt.reasoning_tokens or 0
        long_rows = [row for row in rows if encoder.growth(row["options"])]
        too_long = {
            views[0].id
            for views in encoder.views(long_rows)
            if max(view.length for view in views) + limit > encoder.positions
        }
        fitting = [row for row in rows if row["id"] not in too_long]
        predictions = iter(self._reason(encoder, fitting, limit)) if limit else super().score(fitting)
        if encoder.prompt.doubt_all:
            predictions = map(with_doubt_of_all, predictions, (row["options"] for row in fitting))
        return (_unanswered(row) if row["id"] in too_long else next(predictions) for row in rows)

    def _reason(self, encoder: PromptEncoder, contexts: Iterable[Context], limit: int) -> list[Prediction]:
        """The model writes a reply to each view, and the letters are scored where it gives its verdict."""
        questions = list(encoder.conversations(contexts))
        conversations = [view for views in questions for view in views]
        tokenizer = encoder.conversation_tokenizer
        self._check_lengths(list(map(tokenizer.example, conversations)), limit)
        prompts = list(map(tokenizer.prompt_ids, conversations))
        saved = SavedWork((self.weights, limit), map(np.array, prompts))
        written = iter(Writer(self.runner, prompts, limit, saved, self.progress_label).replies())
        replies = [[next(written) for _ in views] for views in questions]
        verdicts = [at_verdicts(tokenizer, *pair) for pair in zip(questions, replies, strict=True)]
        scores = iter(self._score_views([examples for examples in verdicts if examples]))
        saved.remove()
        predictions = []
        for (first, *_), (reply, *_), examples in zip(questions, replies, verdicts, strict=True):
            if examples:
                prediction = combined(first.id, next(scores), encoder.prompt, self.counts)
                prediction["unanswered"] = None
            else:
                reason = NO_VERDICT if reply.is_whole else CUT_SHORT
                prediction = {"id": first.id, "scores": [0.0] * len(first.replies), "unanswered": reason}
            prediction["reply"] = reply.text
            predictions.append(with_lengths(prediction, tokenizer.example(first)))
        if cut := sum(prediction["unanswered"] == CUT_SHORT for prediction in predictions):
            log.warning("%d replies were cut short, and give no answer. Raise prompt.reasoning_tokens.", cut)
        return predictions


def _unanswered(row: Context) -> Prediction:
    return {"id": row["id"], "scores": [0.0] * len(row["options"]), "unanswered": TOO_LONG}
