"""`anchorqa compare --questions`: the questions that one run fixed and broke, with its evidence."""

from anchorqa import paths
from anchorqa.answering.finished import Finished
from anchorqa.answering.stored import Stored
from anchorqa.commands.terminal import heading, shortened, table
from anchorqa.evaluation.compare import Result, paired
from anchorqa.evaluation.coverage import CITATIONS, CitationRow
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.report.answers import cells, citations, texts_of
from anchorqa.runtime.errors import visible
from anchorqa.runtime.stage import available_cpus
from anchorqa.runtime.tables import read_rows

Change = dict[str, object]
COLUMNS = ["change", "id", "question", "answer_a", "answer_b", "key", "evidence", "document", "section"]


def changes(first: Result, second: Result, finished: Finished) -> list[Change]:
    """`finished` is the second run. A tie is not a right answer."""
    before = {row["id"]: row for row in paired(first, second)[0].answers}
    stored = Stored(finished)
    changed = [
        (case, after)
        for case, after in zip(stored.cases(), stored.answers, strict=True)
        if after["id"] in before and (before[after["id"]]["credit"] == 1) != (after["credit"] == 1)
    ]
    cited = _stored_citations(finished) or {
        row["id"]: row for row in citations(finished, [case for case, _ in changed], available_cpus())
    }
    found: list[Change] = []
    for case, after in changed:
        shown = cells(case.question, after, cited[after["id"]])
        shown["change"] = "fixed" if after["credit"] == 1 else "broken"
        shown["answer_a"] = texts_of(case.question, before[after["id"]]["prediction"])
        shown["answer_b"] = shown["answer"]
        found.append({column: shown[column] for column in COLUMNS})
    return found


def _stored_citations(finished: Finished) -> dict[str, CitationRow]:
    """Those of the run's table of answers, if that is up to date. Verifying them again would take long."""
    table, result = (
        finished.place_of(it) for it in (paths.answers(finished.name, ".parquet"), finished.target)
    )
    is_current = table.exists() and table.stat().st_mtime >= result.stat().st_mtime
    return {row["id"]: row for row in read_rows(table, CITATIONS)} if is_current else {}


def show_changes(found: list[Change], as_csv: bool) -> None:
    if as_csv:
        return print(visible(to_csv([COLUMNS, *(row.values() for row in found)])), end="")
    columns = {"id": "Id", "question": "Question", "answer_a": "A", "answer_b": "B"}
    if any(row["evidence"] for row in found):
        columns |= {"evidence": "B's evidence", "document": "From"}
    for change in ("fixed", "broken"):
        rows = [
            [shortened(str(row[key] or "")) for key in columns] for row in found if row["change"] == change
        ]
        heading(f"{change.capitalize()} by B: {len(rows):,}")
        if rows:
            table(list(columns.values()), rows)
