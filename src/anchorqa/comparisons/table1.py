"""The paper's Table 1: accuracy by data set and method, with a paired interval for each step."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from anchorqa.comparisons.render import NAMES, Record, Table, beside_paper
from anchorqa.evaluation.compare import Figure, Result, figure_of, paired_credits
from anchorqa.evaluation.result import Accuracy, Summary
from anchorqa.runtime.intervals import Interval
from anchorqa.runtime.stage import run
from anchorqa.sources.wikimedia import LISTING

COLUMNS = ("Reader", "+ linking", "+ linking + pooled", "Ensemble")
STEPS = ("Gain from linking", "Gain from pooling")
BASELINE = "BM25 alone"
# Pan et al. 2019, version 1: test accuracy in percent, the best before the paper and then each column.
PAPER = {
    "arc_easy": (66.6, 71.9, 72.9, 71.1, 76.5),
    "arc_challenge": (40.7, 44.1, 46.1, 51.8, 53.8),
    "openbookqa": (55.2, 64.8, 67.0, 68.0, 69.6),
}


@dataclass(frozen=True)
class Row:
    dataset: str
    split: str
    corpora: list[str]
    wikis: dict[str, str | None]
    models: list[str]
    ensemble: str | None
    columns: list[str]  # the run of each

    @property
    def name(self) -> str:
        return f"{NAMES.get(self.dataset, self.dataset)}, {self.split}"


@dataclass(frozen=True)
class Settings:
    rows: list[Row]


def measure(row: Row) -> dict[str, Record]:
    """The figures of one data set by column. Ours are shares of 1, and the paper's percent."""
    runs = [Result.read(Path(column)) for column in row.columns]
    columns = paired_credits(*runs)
    cells: dict[str, Record] = {}
    if baseline := runs[0].summary.baseline:
        cells[BASELINE] = _stored_cell(baseline, runs[0].summary)
    for name, credits, result in zip(COLUMNS, columns, runs, strict=False):
        figure = figure_of(credits)
        collapsed = sum(member.collapsed for member in result.summary.members)
        cells[name] = _cell(figure.accuracy, figure) | {"collapsed": collapsed, "run": result.summary.name}
    if row.ensemble:
        summary = Summary.read(Path(row.ensemble))
        cells[COLUMNS[-1]] = _stored_cell(summary, summary) | {
            "members": sum(member.used for member in summary.members),
            "collapsed": sum(member.collapsed for member in summary.members),
        }
    for name, (before, after) in zip(STEPS, pairwise(columns), strict=True):
        figure = figure_of(after, before)
        cells[name] = _cell(figure.gain or figure.accuracy, figure)
    if row.split == "test" and row.dataset in PAPER:
        earlier, *figures = PAPER[row.dataset]
        gains = np.diff(figures).round(1).tolist()
        for name, published in zip((*COLUMNS, *STEPS), (*figures, *gains), strict=False):
            if name in cells:
                cells[name]["paper"] = published
        cells["Earlier best"] = {"paper": earlier}
    return cells


def _cell(interval: Interval, figure: Figure) -> Record:
    mean, low, high = interval
    return {"ours": mean, "low": low, "high": high, "questions": figure.questions, "seeds": figure.seeds}


def _stored_cell(figure: Accuracy, summary: Summary) -> Record:
    low, high = figure.ci95 or (None, None)
    return {"ours": figure.accuracy, "low": low, "high": high, "questions": summary.scored}


def _with_dates(row: Row) -> Row:
    """Where the config gives a wiki no date, that of the content export which was read."""
    sources = Summary.read(Path(row.columns[1])).sources
    dates = [day for source in sources for day in re.findall(rf"/([\d-]{{10}}){LISTING}$", source.location)]
    return replace(row, wikis={wiki: date or next(iter(dates), None) for wiki, date in row.wikis.items()})


def _accuracy(cell: Record) -> str:
    if "ours" not in cell and "paper" in cell:
        return f"({cell['paper']:.1f})"
    return beside_paper(cell.get("ours"), cell.get("paper"), bool(cell.get("collapsed")))


def _gain(cell: Record) -> str:
    ours, low, high = (f"{100 * cell[key]:+.1f}" for key in ("ours", "low", "high"))
    return f"{ours}, from {low} to {high}" + (f" ({cell['paper']:+.1f})" if "paper" in cell else "")


def _notes(rows: list[Row], cells: list[dict[str, Record]]) -> Iterator[str]:
    seeds = max(cell.get("seeds", 1) for row_cells in cells for cell in row_cells.values())
    yield f"Model: {', '.join(sorted({model for row in rows for model in row.models}))}."
    if seeds > 1:
        yield f"A single-model column is the mean of {seeds} seeds."
        yield "A gain has its paired 95% interval over seeds and questions."
    else:
        yield "One seed: a gain's 95% interval is over questions only, and leaves out the luck of training."
    yield "Our figures leave out any question that stands in a training set."
    yield f"Corpora: {'; '.join(f'{row.name}: ' + (' and '.join(row.corpora) or 'none') for row in rows)}."
    for wiki, date in {wiki: date for row in rows for wiki, date in row.wikis.items()}.items():
        dated = f"dump of {date}" if date else "of no stated date"
        yield f"Wiki: {wiki}, {dated}. The paper's dump was from early 2019."
    for row, row_cells in zip(rows, cells, strict=True):
        for column, cell in row_cells.items():
            if cell.get("collapsed"):
                fate = f"{cell['members']} members vote" if "members" in cell else "they count in the mean"
                yield f"† {row.name}, {column}: {cell['collapsed']} run(s) collapsed to chance; {fate}."
    if any(row.ensemble for row in rows):
        yield "The ensembles are a reconstruction: the members' input orders are our choice."


def table1(rows: list[Row]) -> Table:
    rows = list(map(_with_dates, rows))
    cells = [measure(row) for row in rows]
    pairs = list(zip(rows, cells, strict=True))
    shown = [
        name for name in ("Earlier best", BASELINE, *COLUMNS) if any(name in row_cells for row_cells in cells)
    ]
    accuracies = [
        [row.name, *(_accuracy(row_cells.get(name, {})) for name in shown)] for row, row_cells in pairs
    ]
    gains = [[row.name, *(_gain(row_cells[name]) for name in STEPS)] for row, row_cells in pairs]
    records = [
        {"dataset": row.dataset, "split": row.split, "column": name.removeprefix("+ "), **cell}
        | {"paper": round(cell["paper"] / 100, 3) if "paper" in cell else None}
        | {"corpora": " ".join(row.corpora), "dump_date": " ".join(filter(None, row.wikis.values()))}
        for row, row_cells in pairs
        for name, cell in row_cells.items()
    ]
    title = "Table 1. Accuracy in percent. In brackets: the paper's, with BERT-large and the ARC Corpus."
    grids = [[["Data set", *shown], *accuracies], [["Data set", *STEPS], *gains]]
    return Table(title, grids, list(_notes(rows, cells)), records)


def main(settings: Settings, output: Path) -> None:
    table1(settings.rows).write(output)


if __name__ == "__main__":
    run(main)
