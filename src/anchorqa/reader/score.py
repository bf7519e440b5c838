"""Runs a scorer over a split: a model, BM25, or a user's."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, Protocol, cast

import numpy as np
from pydantic import Field

from anchorqa.contexts.schema import CONTEXTS, Context, Passage
from anchorqa.questions.schema import Question, is_short, without_answer
from anchorqa.reader.predictions import NO_TEXT, PREDICTIONS, Prediction
from anchorqa.reader.short_answers import short_answer
from anchorqa.reader.tokens.sequences import Encoder, as_read, document
from anchorqa.reader.tokens.settings import Format
from anchorqa.reader.verification.options import by_labels, needs_labels
from anchorqa.reader.verification.settings import VerifierStep
from anchorqa.reader.verification.verifier import AnswersYesOrNo, Verifier
from anchorqa.retrieval.retrieve import SearchStep
from anchorqa.retrieval.schema import HITS, HitRow
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import built_in
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.shards import shard_rows
from anchorqa.runtime.stage import run
from anchorqa.runtime.steps import Locate, Step, as_numbers, name_of, one_each
from anchorqa.runtime.tables import read_rows, write_rows

log = logging.getLogger(__name__)

REPLIES = Path("results/replies")
_loaded: list["Scorer"] = []  # the latest of this process, whose model the next may take over


class ScorerInput(Context):
    hits: NotRequired[list[list[HitRow]]]  # for a member that reads searches: by option, by search


class Scorer(Protocol):
    def score(self, contexts: Sequence[ScorerInput]) -> Iterable[Sequence[float] | str | Prediction]:
        """For each question, a score for each option, of which the highest wins; or else a short answer."""


class ScorerStep(Step):
    """It reads the contexts of an `evidence`, or else the questions, with the hits of any `searches`."""

    evidence: str | None = None
    contexts: str = ""
    searches: list[SearchStep] = Field(default_factory=list)
    # A reader that answers first, its table, and the probability under which this one is asked too.
    first: "ScorerStep | None" = None
    first_predictions: str | None = None
    below: float | None = None
    verifier: VerifierStep | None = None  # of the options, with `verify_options`

    job = "reader"
    method = "score"

    def inputs(self) -> list[str]:
        models = self.verifier.models if self.verifier else []
        return [*self.files.values(), *filter(None, [self.first_predictions]), *models]

    @property
    def may_warm_up(self) -> bool:
        is_free = not self.is_built_in or getattr(built_in(self.job, self.kind), "may_warm_up", True)
        return is_free and (not self.first or self.first.may_warm_up)

    @property
    def form(self) -> Format | None:
        """How its model sees a question. A scorer without a token budget has no form."""
        has_form = self.is_built_in and "form" in self.settings
        return Format.model_validate(self.settings["form"]) if has_form else None

    @property
    def can_write(self) -> bool:
        return not self.is_built_in or getattr(built_in(self.job, self.kind), "can_write", False)

    @property
    def can_verify(self) -> bool:
        """Whether its scorer is a chat model, and so can be asked about a claim."""
        return bool((form := self.form) and form.prompt and form.prompt.chat)

    def verifier_with(self, scorer: Scorer, threads: int, locate: Locate = Path) -> Verifier | None:
        reader = cast(AnswersYesOrNo, scorer) if self.can_verify else None
        return Verifier(self.verifier, reader, threads, locate) if self.verifier else None

    def is_asked_after(self, first: Prediction) -> bool:
        """Whether the first reader is unsure. One that gives no probabilities always is."""
        surest = 1 / np.exp(np.subtract(first["scores"], max(first["scores"]))).sum()
        return bool(first.get("is_bare")) or surest < (self.below or 0)

    def scorer(
        self,
        hardware: Hardware,
        java: Path | None,
        threads: int,
        locate: Locate = Path,
        label: str | None = None,
        kept_replies: Path | None = None,
        earlier: Scorer | None = None,
    ) -> Scorer:
        """With a `label`, a scorer may log its progress. A server's replies go into `kept_replies`."""
        return self.load(
            locate,
            hardware=hardware,
            java=java,
            threads=threads,
            progress_label=label,
            kept_replies=kept_replies,
            earlier_scorer=earlier,
        )


