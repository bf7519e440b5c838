"""Each row of a sweep or an ablation, and each column of an experiment, is an ordinary ensemble."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from anchorqa.comparisons.settings import row_name
from anchorqa.config.schema import Config
from anchorqa.evaluation.settings import Ensemble, Member


def with_compared_runs(config: Config) -> Config:
    return config.model_copy(update={"ensembles": config.ensembles | dict(_runs(config))})


def _runs(config: Config) -> Iterator[tuple[str, Ensemble]]:
    for name, sweep in config.sweeps.items():
        for number in range(1, len(sweep.rows) + 1):
            yield row_name(name, number), _run(sweep.dataset, reader=row_name(name, number))
    for name, ablation in config.ablations.items():
        for (number, row), dataset in product(enumerate(ablation.rows, 1), ablation.datasets):
            run = _run(dataset, reader=ablation.reader, evidence=row.evidence, count=ablation.seeds)
            yield row_name(name, number, dataset), run
            if ablation.with_train and config.datasets[dataset].train:
                yield row_name(name, number, dataset, "train"), run.model_copy(update={"split": "train"})
    for name, experiment in config.experiments.items():
        readers = (experiment.plain, experiment.linking, experiment.pooled)
        for (number, reader), line in product(enumerate(readers, 1), experiment.rows):
            # Every column has the same seeds, so that they can be compared in pairs.
            yield (
                row_name(name, number, line.dataset),
                _run(line.dataset, reader=reader, count=experiment.seeds, seed=0),
            )


def _run(dataset: str, **member: Any) -> Ensemble:
    return Ensemble(dataset=dataset, members=[Member(**member)], collapsed="include")
