"""Questions from a CSV or TSV: under a header, or headerless as in MMLU."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from anchorqa.questions.question import MAX_CHARACTERS, Draft
from anchorqa.runtime.errors import UserError

log = logging.getLogger(__name__)

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 20
_ROLES = {
    "id": ("id", "questionid", "qid"),
    "question": ("question", "questionstem", "stem", "questiontext"),
    "answer": ("answer", "answerkey", "key", "correct", "correctanswer", "correctoption", "label"),
    "passage": ("passage", "article", "context"),
}
_OPTION = re.compile(r"(?:option|choice|answer|opt|op)?([a-z]|\d{1,2})")

Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Layout:
    separator: str
    first_line: int
    width: int
    columns: dict[str, int] = field(default_factory=dict)
    options: dict[str, int] = field(default_factory=dict)


def sheet_drafts(text: str, name: str) -> Iterator[Draft]:
    csv.field_size_limit(2 * MAX_CHARACTERS)
    layout = _find_layout(text, name)
    for line, cells in _rows(text, layout.separator, name):
        if line >= layout.first_line:
            yield _draft(f"{name}, line {line}", cells, layout)


def _rows(text: str, separator: str, name: str, strict: bool = True) -> Rows:
    """The rows that hold anything, with their first line and without empty cells at the end."""
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            advice = 'Put the cell in quotes, and double each " inside it.'
            raise UserError(f"{name}, line {line}: {error}. {advice}") from None


def _find_layout(text: str, name: str) -> Layout:
    heads = [
        (mark, list(islice(_rows(text, mark, name, strict=False), MAX_TITLE_ROWS))) for mark in SEPARATORS
    ]
    starts = [(line, mark, cells) for mark, rows in heads for line, cells in rows if len(cells) > 2]
    for line, mark, cells in sorted(starts):
        if any(_heading(cell) in _ROLES["question"] for cell in cells):
            return _headed(Layout(mark, line + 1, len(cells)), cells, f"{name}, line {line}")
    for mark, rows in heads:
        wide = [(line, cells) for line, cells in rows if len(cells) > 3]
        if wide and len(wide) > len(rows) // 4 and re.fullmatch("[A-Za-z]", wide[0][1][-1]):
            return _headerless(mark, *wide[0])
    raise UserError(
        f"{name}: found no header. Add a row such as 'id,question,A,B,C,D,answer'. "
        f"Without one, each row must hold a question, its options and the answer's letter."
    )


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _headed(layout: Layout, cells: list[str], place: str) -> Layout:
    for index, cell in enumerate(cells):
        role = next((role for role, names in _ROLES.items() if _heading(cell) in names), None)
        option = _OPTION.fullmatch(_heading(cell))
        columns_by_key, key = (layout.options, option[1].upper()) if option else (layout.columns, role)
        if key is None:
            log.info("%s: the column '%s' is not read.", place, cell)
        elif key in columns_by_key:
            raise UserError(
                f"{place}: '{cells[columns_by_key[key]]}' and '{cell}' mean the same. Rename or remove one."
            )
        else:
            columns_by_key[key] = index
    if len(layout.options) < 2:
        raise UserError(f"{place}: found no option columns. Head them A, B, C, … or option1, option2, ….")
    layout.options = dict(sorted(layout.options.items(), key=lambda item: item[0].zfill(2)))
    return layout


def _headerless(separator: str, line: int, cells: list[str]) -> Layout:
    last = len(cells) - 1
    first = next(index for index, cell in enumerate(cells) if cell)
    options = {chr(ord("A") + number): index for number, index in enumerate(range(first + 1, last))}
    return Layout(separator, line, len(cells), {"question": first, "answer": last}, options)


def _draft(place: str, cells: list[str], layout: Layout) -> Draft:
    if len(cells) > layout.width:
        raise UserError(
            f"{place}: {len(cells)} cells, but the table has {layout.width} columns. "
            f"Put a cell that holds {layout.separator!r} in quotes."
        )
    cells = cells + [""] * (layout.width - len(cells))
    named = {role: cells[index] for role, index in layout.columns.items()}
    options = {label: cells[index] for label, index in layout.options.items() if cells[index]}
    return Draft(
        place,
        named.get("id"),
        named["question"],
        list(options.values()),
        list(options),
        named.get("answer"),
        named.get("passage"),
    )