def score(
    scorer: Scorer,
    contexts: Iterable[Context],
    searches: Sequence[Iterator[HitRow]] = (),
    verifier: Verifier | None = None,
) -> Iterator[Prediction]:
    """A checked prediction for each question. Each of `searches` has hits for each option in turn."""
    name = name_of(scorer)
    inputs = [_scorer_input(context, searches) for context in contexts]
    returned = one_each(scorer.score(inputs), len(inputs), name, "questions")
    predictions = [_checked(*pair, name) for pair in zip(inputs, returned, strict=True)]
    if verifier:
        _verify_options(verifier, scorer, inputs, predictions)
    return iter(predictions)


def _checked(row: Context, returned: Any, name: str) -> Prediction:
    if is_short(row["options"]) and isinstance(returned, str):
        return short_answer(row["id"], returned)
    prediction = dict(returned) if isinstance(returned, Mapping) else {"scores": returned}
    numbers = as_numbers(
        prediction.get("scores"), len(row["options"]), f"{name}, question {row['id']}", "options"
    )
    if is_short(row["options"]) and not prediction.get("text"):
        prediction["unanswered"] = prediction.get("unanswered") or NO_TEXT
    return cast(Prediction, prediction | {"id": row["id"], "scores": numbers})


def _verify_options(
    verifier: Verifier, scorer: Scorer, rows: Sequence[Context], predictions: list[Prediction]
) -> None:
    pairs = [pair for pair in zip(rows, predictions, strict=True) if needs_labels(*pair)]
    asked = [row for row, _ in pairs]
    read: Sequence[Sequence[Passage]]
    if isinstance(encoder := getattr(scorer, "encoder", None), Encoder):
        read = [
            [as_read(it) for passages in options for it in passages if it["kept"]]
            for options in encoder.readings(asked)
        ]
    else:
        read = [
            [it for option in range(len(row["options"])) for it in document(row, option)] for row in asked
        ]
    changed = by_labels(verifier, asked, read, [prediction["scores"] for _, prediction in pairs])
    for (_, prediction), scores in zip(pairs, changed, strict=True):
        prediction["scores"] = scores


def check_all_have_options(reader: str, questions: Iterable[Question]) -> None:
    """For a reader that only chooses."""
    if row := next((it for it in questions if is_short(it["options"])), None):
        raise UserError(
            f"question {row['id']} has no options, and {reader} cannot write an answer. "
            f"Give it options, or use only prompted or served readers, such as default_reading."
        )


def where_unsure(
    step: ScorerStep,
    contexts: Sequence[Context],
    first: Sequence[Prediction],
    predict: Callable[[list[Context]], Iterable[Prediction]],
) -> list[Prediction]:
    """The `first` reader's predictions, with those of `predict` for the questions that it is unsure of."""
    unsure = [row for row, prediction in zip(contexts, first, strict=True) if step.is_asked_after(prediction)]
    second = {prediction["id"]: prediction for prediction in predict(unsure)} if unsure else {}
    return [second.get(prediction["id"], prediction) for prediction in first]


def predictions_of(
    step: ScorerStep, scorer: Scorer, hits: Sequence[Path] = (), shard: str | None = None, threads: int = 1
) -> list[Prediction]:
    """For the step's own table of contexts, or a shard of it."""
    contexts = list(shard_rows(Path(step.contexts), CONTEXTS, shard))
    searches = [read_rows(path, HITS) for path in hits]
    verifier = step.verifier_with(scorer, threads)
    if not step.first_predictions:
        return list(score(scorer, contexts, searches, verifier))
    first = list(shard_rows(Path(step.first_predictions), PREDICTIONS, shard))
    log.info(
        "The first reader is unsure of %d of %d questions.", sum(map(step.is_asked_after, first)), len(first)
    )
    return where_unsure(step, contexts, first, lambda unsure: score(scorer, unsure, (), verifier))


def _scorer_input(context: Context, searches: Sequence[Iterator[HitRow]]) -> ScorerInput:
    row: ScorerInput = {**without_answer(context)}
    if searches:
        row["hits"] = [[next(search) for search in searches] for _ in row["options"]]
    return row


def main(
    scorer: ScorerStep,
    output: Path,
    threads: int,
    hits: list[Path] | None = None,
    hardware: Hardware | None = None,
    java: Path | None = None,
    shard: str | None = None,
) -> None:
    label = f"Reading {scorer.contexts}"
    earlier = _loaded.pop() if _loaded else None
    worker = scorer.scorer(hardware or Hardware(), java, threads, Path, label, REPLIES, earlier)
    _loaded.append(worker)
    write_rows(
        output,
        PREDICTIONS,
        predictions_of(scorer, worker, hits or (), shard, threads),
        scorer.counts_of(worker),
    )


if __name__ == "__main__":
    run(main)
