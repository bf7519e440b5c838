"""The `experiments`, `ablations` and `sweeps` sections."""

import math
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, PositiveInt, model_validator

from anchorqa.runtime.settings import Name, Refers, Section

MAX_SWEEP_ROWS = 100


class ExperimentRow(Section):
    dataset: Annotated[Name, Refers("datasets")]
    """The questions to answer."""
    ensemble: Annotated[Name | None, Refers("ensembles")] = None
    """An ensemble for the fourth column."""


class Experiment(Section):
    """The paper's Tables 1 and 3. Each column is a reader, and is compared with the one before it."""

    rows: Annotated[list[ExperimentRow], Field(min_length=1)]
    """The rows of the paper's Table 1."""
    plain: Annotated[Name, Refers("readers")]
    """The reader of the first column. Table 3 scores its first stage."""
    linking: Annotated[Name, Refers("readers")]
    """The reader of the second column, which adds linked abstracts."""
    pooled: Annotated[Name, Refers("readers")]
    """The reader of the third column, which trains on several data sets at once."""
    seeds: PositiveInt = 3
    """Each column runs with the seeds 0, 1 and so on."""


class AblationRow(Section):
    label: Annotated[str, Field(min_length=1)]
    """The row's name in the table."""
    evidence: Annotated[Name, Refers("evidence")]
    """An entry of `evidence`."""
    against: str | None = None
    """The label of the row that it is compared with. Null is the row above."""


class Ablation(Section):
    """One reader with each row's evidence. A row is compared with the one above, or the one it names."""

    reader: Annotated[Name, Refers("readers")]
    """The reader that is given each row's evidence."""
    datasets: Annotated[list[Name], Field(min_length=1), Refers("datasets")]
    """The data sets whose dev questions it answers."""
    rows: Annotated[list[AblationRow], Field(min_length=2)]
    """The rows of the table."""
    seeds: PositiveInt = 1
    """Runs for each row, if the reader trains."""
    with_train: bool = False
    """Scores the train questions too, which narrows the intervals. The reader must not train on them."""

    @model_validator(mode="after")
    def _labels_are_sound(self) -> Self:
        labels = [row.label for row in self.rows]
        if len(set(labels)) < len(labels):
            raise ValueError("two rows have one label. Make them distinct")
        for row in self.rows:
            if row.against not in (None, *labels):
                raise ValueError(f"no row has the label '{row.against}'. Correct 'against'")
        return self


class Sweep(Section):
    """One reader under each combination of values. A key such as "evidence.k" is its evidence's."""

    dataset: Annotated[Name, Refers("datasets")]
    """The questions to answer."""
    reader: Annotated[Name, Refers("readers")]
    """The reader to vary."""
    grid: Annotated[dict[str, Annotated[list[JsonValue], Field(min_length=1)]], Field(min_length=1)]
    """A list of values for each key of the reader, such as `prompt.normalise` or `evidence.k`."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    @model_validator(mode="after")
    def _is_not_too_large(self) -> Self:
        if (size := math.prod(map(len, self.grid.values()))) > MAX_SWEEP_ROWS:
            raise ValueError(f"the grid has {size:,} rows. Keep it to {MAX_SWEEP_ROWS}")
        return self


def row_name(comparison: str, number: int, *more: str) -> str:
    """The run behind a row of a sweep or an ablation, or behind a column of an experiment."""
    return "-".join([comparison, f"row{number}", *more])
