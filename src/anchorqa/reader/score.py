"""Runs a scorer over a split: a model, BM25, or a user's."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NotRequired, Protocol, cast

import numpy as np
from pydantic import Field

from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.questions.schema import without_answer
from anchorqa.reader.predictions import PREDICTIONS, Prediction
from anchorqa.reader.tokens.settings import Format
from anchorqa.retrieval.retrieve import SearchStep
from anchorqa.retrieval.schema import HITS, HitRow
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
    def score(self, contexts: Sequence[ScorerInput]) -> Iterable[Sequence[float] | Prediction]:
        """For each question, a score for each option. The highest is the answer."""


class ScorerStep(Step):
    """It reads the contexts of an `evidence`, or else the questions, with the hits of any `searches`."""

    evidence: str | None = None
    contexts: str = ""
    searches: list[SearchStep] = Field(default_factory=list)
    # A reader that answers first, its table, and the probability under which this one is asked too.
    first: "ScorerStep | None" = None
    first_predictions: str | None = None
    below: float | None = None

    job = "reader"
    method = "score"

    def inputs(self) -> list[str]:
        return [*self.files.values(), *filter(None, [self.first_predictions])]

    @property
    def may_warm_up(self) -> bool:
        is_free = not self.is_built_in or getattr(built_in(self.job, self.kind), "may_warm_up", True)
        return is_free and (not self.first or self.first.may_warm_up)

    @property
    def form(self) -> Format | None:
        """How its model sees a question. A scorer without a token budget has no form."""
        has_form = self.is_built_in and "form" in self.settings
        return Format.model_validate(self.settings["form"]) if has_form else None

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
    scorer: Scorer, contexts: Iterable[Context], searches: Sequence[Iterator[HitRow]] = ()
) -> Iterator[Prediction]:
    """A checked prediction for each question. Each of `searches` has hits for each option in turn."""
    name = name_of(scorer)
    inputs = [_scorer_input(context, searches) for context in contexts]
    returned = one_each(scorer.score(inputs), len(inputs), name, "questions")
    for row, scores in zip(inputs, returned, strict=True):
        prediction = dict(scores) if isinstance(scores, Mapping) else {"scores": scores}
        numbers = as_numbers(
            prediction.get("scores"), len(row["options"]), f"{name}, question {row['id']}", "options"
        )
        yield cast(Prediction, prediction | {"id": row["id"], "scores": numbers})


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
    step: ScorerStep, scorer: Scorer, hits: Sequence[Path] = (), shard: str | None = None
) -> list[Prediction]:
    """For the step's own table of contexts, or a shard of it."""
    contexts = list(shard_rows(Path(step.contexts), CONTEXTS, shard))
    searches = [read_rows(path, HITS) for path in hits]
    if not step.first_predictions:
        return list(score(scorer, contexts, searches))
    first = list(shard_rows(Path(step.first_predictions), PREDICTIONS, shard))
    log.info(
        "The first reader is unsure of %d of %d questions.", sum(map(step.is_asked_after, first)), len(first)
    )
    return where_unsure(step, contexts, first, lambda unsure: score(scorer, unsure))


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
        output, PREDICTIONS, predictions_of(scorer, worker, hits or (), shard), scorer.counts_of(worker)
    )


if __name__ == "__main__":
    run(main)
