"""Turns readers into prediction jobs, which are named by a digest as checkpoints are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anchorqa import paths
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.job import lookup, refuse
from anchorqa.plan.retrieval import Search
from anchorqa.plan.steps import StepJob, sharded
from anchorqa.plan.trainings import Trainings, as_read_by, digest_of
from anchorqa.reader.kinds.bm25 import Bm25
from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.reader.score import ScorerStep
from anchorqa.reader.settings import ReaderKind
from anchorqa.reader.verification.settings import OPTIONS_THRESHOLD, VerifierStep
from anchorqa.runtime.kind import as_json


@dataclass(frozen=True)
class Predictor:
    """One reader with one seed, after any training."""

    name: str  # of its predictions
    entry: str  # its name under `readers`
    reader: ReaderKind
    model: str | None  # a checkpoint or a model's folder
    trained_on: tuple[str, ...]
    table: str  # that it answers, with {dataset} and {split} left open
    first: "Predictor | None" = None  # that answers before it


class Readers:
    """Collects each predictor that it is asked for, by name."""

    def __init__(self, contexts: Contexts):
        self.contexts = contexts
        self.retrieval = contexts.retrieval
        self.steps = contexts.steps
        self.config = contexts.config
        self.trainings = Trainings(self.config)
        self._by_name: dict[str, Predictor] = {}
        self.baseline = self._add("bm25", Bm25(), None, (), paths.questions())

    def predictor(self, entry: str, dataset: str, reader: ReaderKind | None = None) -> Predictor:
        """For answering `dataset`. `reader` is the entry with changed settings."""
        reader = reader or self.config.readers[entry]
        table = paths.contexts(reader.evidence) if reader.reads == "contexts" else paths.questions()
        first = self.predictor(reader.unsure.reader, dataset) if reader.unsure else None
        if not isinstance(reader, Trainable):
            return self._add(entry, reader, reader.model_folder, (), table, first)
        first_stage = reader.first_stage.train_on if reader.first_stage else []
        trained_on = (*first_stage, *self.trainings.targets(reader, dataset))
        return self._add(entry, reader, self.trainings.both_stages(reader, dataset), trained_on, table, first)

    def after_first_stage(self, entry: str) -> Predictor | None:
        """For answering the first data set of that stage, if the reader has one."""
        reader = self.config.readers[entry]
        if not isinstance(reader, Trainable) or not reader.first_stage:
            return None
        dataset = reader.first_stage.train_on[0]
        table = (
            paths.contexts(reader.evidence) if self.config.datasets[dataset].corpora else paths.questions()
        )
        return self._add(
            entry, reader.in_first_stage(), self.trainings.first_stage(reader), (dataset,), table
        )

    def predictions(self, predictor: Predictor, dataset: str, split: str) -> str:
        if predictor.reader.reads == "hits":
            return self.by_hits(predictor.reader.kind, self._corpora(predictor, dataset), dataset, split)
        return paths.predictions(predictor.name, dataset, sharded(split, predictor.reader.shards))

    def by_hits(self, kind: str, corpora: list[str], dataset: str, split: str) -> str:
        """The predictions of a kind that reads hits are named by the corpora."""
        return paths.predictions(f"{kind}/{'+'.join(corpora)}", dataset, split)

    def step(
        self, predictor: Predictor, dataset: str, split: str, corpora: list[str] | None = None
    ) -> ScorerStep:
        reader = predictor.reader
        corpora = corpora or (self._corpora(predictor, dataset) if reader.reads == "hits" else [])
        return self.steps.make(
            ScorerStep,
            reader,
            self.steps.place(dataset, split),
            f"readers.{predictor.entry}",
            settings={"corpora": corpora} if corpora else {},
            files={"model": predictor.model} if predictor.model else {},
            evidence=reader.evidence if reader.reads == "contexts" else None,
            contexts=predictor.table.format(dataset=dataset, split=split),
            searches=[self.retrieval.step(Search(corpus)) for corpus in corpora],
            first=predictor.first and self.step(predictor.first, dataset, split),
            first_predictions=predictor.first and self.predictions(predictor.first, dataset, split),
            below=reader.unsure and reader.unsure.below,
            verifier=self._verifier(reader),
        )

    def _verifier(self, reader: ReaderKind) -> VerifierStep | None:
        """A citation's threshold is no part of it, so a change to that reruns no reader."""
        if not (reader.verify_options and self.config.verifier and self.has_text(reader)):
            return None
        return VerifierStep.of(self.config.verifier.model_copy(update={"threshold": OPTIONS_THRESHOLD}))

    def has_text(self, reader: ReaderKind) -> bool:
        evidence = self.contexts.entry(reader.evidence)
        return reader.reads != "questions" and bool(evidence.k or evidence.linker or evidence.sources)

    def job(
        self, predictor: Predictor, dataset: str, split: str, corpora: list[str] | None = None
    ) -> StepJob:
        step = self.step(predictor, dataset, split, corpora)
        hits = [self.retrieval.hits(Search(corpus), dataset, split) for corpus in corpora or ()]
        return self.steps.job(predictor.reader, step, contexts=step.contexts, hits=hits)

    def job_of(self, wildcards: Any) -> StepJob:
        name, _, corpora = wildcards.predictor.partition("/")
        predictor = lookup(self._by_name, name, "The plan of predictions")
        return self.job(
            predictor, wildcards.dataset, wildcards.split, corpora.split("+") if corpora else None
        )

    def _corpora(self, predictor: Predictor, dataset: str) -> list[str]:
        return sorted(self.contexts.corpora(predictor.reader.evidence, dataset)) or refuse(
            f"{predictor.entry} is BM25, and has no corpus. Set datasets.{dataset}.corpora."
        )

    def _add(
        self,
        entry: str,
        reader: ReaderKind,
        model: str | None,
        trained_on: tuple[str, ...],
        table: str,
        first: Predictor | None = None,
    ) -> Predictor:
        table = as_read_by(reader, table)
        identity = reader.identity()
        if verifier := self._verifier(reader):
            identity |= {"verifier": verifier.model_dump()}
        if first and reader.unsure:
            identity |= {"first": first.name, "below": reader.unsure.below}
            if first.reader.reads == "hits":  # whose name does not tell its corpora
                identity["first_evidence"] = first.reader.evidence
            trained_on = tuple(dict.fromkeys([*trained_on, *first.trained_on]))
        digest = digest_of(model or "", as_json(**identity), contexts=table)
        name = reader.kind if reader.reads == "hits" else f"{_label(reader, model)}.{digest}"
        self._by_name[name] = Predictor(name, entry, reader, model, trained_on, table, first)
        return self._by_name[name]


def _label(reader: ReaderKind, model: str | None) -> str:
    if not model:
        return paths.safe_name(reader.label)[:100].lstrip(".")
    return Path(model).stem if model.startswith("results/") else paths.safe_name(Path(model).name)
