"""Reads one split of a data set into the table of questions."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from anchorqa.documents.formats import is_readme
from anchorqa.questions.files import TEXT_SHEETS, WORKBOOKS, contents, holds_records, records
from anchorqa.questions.question import Draft, check_file
from anchorqa.questions.records import drafts, is_empty_row, json_records, own_columns
from anchorqa.questions.schema import OWN_COLUMNS, QUESTIONS, Question
from anchorqa.questions.settings import Columns
from anchorqa.questions.sheets import NoQuestionsError, sheet_drafts, worksheet_drafts
from anchorqa.questions.shifted import check_not_shifted, warn_if_split
from anchorqa.questions.without_options import check_meant_short
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import LEFT_OUT, write_rows
from anchorqa.sources.opening import decoded, is_collection, leave_out, plain_suffix

log = logging.getLogger(__name__)

UNREAD = f"{LEFT_OUT}long texts in the column "
UNREAD_ADVICE = "the column %s holds long text, and is not read. If the questions need it, name it 'passage'."
_ID = re.compile(r"(?:[A-Za-z]{1,9}[-_#]?|(?:Q|Question|No\.?) )?\d+(?:\.\d+)?[a-z]?[.:)]?")
_README_OR_LICENCE = re.compile(r"[/:](?:readme|licen[cs]e)[^/]*$", re.IGNORECASE)
_FOR_DATA = (*TEXT_SHEETS, *WORKBOOKS, ".json", ".jsonl", ".ndjson", ".parquet")
# What a file's name has beside its subject, as in anatomy_test.csv or anatomy/test-00000-of-00001.parquet.
_BESIDE_SUBJECT = re.compile(
    r"(?:(?:^|[_/.-])(?:train|dev|val|validation|test))?(?:-\d+-of-\d+)?(?:\.\w+)?(?:\.gz|\.bz2|\.xz)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Settings:
    member: str | None
    columns: Columns | None = None
    first: int | None = None  # the number of questions to keep


class Part(NamedTuple):
    """A file, or one sheet of a workbook."""

    file: str
    sheet: str | None
    drafts: list[Draft]


def read_questions(
    source: Path,
    member: str | None = None,
    columns: Columns | None = None,
    counts: Counter[str] | None = None,
) -> list[Question]:
    """The checked questions of a file, or of a folder or archive in the order of its files' names.

    What is left out is added to `counts`.
    """
    columns = columns or Columns()
    counts = Counter() if counts is None else counts
    return _checked(_all_parts(source, member, columns, counts), source, columns, counts)


def read_lines(lines: str, counts: Counter[str]) -> list[Question]:
    """Of a table in memory, which has a line of JSON for each row."""
    rows = enumerate(lines.splitlines(), 1)
    entries = (
        (f"row {number}", it)
        for number, line in rows
        for _, it in json_records(line, f"row {number}", counts)
    )
    part = _part_of("the table of questions", entries, Columns(), counts)
    return _checked([part] if part.drafts else [], part.file, Columns(), counts)


def _checked(parts: list[Part], source: object, columns: Columns, counts: Counter[str]) -> list[Question]:
    if not parts:
        raise UserError(f"{source} holds no questions. Add some, or remove this split from the config.")
    rows: list[Question] = []
    origins: list[str] = []
    for part, subject in zip(parts, _subjects(parts), strict=True):
        if not columns.question and all(_ID.fullmatch(str(draft.question)) for draft in part.drafts):
            raise UserError(
                f"{part.drafts[0].place}: '{part.drafts[0].question}' looks like an id, and not a question. "
                f"Name the right column in the data set's 'columns: {{question: ...}}'."
            )
        checked = check_file(part.drafts, len(rows) + 1, columns.answer_as)
        check_meant_short(part.drafts, checked)
        if not columns.answer_as:
            check_not_shifted(part.drafts, checked)
        for draft, row in zip(part.drafts, checked, strict=True):
            warn_if_split(draft, row)
        rows += checked
        origins += [subject] * len(part.drafts)
    if len(set(origins)) > 1:
        _tell_apart(rows, origins)
    _check_ids(rows, [draft.place for part in parts for draft in part.drafts])
    _check_columns_were_found(rows, columns, source)
    for name, count in Counter(
        name for part in parts for draft in part.drafts for name in draft.unread
    ).items():
        log.warning(UNREAD_ADVICE, repr(name))
        counts[UNREAD + repr(name)] += count
    return rows


def read_records(source: Path, member: str | None) -> Iterator[tuple[str, Any]]:
    """Each record of a source in JSON or Parquet, with its place."""
    counts: Counter[str] = Counter()
    for name, content in contents(source, member, counts):
        yield from records(content, name, counts)


def _all_parts(source: Path, member: str | None, columns: Columns, counts: Counter[str]) -> list[Part]:
    parts = []
    for name, content in contents(source, member, counts):
        if is_collection(source) and is_readme(name) and plain_suffix(name) not in _FOR_DATA:
            leave_out(name, "READMEs and licences", counts)
            continue
        try:
            parts += _parts(content, name, columns, counts)
        except UserError:
            # A name alone does not tell: licence_exam.txt may hold questions.
            is_about_the_data = _README_OR_LICENCE.search(name) and plain_suffix(name) not in _FOR_DATA
            if not (is_about_the_data and is_collection(source)):
                raise
            leave_out(name, "READMEs and licences", counts)
    for file, sheet, found in parts:
        if not found:
            leave_out(
                f"{file}, sheet '{sheet}'" if sheet else file, "files and sheets without questions", counts
            )
    return sorted((part for part in parts if part.drafts), key=lambda part: part.file)


def _parts(content: bytes, name: str, columns: Columns, counts: Counter[str]) -> list[Part]:
    suffix = plain_suffix(name)
    if suffix in WORKBOOKS:
        return _worksheets(content, name, columns, counts)
    if suffix in TEXT_SHEETS:
        return [Part(name, None, list(sheet_drafts(decoded(content), name, columns, counts)))]
    if holds_records(content, name):
        return [_part_of(name, records(content, name, counts), columns, counts)]
    from anchorqa.questions.exams.opening import document_drafts  # other files need not wait for the import

    return [Part(name, None, document_drafts(content, name, counts))]


def _part_of(name: str, entries: Iterator[tuple[str, Any]], columns: Columns, counts: Counter[str]) -> Part:
    filled = (entry for entry in entries if not is_empty_row(entry[1]))
    by_record = [list(drafts(place, record, columns)) for place, record in filled]
    if any(by_record) and not all(by_record):
        counts[LEFT_OUT + "passages without questions"] += by_record.count([])
    return Part(name, None, [draft for found in by_record for draft in found])


def _worksheets(content: bytes, name: str, columns: Columns, counts: Counter[str]) -> list[Part]:
    from anchorqa.questions.workbooks import worksheets  # openpyxl is slow to import

    parts = []
    faults = []
    for title, rows in worksheets(content, name, counts).items():
        try:
            if rows:
                found = worksheet_drafts(rows, f"{name}, sheet '{title}'", columns, counts)
                parts.append(Part(name, title, list(found)))
        except NoQuestionsError as fault:
            faults.append(fault)
    if any(draft.options for part in parts for draft in part.drafts):
        # A sheet of keys or of marks has a column of questions too.
        parts = [
            part if any(it.options or it.is_meant_short for it in part.drafts) else part._replace(drafts=[])
            for part in parts
        ]
    if faults and not parts:
        raise faults[0]
    for cause in faults:
        log.warning("A sheet is left out. %s", cause)
        counts[LEFT_OUT + "files and sheets without questions"] += 1
    if sum(bool(part.drafts) for part in parts) > 1:
        return parts
    return [part._replace(sheet=None) if part.drafts else part for part in parts] or [Part(name, None, [])]


def _subjects(parts: list[Part]) -> list[str]:
    """What tells each part from the others: its file's name within the folder, and its sheet's title."""
    files = {part.file for part in parts}
    folder = commonpath([PurePosixPath(file.replace(":", "/")).parent for file in files])
    subjects = []
    for part in parts:
        inside = PurePosixPath(part.file.replace(":", "/")).relative_to(folder).as_posix()
        name = _BESIDE_SUBJECT.sub("", inside, count=1) if len(files) > 1 else ""
        subjects.append("/".join(filter(None, [name, part.sheet])))
    return subjects


def _tell_apart(rows: list[Question], origins: list[str]) -> None:
    """A question without a group gets its file's name. So does each id, where the files' ids collide."""
    ids_repeat = len({row["id"] for row in rows}) < len(rows)
    # A copy of a file, which repeats the questions too, is left to be refused.
    has_copies = len({(row["id"], row["question"], *row["options"]) for row in rows}) < len(rows)
    for row, origin in zip(rows, origins, strict=True):
        row["group"] = row["group"] or origin or None
        if ids_repeat and not has_copies:
            row["id"] = f"{origin}/{row['id']}"


def _check_ids(rows: list[Question], places: list[str]) -> None:
    first_places: dict[str, str] = {}
    for row, place in zip(rows, places, strict=True):
        if row["id"] in first_places:
            first = first_places[row["id"]]
            raise UserError(f"{place}: the id '{row['id']}' was used before, at {first}. Make ids unique.")
        first_places[row["id"]] = place


def _check_columns_were_found(rows: list[Question], columns: Columns, source: object) -> None:
    """A record may lack a key, so a misspelt one shows only in the whole."""
    for role, column in columns.single.items():
        if not any(dict(row)[role] for row in rows):
            log.warning(
                "%s: no question has a value under '%s', which 'columns' names as the %s.",
                source,
                column,
                role,
            )


def main(settings: Settings, source: Path, output: Path, own_output: Path | None = None) -> None:
    counts: Counter[str] = Counter()
    columns = settings.columns or Columns()
    parts = _all_parts(source, settings.member, columns, counts)
    whole = _checked(parts, source, columns, counts)
    rows = whole[: settings.first]
    if len(rows) < len(whole):
        counts[LEFT_OUT + "questions past 'first' or --limit"] = len(whole) - len(rows)
    first = rows[0]
    options = "; ".join(
        f"{label}: {text!r:.60}" for label, text in zip(first["labels"], first["options"], strict=True)
    )
    log.info(
        "The first question, as it was read: %s; %s; the answer: %s.",
        f"{first['question']!r:.200}",
        options,
        first["answer"] or "none",
    )
    counts.update("with an answer" if row["answer"] else "without an answer" for row in rows)
    write_rows(output, QUESTIONS, rows, counts)
    if own_output:
        own = [own_columns(draft) for part in parts for draft in part.drafts]
        write_rows(own_output, OWN_COLUMNS, own[: len(rows)])


if __name__ == "__main__":
    run(main)
