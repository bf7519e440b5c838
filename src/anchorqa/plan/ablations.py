"""The runs behind each row of an ablation table."""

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
        files = list(self._questions(name).values())
        for row in self._rows(name):
            files += [
                *row["recall"].values(),
                *(file for seeds in row["predictions"].values() for file in seeds),
            ]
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

    def _rows(self, name: str) -> list[dict[str, Any]]:
        entry = self._entry(name)
        above = [None, *(row.label for row in entry.rows)]
        return [
            {
                "label": row.label,
                "against": row.against or label_above,
                "predictions": {
                    dataset: [
                        run.predictions(dataset, "dev") for run in self._runs[name, row.evidence, dataset]
                    ]
                    for dataset in entry.datasets
                },
                "recall": {
                    dataset: f"results/recall/{row.evidence}/{dataset}.json"
                    for dataset in entry.datasets
                    if self.config.datasets[dataset].gold_facts
                    and self.contexts.corpora(row.evidence, dataset)
                },
            }
            for row, label_above in zip(entry.rows, above, strict=False)
        ]
