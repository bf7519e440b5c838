"""Prints finished runs, and says when one is stale."""

import sys
from pathlib import Path

from anchorqa import paths
from anchorqa.commands.staleness import stale_warning
from anchorqa.commands.terminal import say, table
from anchorqa.comparisons.render import Table
from anchorqa.evaluation.compare import Result
from anchorqa.evaluation.coverage import CITATIONS, coverage_notes
from anchorqa.evaluation.result import Summary
from anchorqa.evaluation.schema import ANSWERS
from anchorqa.evaluation.summary import summarise
from anchorqa.runtime.errors import visible
from anchorqa.runtime.tables import read_rows


def warn_if_stale(results: Path, name: str) -> None:
    """Nothing is known of an ensemble's files that were copied out of their folder."""
    if (paths.within(results, paths.ensemble(name))).is_file() and (warning := stale_warning(results, name)):
        print(visible(warning), file=sys.stderr)


def show_run(summary: Path, results: Path, name: str) -> None:
    figures = Summary.read(summary)
    print(visible(summarise(figures, summary)))
    answers = summary.with_suffix(".parquet")
    citations = paths.within(results, paths.answers(name, ".parquet"))
    if answers.exists() and citations.exists() and citations.stat().st_mtime >= summary.stat().st_mtime:
        tables = list(read_rows(citations, CITATIONS)), list(read_rows(answers, ANSWERS))
        for note in coverage_notes(figures, *tables):
            print(note)
    companions = {"Answers with their evidence": f"answers/{name}.csv", "Report": f"report/{name}.html"}
    for label, file in companions.items():
        if (path := results / file).exists():
            is_behind = path.stat().st_mtime < summary.stat().st_mtime
            print(f"{label}: {path}{' (of an earlier result)' * is_behind}")
    sys.stdout.flush()
    warn_if_stale(results, name)


def read_result(summary: Path, results: Path, name: str) -> Result:
    result = Result.read(summary)
    warn_if_stale(results, name)
    return result


def show_table(shown: Table, form: str) -> None:
    if form != "terminal":
        written = {"markdown": shown.markdown, "latex": shown.latex, "csv": shown.csv}[form]()
        return print(visible(written), end="")
    say(shown.title, "bold")
    for header, *rows in shown.grids:
        table(header, rows)
    say(" ".join(shown.notes), "dim")
