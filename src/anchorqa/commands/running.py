"""`anchorqa.run` and `anchorqa.compare`: the commands of those names, which return their tables."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from anchorqa import paths
from anchorqa.answering.finished import Finished
from anchorqa.commands.changes import COLUMNS, changes
from anchorqa.commands.launch import make, read_request
from anchorqa.commands.show import read_result
from anchorqa.commands.targets import ensembles_among
from anchorqa.comparisons.side_by_side import side_by_side
from anchorqa.evaluation.compare import Result, paired
from anchorqa.evaluation.result import Summary
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.presence import taking_turns

AnyPath = str | os.PathLike[str]


def run(
    *names: str,
    configfiles: AnyPath | Iterable[AnyPath] = (),
    config: Mapping[str, Any] | None = None,
    limit: int | None = None,
    cores: int | None = None,
) -> pd.DataFrame:
    """Make runs in the working directory, as `anchorqa run` does. `config` overrides the `configfiles`.

    Returns a row for each ensemble, with its accuracy, and the rows of each sweep, ablation or experiment.
    """
    files = [configfiles] if isinstance(configfiles, str | os.PathLike) else list(configfiles)
    options = [f"--cores={cores or 'all'}", *([] if limit is None else [f"--limit={limit}"])]
    if files:
        options += ["--configfile", *map(str, files)]
    if config:
        options += ["--config", *(f"{key}={json.dumps(value)}" for key, value in config.items())]
    with taking_turns(Path()):
        request = read_request([*names, *options])
        make(request)
        rows = pd.DataFrame(map(_figures, ensembles_among(request.targets)))
        tables = [Path(it).with_suffix(".csv") for it in request.targets if it.startswith("results/tables/")]
        return pd.concat([rows, *map(pd.read_csv, tables)], ignore_index=True)


def _figures(name: str) -> dict[str, Any]:
    summary = Summary.read(Path(paths.ensemble(name)))
    low, high = summary.ci95 or (None, None)
    about = {"run": name, "dataset": summary.dataset, "split": summary.split, "questions": summary.questions}
    return about | {"accuracy": summary.accuracy, "accuracy_low": low, "accuracy_high": high}


def compare(
    *names: str, by_group: bool = False, questions: bool = False, results: AnyPath = "results"
) -> pd.DataFrame:
    """A row for each finished run, with its accuracy and its paired gain over the first.

    With `questions`, a row for each question that the second of two runs fixed or broke.
    """
    if len(names) < 2 or (questions and len(names) > 2):
        raise UserError(f"name {'two runs' if questions else 'two runs or more'} to compare.")
    folder = Path(results)
    runs: dict[str, Result] = {
        name: read_result(paths.within(folder, paths.ensemble(name)), folder, name) for name in names
    }
    paired(*runs.values())
    if questions:
        return pd.DataFrame(
            changes(runs[names[0]], runs[names[1]], Finished.load(folder, names[1])), columns=COLUMNS
        )
    return pd.DataFrame(side_by_side(runs, by_group).records)
