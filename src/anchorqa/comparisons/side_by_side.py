"""Any finished runs in one table. Each is paired with the first one that answers the same questions."""

from collections.abc import Mapping

import numpy as np

from anchorqa.comparisons.render import NAMES, Grid, Record, Table, as_accuracy, as_gain
from anchorqa.evaluation.compare import (
    Credits,
    Figure,
    Result,
    figure_of,
    how_questions_differ,
    paired_credits,
    without_trained_on,
)
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import mean_of

ALL = "All"
MACRO = "Macro average"
NO_GROUP = "(no group)"

Runs = dict[str, Result]  # by name
Figures = list[tuple[str, Figure]]  # of one run, each with its group


def side_by_side(runs: Mapping[str, Result], by_group: bool) -> Table:
    alike = [
        dict(zip(same, without_trained_on(list(same.values())), strict=True))
        for same in _with_the_same_questions(runs)
    ]
    if by_group and not any(row.get("group") for result in runs.values() for row in result.answers):
        raise UserError(
            "these runs' questions have no groups. Name their column in the data set's "
            "'columns: {group: ...}', or give it a folder with a file for each group, and run again."
        )
    credits = {
        name: it for same in alike for name, it in zip(same, paired_credits(*same.values()), strict=True)
    }
    figures = {name: _figures(same, name, credits, by_group) for same in alike for name in same}
    grids = [_by_group(same, figures) for same in alike] if by_group else [_by_run(alike, figures)]
    records = [_record(same, name, *figure) for same in alike for name in same for figure in figures[name]]
    notes = ["A gain is paired, over the first run that answers the same questions."]
    if any(len(it.earned) > 1 for it in credits.values()):
        notes.append(
            "Runs with the same seeds are paired by seed too, and have the mean of their single models."
        )
    if by_group:
        notes.append("The macro average gives each group the same weight.")
    if any(row.get("is_trained_on") for result in runs.values() for row in result.answers):
        notes.append("A question that a member was trained on is left out, also of the runs paired with it.")
    if len(alike) > len({_questions_of(same) for same in alike}):
        notes.append("Some runs of one data set are not paired, since its questions changed between them.")
    return Table("Accuracy in percent, with 95% intervals.", grids, notes, records)


def _with_the_same_questions(runs: Mapping[str, Result]) -> list[Runs]:
    alike: list[Runs] = []
    for name, result in runs.items():
        matches = (same for same in alike if not how_questions_differ(same[_first(same)], result))
        if same := next(matches, None):
            same[name] = result
        else:
            alike.append({name: result})
    return alike


def _first(same: Runs) -> str:
    return next(iter(same))


def _questions_of(same: Runs) -> str:
    summary = same[_first(same)].summary
    return f"{NAMES.get(summary.dataset, summary.dataset)}, {summary.split}"


def _figures(same: Runs, name: str, credits: Mapping[str, Credits], by_group: bool) -> Figures:
    """Those of each group, their macro average, and last that of all questions."""
    own, baseline = credits[name], None if name == _first(same) else credits[_first(same)]
    whole = figure_of(own, baseline)
    grouped = next((run for run in same.values() if any(row.get("group") for row in run.answers)), None)
    if not by_group or not grouped:
        return [(ALL, whole)]
    groups = np.array([row.get("group") or NO_GROUP for row in grouped.answers])
    names = sorted(set(groups.tolist()))
    parts = [figure_of(own.only(groups == it), baseline and baseline.only(groups == it)) for it in names]
    gain = baseline and mean_of([part.gain for part in parts if part.gain])
    macro = whole._replace(accuracy=mean_of([part.accuracy for part in parts]), gain=gain)
    return [*zip(names, parts, strict=True), (MACRO, macro), (ALL, whole)]


def _by_run(alike: list[Runs], figures: dict[str, Figures]) -> Grid:
    grid = [["Run", "Data set", "Questions", "Accuracy", "Gain", "Over"]]
    for same in alike:
        for name in same:
            ((_, whole),) = figures[name]
            gain = [as_gain(whole.gain), _first(same)] if whole.gain else ["", ""]
            grid.append(
                [name, _questions_of(same), f"{whole.questions:,}", as_accuracy(whole.accuracy), *gain]
            )
    return grid


def _by_group(same: Runs, figures: dict[str, Figures]) -> Grid:
    grid = [
        [_questions_of(same), "Questions", *same, *(f"{name} over {_first(same)}" for name in list(same)[1:])]
    ]
    for row in zip(*(figures[name] for name in same), strict=True):
        accuracies = (as_accuracy(figure.accuracy) for _, figure in row)
        gains = (as_gain(figure.gain) for _, figure in row if figure.gain)
        grid.append([row[0][0], f"{row[0][1].questions:,}", *accuracies, *gains])
    return grid


def _record(same: Runs, name: str, group: str, figure: Figure) -> Record:
    summary = same[name].summary
    record: Record = {"run": name, "dataset": summary.dataset, "split": summary.split, "group": group}
    record |= {"questions": figure.questions, **figure.accuracy.named("accuracy")}
    return record | ({"against": _first(same), **figure.gain.named("gain")} if figure.gain else {})
