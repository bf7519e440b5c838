"""`anchorqa compare --questions`: the questions that one run fixed and broke, with its evidence."""

from anchorqa.answering.finished import Finished
from anchorqa.answering.judge import Judge
from anchorqa.answering.stored import Stored
from anchorqa.commands.terminal import heading, shortened, table
from anchorqa.evaluation.compare import Result, paired
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.report.answers import HEADER, cells, chosen_texts, citations
from anchorqa.runtime.errors import visible
from anchorqa.runtime.stage import available_cpus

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
    cited = citations(Judge.of(finished, available_cpus()), [case for case, _ in changed])
    found: list[Change] = []
    for (case, after), citation in zip(changed, cited, strict=True):
        shown: Change = dict(zip(HEADER, cells(case.question, after, citation), strict=True))
        shown["change"] = "fixed" if after["credit"] == 1 else "broken"
        shown["answer_a"] = chosen_texts(case.question, before[after["id"]])
        shown["answer_b"] = shown["answer"]
        found.append({column: shown[column] for column in COLUMNS})
    return found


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
