"""Questions from a sheet: under a header, or headerless as in MMLU."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from anchorqa.questions.fields import NAMES, Fields, find_fields, plain
from anchorqa.questions.files import MAX_TITLE_ROWS, SEPARATORS, Row, text_rows
from anchorqa.questions.headers import check_header
from anchorqa.questions.question import Draft
from anchorqa.questions.records import draft_of
from anchorqa.questions.settings import Columns
from anchorqa.questions.shifted import LABEL
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import LEFT_OUT

log = logging.getLogger(__name__)

_NUMBERING = re.compile(r"[A-Za-z_ #-]{0,9}\d+[.:)]?")
_ASKS = re.compile(r"\?|__|\w \w+:$")


class NoQuestionsError(UserError):
    """A sheet has no layout of questions. Beside other sheets of a workbook, it may hold notes."""


@dataclass(frozen=True)
class Layout:
    separator: str
    first_line: int
    width: int
    fields: Fields
    header_line: int | None = None
    is_guessed: bool = False  # from the cells, with no header


def sheet_drafts(text: str, name: str, columns: Columns, counts: Counter[str]) -> Iterator[Draft]:
    heads = {
        mark: list(islice(text_rows(text, mark, name, strict=False), MAX_TITLE_ROWS)) for mark in SEPARATORS
    }
    layout = _find_layout(heads, name, columns)
    return _drafts(list(text_rows(text, layout.separator, name)), layout, name, columns, counts)


def worksheet_drafts(rows: list[Row], name: str, columns: Columns, counts: Counter[str]) -> Iterator[Draft]:
    return _drafts(rows, _find_layout({",": rows[:MAX_TITLE_ROWS]}, name, columns), name, columns, counts)


def _find_layout(heads: dict[str, list[Row]], name: str, columns: Columns) -> Layout:
    """`heads` has the first rows under each separator."""
    starts = sorted(
        (line, mark, cells) for mark, rows in heads.items() for line, cells in rows if len(cells) > 1
    )
    if columns.by_number:
        return _numbered(starts, name, columns)
    headers = []
    for line, mark, cells in starts:
        if _names_a_question(cells, columns):
            try:
                headers.append(Layout(mark, line + 1, len(cells), find_fields(cells, columns), line))
            except ValueError as error:
                raise UserError(f"{name}, line {line}: {error}") from None
            if headers[-1].fields.has_options and "question" in headers[-1].fields.single:
                return _checked(headers[-1], name, columns)
    for mark, rows in heads.items():
        wide = [(line, cells) for line, cells in rows if len(cells) > 3]
        is_mmlu = wide and len(wide) > len(rows) // 4 and re.fullmatch(r"\(?[A-Za-z][.)]?", wide[0][1][-1])
        if is_mmlu and not columns.named:
            if short := [line for line, cells in rows if line < wide[0][0] and len(cells) == 3]:
                raise UserError(
                    f"{name}, line {short[0]}: the row has too few cells. Mend it, or add a header."
                )
            return _headerless(mark, *wide[0])
    for layout in [*headers, *_of_one_column(heads, columns)]:  # of questions without options
        if "question" in layout.fields.single:
            return _checked(layout, name, columns)
    if isinstance(columns.question, str):
        raise NoQuestionsError(f"{name}: no row has the heading '{columns.question}'. Correct 'columns'.")
    raise NoQuestionsError(
        f"{name}: found no header. Add a row such as 'id,question,A,B,C,D,answer', or give the data set "
        f"'columns: {{question: ..., options: [...], answer: ...}}' with your headings or column numbers."
    )


def _of_one_column(heads: dict[str, list[Row]], columns: Columns) -> Iterator[Layout]:
    """A comma then parts no cells, so a question that holds one need not stand in quotes."""
    for line, cells in heads.get("\t", heads[","]):
        if len(cells) == 1 and _names_a_question(cells, columns):
            yield Layout("\t", line + 1, 1, find_fields(cells, columns), line)


def _checked(layout: Layout, name: str, columns: Columns) -> Layout:
    place = f"{name}, line {layout.header_line}"
    check_header(layout.fields.names, layout.fields, place, columns)
    _log_unread(layout.fields.names, layout.fields, place)
    return layout


def _names_a_question(cells: list[str], columns: Columns) -> bool:
    names = [plain(str(columns.question))] if columns.question else NAMES["question"]
    # Without a header, a row has a question, its options and a letter. One of the options may be "stem".
    is_after_a_question = False
    for cell in cells:
        if plain(cell) in names:
            return not is_after_a_question or plain(cell) == "question" or bool(columns.question)
        if " " in cell and "?" in cell:
            return False
        is_after_a_question |= len(cell.split()) > 2 and bool(LABEL.fullmatch(cells[-1]))
    return False


def _log_unread(cells: Sequence[str], fields: Fields, place: str) -> None:
    unread = ", ".join(cell for index, cell in enumerate(cells) if cell and index not in fields.read)
    if unread and not {"answer", "answers"} & fields.single.keys():
        log.warning(
            "%s: no column is read as the answer. If one of %s is, name it in 'columns: {answer: ...}'.",
            *(place, unread),
        )
    elif unread:
        log.info("%s: these columns are not read: %s.", place, unread)


def _numbered(starts: list[tuple[int, str, list[str]]], name: str, columns: Columns) -> Layout:
    needed = max(map(int, columns.named))
    rows = [start for start in starts if len(start[2]) > 2]
    if not rows:
        raise NoQuestionsError(f"{name}: no row has the {needed} cells that 'columns' counts. Correct it.")
    _, mark, _ = next((row for row in rows if len(row[2]) >= needed), rows[0])
    line = next(line for line, separator, _ in rows if separator == mark)
    width = max(needed, *(len(cells) for _, separator, cells in rows if separator == mark))
    return Layout(mark, line, width, find_fields([""] * width, columns))


def _headerless(separator: str, line: int, cells: list[str]) -> Layout:
    last = len(cells) - 1
    first = next(index for index, cell in enumerate(cells) if cell)
    options = {chr(ord("A") + number): index for number, index in enumerate(range(first + 1, last))}
    fields = Fields({"question": first, "answer": last}, options, [])
    return Layout(separator, line, len(cells), fields, is_guessed=True)


def _body(rows: list[Row], layout: Layout, name: str, counts: Counter[str]) -> list[Row]:
    """The rows that hold questions. A header comes again where two files were pasted together."""
    above = [row for row in rows if row.line < layout.first_line]
    headers = [cells for line, cells in above if len(cells) > 2 or line == layout.header_line]
    titles = [line for line, _ in above if line != layout.header_line]
    repeats = [line for line, cells in rows if line >= layout.first_line and cells in headers]
    for reason, lines in (("rows above the table", titles), ("repeated headers", repeats)):
        if lines:
            log.info("%s: %s are left out, at line(s) %s.", name, reason, ", ".join(map(str, lines[:20])))
            counts[LEFT_OUT + reason] += len(lines)
    return [
        Row(line, _padded(cells, layout, f"{name}, line {line}"))
        for line, cells in rows
        if line >= layout.first_line and cells not in headers and not _is_only_numbered(cells, layout)
    ]


def _is_only_numbered(cells: list[str], layout: Layout) -> bool:
    """A template, such as Kahoot's, numbers the rows that are left empty."""
    return len(cells) == 1 and cells[0].isdecimal() and 0 not in layout.fields.read


