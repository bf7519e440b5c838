"""The runs behind each cell of the paper's tables."""

from collections.abc import Iterator
from typing import Any

from anchorqa.comparisons.settings import Experiment
from anchorqa.evaluation.settings import Member
from anchorqa.plan.ensembles import Ensembles, Voter
from anchorqa.plan.job import lookup, refuse, settings
from anchorqa.plan.models import model_name

COLUMNS = ("plain", "linking", "pooled")


class Experiments:
    def __init__(self, ensembles: Ensembles):
        self.config = ensembles.config
        self.ensembles = ensembles
        self._columns = {
            name: [self._row_columns(entry, row.dataset) for row in entry.rows]
            for name, entry in self.config.experiments.items()
        }
        self._first_stages = {
            name: self._first_stage(entry) for name, entry in self.config.experiments.items()
        }

    def targets(self, name: str) -> list[str]:
        """The files of Table 1, and of Table 3 where the readers have a first stage."""
        lookup(self.config.experiments, name, "experiments")
        return [
            f"results/tables/{name}/table{number}.md"
            for number in ((1, 3) if self._first_stages[name] else (1,))
        ]

    def table1_settings(self, name: str, dev: str) -> str:
        return settings(rows=list(self._rows(name, dev)))

    def table1_inputs(self, name: str, dev: str) -> list[str]:
        rows = list(self._rows(name, dev))
        members = [member for row in rows for column in row["columns"] for member in column]
        files = [row[key] for row in rows for key in ("questions", "baseline", "ensemble")]
        return _distinct(files + [member[key] for member in members for key in ("predictions", "checkpoint")])

    def table3_settings(self, name: str, dev: str) -> str:
        return settings(splits=self._splits(name, dev))

    def table3_inputs(self, name: str, dev: str) -> list[str]:
        splits = self._splits(name, dev)
        members = [split["member"][key] for split in splits for key in ("predictions", "checkpoint")]
        return _distinct([split["questions"] for split in splits] + members)

    def _row_columns(self, entry: Experiment, dataset: str) -> list[list[Voter]]:
        # Every column has the same seeds, so that they can be compared in pairs.
        members = (Member(reader=getattr(entry, column), count=entry.seeds, seed=0) for column in COLUMNS)
        return [self.ensembles.voters([member], dataset) for member in members]

    def _first_stage(self, entry: Experiment) -> tuple[str, Voter] | None:
        reader = self.config.readers[entry.plain]
        if not reader.first_stage or not reader.is_trainable:
            return None
        dataset = reader.first_stage.train_on[0]
        return dataset, Voter(
            entry.plain, reader, 1.0, self.ensembles.readers.first_stage_run(reader, dataset)
        )

    def _rows(self, name: str, dev: str) -> Iterator[dict[str, Any]]:
        ensembles = self.ensembles
        for row, columns in zip(
            lookup(self.config.experiments, name, "experiments").rows, self._columns[name], strict=True
        ):
            if row.ensemble and self.config.ensembles[row.ensemble].dataset != row.dataset:
                refuse(
                    f"experiments.{name}: {row.ensemble} does not answer {row.dataset}. Name one that does."
                )
            voters = [voter for column in columns for voter in column]
            split = ensembles.split(row.dataset, dev)
            yield {
                "dataset": row.dataset,
                "split": split,
                "corpora": ensembles.corpora(voters, row.dataset),
                "wikis": {
                    wiki: self.config.wikis[wiki].date for wiki in ensembles.wikis(voters, row.dataset)
                },
                "models": sorted({model_name(voter.reader) for voter in voters if voter.run}),
                "questions": f"results/questions/{row.dataset}/{split}.parquet",
                "baseline": ensembles.baseline(voters, row.dataset, split),
                "ensemble": row.ensemble and f"results/ensemble/{dev}{row.ensemble}.json",
                "columns": [
                    [ensembles.describe(voter, row.dataset, split) for voter in column] for column in columns
                ],
            }

    def _splits(self, name: str, dev: str) -> list[dict[str, Any]]:
        if not (stage := lookup(self._first_stages, name, "experiments")):
            refuse(
                f"Table 3 scores the first stage of experiments.{name}.plain, which has none. Ask for table1."
            )
        dataset, voter = stage
        wanted = ("dev",) if dev else ("dev", "test")
        return [
            {
                "dataset": dataset,
                "split": split,
                "questions": f"results/questions/{dataset}/{split}.parquet",
                "member": self.ensembles.describe(voter, dataset, split),
            }
            for split in wanted
            if split in self.config.datasets[dataset].splits
        ]


def _distinct(files: list[str | None]) -> list[str]:
    return sorted(set(filter(None, files)))
