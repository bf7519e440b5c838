"""What each part of the evidence adds: dev accuracy row by row, each with a paired interval."""

from dataclasses import dataclass, field
from pathlib import Path

from anchorqa.comparisons.render import NAMES, Record, Table, as_gain
from anchorqa.evaluation.compare import Credits, Result, figure_of, joined, paired_credits
from anchorqa.runtime.files import read_json
from anchorqa.runtime.intervals import Interval
from anchorqa.runtime.stage import run

ALL = "All"


@dataclass(frozen=True)
class Row:
    label: str
    against: str | None
    runs: dict[str, list[str]]  # by data set: the ensemble on dev, and any on train
    recall: dict[str, str]  # by data set, where it has gold facts


@dataclass(frozen=True)
class Settings:
    model: str
    is_trained: bool
    datasets: list[str]
    corpora: dict[str, list[str]]
    rows: list[Row]
    untrained: list[str] = field(default_factory=list)  # data sets with nothing to train on


def measure(settings: Settings) -> dict[str, dict[str, Credits]]:
    """For each row and data set."""
    earned: dict[str, dict[str, Credits]] = {row.label: {} for row in settings.rows}
    for dataset in settings.datasets:
        splits = zip(*(row.runs[dataset] for row in settings.rows), strict=True)
        by_split = [paired_credits(*(Result.read(Path(run)) for run in runs)) for runs in splits]
        for row, *parts in zip(settings.rows, *by_split, strict=True):
            earned[row.label][dataset] = joined(parts)
    if len(settings.datasets) > 1:
        return {label: tables | {ALL: joined(list(tables.values()))} for label, tables in earned.items()}
    return earned


def _record(row: Row, dataset: str, earned: dict[str, dict[str, Credits]]) -> Record:
    figure = figure_of(earned[row.label][dataset], earned[row.against][dataset] if row.against else None)
    record = {
        "row": row.label,
        "dataset": dataset,
        "questions": figure.questions,
        "accuracy": figure.accuracy.mean,
    }
    record["run"] = f"dev/{Path(row.runs[dataset][0]).stem}" if dataset in row.runs else None
    if gain := figure.gain:
        record |= {"against": row.against, "gain": gain.mean, "low": gain.low, "high": gain.high}
    if dataset in row.recall:
        by_depth = read_json(Path(row.recall[dataset]))["at"]
        record |= {f"recall_at_{depth}": entry["recall"] for depth, entry in by_depth.items()}
    return record


def _gain(record: Record) -> str:
    return as_gain(Interval(record["gain"], record["low"], record["high"]))


def _recall(record: Record) -> str:
    return " / ".join(f"{100 * value:.1f}" for key, value in record.items() if key.startswith("recall"))


def ablation(settings: Settings) -> Table:
    earned = measure(settings)
    datasets = list(earned[settings.rows[0].label])
    names = [NAMES.get(dataset, dataset) for dataset in datasets]
    with_facts = [
        index for index, name in enumerate(datasets) if any(name in row.recall for row in settings.rows)
    ]
    accuracies = [
        ["Evidence", *names, *(f"Gold facts at 1 / 5 / 10, {names[index]}" for index in with_facts)]
    ]
    gains = [["Gain", "Over", *names]]
    records = []
    for row in settings.rows:
        cells = [_record(row, dataset, earned) for dataset in datasets]
        records += cells
        figures = [f"{100 * record['accuracy']:.1f}" for record in cells]
        accuracies.append([row.label, *figures, *(_recall(cells[index]) for index in with_facts)])
        if row.against:
            gains.append([row.label, row.against, *map(_gain, cells)])
    seeds = max(len(credits.earned) for credits in earned[settings.rows[0].label].values())
    corpora = (
        f"{NAMES.get(name, name)}: {', '.join(searched) or 'none'}"
        for name, searched in settings.corpora.items()
    )
    notes = [
        f"Reader: {settings.model}, {training_note(settings)}.",
        f"A gain has its paired 95% interval over {f'{seeds} seeds and ' * (seeds > 1)}questions.",
        f"Corpora, in some row or other: {'; '.join(corpora)}.",
    ]
    has_train = any(len(runs) > 1 for runs in settings.rows[0].runs.values())
    title = "Accuracy on train and dev together" if has_train else "Dev accuracy"
    return Table(f"{title} in percent.", [accuracies, gains], notes, records)


def training_note(settings: Settings) -> str:
    if not settings.is_trained:
        return "with no training on these contexts"
    lacking = ", ".join(NAMES.get(name, name) for name in settings.untrained)
    return "trained on each row's own contexts" + (lacking and f", except for {lacking} (no train split)")


def main(settings: Settings, output: Path) -> None:
    ablation(settings).write(output)


if __name__ == "__main__":
    run(main)
