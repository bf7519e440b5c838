"""The runs behind each row of an ablation table."""

from collections.abc import Iterable
from typing import Any

from anchorqa.comparisons.settings import Ablation
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.job import lookup, refuse, settings
from anchorqa.plan.models import model_name
from anchorqa.plan.readers import Readers, Run


class Ablations:
    def __init__(self, contexts: Contexts, readers: Readers):
        self.config = contexts.config
        self.contexts = contexts
        self.readers = readers
        self._runs = {
            (name, row.evidence, dataset): self._seeds(entry, row.evidence, dataset)
            for name, entry in self.config.ablations.items()
            for row in entry.rows
            for dataset in entry.datasets
        }

    def inputs(self, name: str) -> list[str]:
        files = [*self._questions(name).values(), *self._train_questions(name).values()]
        for row in self._rows(name):
            files += row["recall"].values()
            for seeds in [*row["predictions"].values(), *row.get("train_predictions", {}).values()]:
                files += seeds
        return sorted(set(files))

    def settings(self, name: str) -> str:
        entry = self._entry(name)
        corpora = {
            dataset: sorted(
                {corpus for row in entry.rows for corpus in self.contexts.corpora(row.evidence, dataset)}
            )
            for dataset in entry.datasets
        }
        reader = self.config.readers[entry.reader]
        untrained = [dataset for dataset in entry.datasets if not self.readers.targets(reader, dataset)]
        return settings(
            model=model_name(reader),
            is_trained=untrained != entry.datasets,
            untrained=untrained,
            datasets=entry.datasets,
            questions=self._questions(name),
            corpora=corpora,
            rows=self._rows(name),
            **({"train_questions": self._train_questions(name)} if entry.with_train else {}),
        )

    def _entry(self, name: str) -> Ablation:
        entry = lookup(self.config.ablations, name, "ablations")
        if self.config.readers[entry.reader].kind == "bm25":
            refuse(f"ablations.{name}.reader is BM25, which reads no context. Name another.")
        return entry

    def _seeds(self, entry: Ablation, evidence: str, dataset: str) -> list[Run]:
        reader = self.config.readers[entry.reader]
        changes = ({"evidence": evidence, "seed": reader.seed + step} for step in range(entry.seeds))
        runs = (self.readers.run(reader.model_copy(update=change), dataset) for change in changes)
        # A reader that does not train has one run, whatever its seed.
        return list({run.name: run for run in runs}.values())

    def _questions(self, name: str) -> dict[str, str]:
        return {dataset: f"results/questions/{dataset}/dev.parquet" for dataset in self._entry(name).datasets}

    def _train_questions(self, name: str) -> dict[str, str]:
        entry = self._entry(name)
        datasets = [
            dataset for dataset in entry.datasets if entry.with_train and self.config.datasets[dataset].train
        ]
        for dataset in datasets:
            if dataset in self._runs[name, entry.rows[0].evidence, dataset][0].trained_on:
                refuse(
                    f"ablations.{name}.with_train: {entry.reader} trains on {dataset}, so it cannot be "
                    f"scored there. Name a reader that does not train, or remove the key."
                )
        return {dataset: f"results/questions/{dataset}/train.parquet" for dataset in datasets}

    def _predictions(
        self, name: str, evidence: str, datasets: Iterable[str], split: str
    ) -> dict[str, list[str]]:
        return {
            dataset: [run.predictions(dataset, split) for run in self._runs[name, evidence, dataset]]
            for dataset in datasets
        }

    def _rows(self, name: str) -> list[dict[str, Any]]:
        entry = self._entry(name)
        above = [None, *(row.label for row in entry.rows)]
        rows = []
        for row, label_above in zip(entry.rows, above, strict=False):
            described: dict[str, Any] = {
                "label": row.label,
                "against": row.against or label_above,
                "predictions": self._predictions(name, row.evidence, entry.datasets, "dev"),
                "recall": {
                    dataset: f"results/recall/{row.evidence}/{dataset}.json"
                    for dataset in entry.datasets
                    if self.config.datasets[dataset].gold_facts
                    and self.contexts.corpora(row.evidence, dataset)
                },
            }
            if with_train := self._train_questions(name):
                described["train_predictions"] = self._predictions(name, row.evidence, with_train, "train")
            rows.append(described)
        return rows
