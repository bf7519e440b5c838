"""A sweep's table and plot: each row's accuracy, its paired gain, and the share of evidence that was cut."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np

from anchorqa.comparisons.render import NAMES, Table, as_accuracy, as_gain
from anchorqa.evaluation.compare import Figure, Result, figure_of, paired_credits
from anchorqa.report.charts import COLOURS, STYLE
from anchorqa.runtime.files import atomic
from anchorqa.runtime.intervals import Interval
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_record

MARKERS = "osD^v"


@dataclass(frozen=True)
class Settings:
    reader: str
    dataset: str
    split: str
    keys: list[str]
    values: list[list[Any]]  # for each row, one for each key
    runs: list[str]  # the ensemble of each row


def share_cut(predictions: Path) -> float | None:
    """Of the evidence's tokens. None where there was no evidence, or no budget."""
    counts = read_record(predictions)["counts"]
    read, cut = (
        sum(
            count
            for name, count in counts.items()
            if name.endswith(ending) and name.removesuffix(ending) not in ("question", "option")
        )
        for ending in (" tokens read", " tokens cut")
    )
    return cut / (read + cut) if read + cut else None


def sweep_table(settings: Settings, results: list[Result], figures: list[Figure]) -> Table:
    grid = [[*settings.keys, "Accuracy", "Gain over the first row", "Evidence cut, %", "Run"]]
    records = []
    predictions = [Path(result.summary.members[0].predictions) for result in results]
    for values, (questions, _, accuracy, gain), table, path in zip(
        settings.values, figures, predictions, settings.runs, strict=True
    ):
        share, name = share_cut(table), str(Path(path).relative_to("results/ensemble").with_suffix(""))
        cut = "" if share is None else f"{100 * share:.0f}"
        grid.append([*map(_written, values), as_accuracy(accuracy), as_gain(gain) if gain else "", cut, name])
        records.append(
            dict(zip(settings.keys, map(_written, values), strict=True))
            | {"questions": questions, **accuracy.named("accuracy"), "evidence_cut": share, "run": name}
            | (gain.named("gain") if gain else {})
        )
    notes = ["Figures are in percent, with 95% intervals. Gains are paired."]
    if len(set(predictions)) < len(predictions):
        notes.append("Some rows are one and the same run, since their values make no difference to it.")
    if settings.split == "test":
        notes.append("These are test questions. Choose settings on dev.")
    dataset = NAMES.get(settings.dataset, settings.dataset)
    title = f"{settings.reader} on {figures[0].questions:,} {settings.split} questions of {dataset}."
    return Table(title, [grid], notes, records)


def plot(settings: Settings, figures: list[Figure], output: Path) -> None:
    """Accuracy by the first key, with a line for each combination of the others."""
    ticks = list(dict.fromkeys(_written(values[0]) for values in settings.values))
    lines: dict[str, list[tuple[int, Interval]]] = defaultdict(list)
    for (first, *others), row in zip(settings.values, figures, strict=True):
        named = (f"{key} {_written(value)}" for key, value in zip(settings.keys[1:], others, strict=True))
        lines[", ".join(named)].append((ticks.index(_written(first)), row.accuracy))
    with matplotlib.rc_context(STYLE), atomic(output) as partial:
        figure = matplotlib.figure.Figure(figsize=(6.5, 3.8), layout="constrained")
        axes = figure.subplots()
        for number, (label, points) in enumerate(lines.items()):
            shift = 0.25 * ((number + 0.5) / len(lines) - 0.5)  # so that the intervals stand apart
            mean, low, high = 100 * np.array([interval for _, interval in points]).T
            axes.errorbar(
                [place + shift for place, _ in points],
                mean,
                np.abs([mean - low, high - mean]),
                label=label,
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number % len(MARKERS)],
                elinewidth=0.7,
            )
        axes.set_xticks(range(len(ticks)), ticks)
        axes.set(xlabel=settings.keys[0], ylabel=f"Accuracy on {settings.split}, % (95% interval)")
        if len(lines) > 1:
            figure.legend(loc="outside right upper")
        figure.savefig(partial, format="svg", metadata={"Date": None})


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def main(settings: Settings, output: Path) -> None:
    results = [Result.read(Path(path)) for path in settings.runs]
    first, *others = paired_credits(*results)
    figures = [figure_of(first), *(figure_of(credits, first) for credits in others)]
    plot(settings, figures, output.with_suffix(".svg"))
    sweep_table(settings, results, figures).write(output)


if __name__ == "__main__":
    run(main)