def _drafts(
    rows: list[Row], layout: Layout, name: str, columns: Columns, counts: Counter[str]
) -> Iterator[Draft]:
    body = _body(rows, layout, name, counts)
    if body and layout.is_guessed:
        _check_question_column(body, layout, f"{name}, line {body[0].line}")
    for line, cells in body:
        yield draft_of(f"{name}, line {line}", [cell or None for cell in cells], layout.fields, columns.seed)


def _padded(cells: list[str], layout: Layout, place: str) -> list[str]:
    if len(cells) > layout.width:
        raise UserError(
            f"{place}: {len(cells)} cells, but the table has {layout.width} columns. "
            f"Put a cell that holds {layout.separator!r} in quotes, or give the last column a heading."
        )
    return cells + [""] * (layout.width - len(cells))


def _check_question_column(body: Sequence[Row], layout: Layout, place: str) -> None:
    """An id, a number or a subject must not pass for the question."""
    index = layout.fields.single["question"]
    questions = [row.cells[index] for row in body]
    if not _asks_more(questions, [row.cells[index + 1] for row in body]):
        raise UserError(
            f"{place}: the column that has '{questions[0]:.40}' may not be the questions. Add a header, or "
            f"number the columns, as in 'columns: {{question: 2, options: [3, 4, 5], answer: 6}}'."
        )


def _asks_more(first: list[str], second: list[str]) -> bool:
    asks, next_asks = (fmean(bool(_ASKS.search(cell)) for cell in cells) for cells in (first, second))
    words, next_words = (fmean(len(cell.split()) for cell in cells) for cells in (first, second))
    if all(map(_NUMBERING.fullmatch, first)) or next_asks > asks or (next_asks > 0.5 and next_words >= words):
        return False
    return asks > 0 or words > max(next_words, 2)
