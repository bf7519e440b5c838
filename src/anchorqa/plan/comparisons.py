"""The settings of the tables that set runs side by side: sweeps, ablations and the paper's."""

from typing import Any

from anchorqa import paths
from anchorqa.comparisons.settings import ExperimentRow, row_name
from anchorqa.config.trials import whole_name
from anchorqa.plan.ensembles import Ensembles
from anchorqa.plan.job import lookup, outputs_among, refuse
from anchorqa.plan.members import Voter, describe, trained_on

Settings = dict[str, Any]


class Comparisons:
    """`config/compared.py` makes the runs."""

    def __init__(self, ensembles: Ensembles):
        self.ensembles = ensembles
        self.readers = ensembles.readers
        self.config = ensembles.config
        experiments = self.config.experiments.items()
        self._first_stages = {
            name: self.readers.after_first_stage(entry.plain) for name, entry in experiments
        }

    def sweep(self, name: str, dev: str) -> Settings:
        entry = lookup(self.config.sweeps, name, "sweeps")
        whole = whole_name(self.config, name)
        runs = [
            row_name(whole, number) + name.removeprefix(whole) for number in range(1, len(entry.rows) + 1)
        ]
        return {
            "reader": entry.reader,
            "dataset": entry.dataset,
            "split": self.ensembles.split(runs[0], dev),
            "keys": list(entry.grid),
            "values": [list(row.values()) for row in entry.rows],
            "runs": [paths.ensemble(dev + run) for run in runs],
        }

    def ablation(self, name: str) -> Settings:
        entry = lookup(self.config.ablations, name, "ablations")
        reader = self.config.readers[entry.reader]
        if reader.reads != "contexts":
            refuse(
                f"ablations.{name}.reader has 'kind: {reader.kind}', which reads no context. Name another."
            )
        untrained = [it for it in entry.datasets if not self.readers.trainings.targets(reader, it)]
        corpora_of = self.readers.contexts.corpora
        above = [None, *(row.label for row in entry.rows)]
        return {
            "model": reader.model_name,
            "is_trained": untrained != entry.datasets,
            "untrained": untrained,
            "datasets": entry.datasets,
            "corpora": {
                it: sorted({corpus for row in entry.rows for corpus in corpora_of(row.evidence, it)})
                for it in entry.datasets
            },
            "rows": [
                {
                    "label": row.label,
                    "against": row.against or above[number - 1],
                    "runs": {it: self._ablation_runs(name, number, it) for it in entry.datasets},
                    "recall": {
                        it: paths.recall(row.evidence, it)
                        for it in entry.datasets
                        if self.config.datasets[it].gold_facts and corpora_of(row.evidence, it)
                    },
                }
                for number, row in enumerate(entry.rows, 1)
            ],
        }

    def _ablation_runs(self, name: str, number: int, dataset: str) -> list[str]:
        runs = [row_name(name, number, dataset), row_name(name, number, dataset, "train")]
        if runs[1] in self.config.ensembles and dataset in trained_on(self.ensembles.voters(runs[1])):
            refuse(
                f"ablations.{name}.with_train: its reader trains on {dataset}, so it cannot be "
                f"scored there. Name a reader that does not train, or remove the key."
            )
        return [paths.ensemble(f"dev/{run}") for run in runs if run in self.config.ensembles]

    def targets(self, name: str) -> list[str]:
        """The files of Table 1, and of Table 3 where the readers have a first stage."""
        has_first_stage = lookup(self._first_stages, name, "experiments")
        return [paths.table(kind, name) for kind in (["table1", "table3"] if has_first_stage else ["table1"])]

    def table1(self, name: str, dev: str) -> Settings:
        rows = lookup(self.config.experiments, name, "experiments").rows
        return {"rows": [self._table1_row(name, row, dev) for row in rows]}

    def _table1_row(self, name: str, row: ExperimentRow, dev: str) -> Settings:
        dataset = row.dataset
        if row.ensemble and self.ensembles.dataset(row.ensemble) != dataset:
            refuse(f"experiments.{name}: {row.ensemble} does not answer {dataset}. Name one that does.")
        runs = [row_name(name, number, dataset) for number in (1, 2, 3)]
        voters = [voter for run in runs for voter in self.ensembles.voters(run)]
        return {
            "dataset": dataset,
            "split": self.ensembles.split(runs[0], dev),
            "corpora": self.ensembles.corpora(voters, dataset),
            "wikis": {wiki: self.config.wikis[wiki].date for wiki in self.ensembles.wikis(voters, dataset)},
            "models": sorted({it.reader.model_name for it, _ in voters if it.reader.reads != "hits"}),
            "ensemble": row.ensemble and paths.ensemble(dev + row.ensemble),
            "columns": [paths.ensemble(dev + run) for run in runs],
        }

    def table3(self, name: str, dev: str) -> Settings:
        if not (predictor := lookup(self._first_stages, name, "experiments")):
            refuse(
                f"Table 3 scores the first stage of experiments.{name}.plain, which has none. Ask for table1."
            )
        (dataset,) = predictor.trained_on
        splits = [
            {
                "dataset": dataset,
                "split": split,
                "questions": paths.questions(dataset, split),
                "member": describe(self.readers, Voter(predictor, 1.0), dataset, split),
            }
            for split in (["dev"] if dev else ["dev", "test"])
            if split in self.config.datasets[dataset].splits
        ]
        return {"splits": splits}


def inputs_of(settings: Settings) -> list[str]:
    """The files that a table's settings name, with each run's table of answers."""
    files = outputs_among(settings)
    return [
        *files,
        *(it.removesuffix(".json") + ".parquet" for it in files if it.startswith("results/ensemble/")),
    ]
