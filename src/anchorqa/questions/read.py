"""Reads one split of a data set into the table of questions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from anchorqa.questions.question import Draft, check
from anchorqa.questions.records import drafts, json_records
from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.questions.sheets import sheet_drafts
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import write_rows
from anchorqa.sources.opening import plain_suffix, reading, source_files

MAX_BYTES = 2**30


@dataclass(frozen=True)
class Settings:
    member: str | None


def read_questions(source: Path, member: str | None = None) -> list[Question]:
    """The checked questions of a file, or of a folder or archive in the order of its files' names."""
    files = {name: list(_drafts(content, name)) for name, content in _contents(source, member)}
    rows = _checked(draft for name in sorted(files) for draft in files[name])
    if not rows:
        raise UserError(f"{source} holds no questions. Add some, or remove this split from the config.")
    return rows


def read_records(source: Path, member: str | None) -> Iterator[tuple[str, Any]]:
    """Each record of a source in JSON or Parquet, with its place."""
    for name, content in _contents(source, member):
        yield from _records(content, name)


def _contents(source: Path, member: str | None) -> Iterator[tuple[str, bytes]]:
    for name, stream in source_files(source, member):
        with reading(name):
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"{name} is larger than 1 GiB. Split it into a folder of smaller files.")
        yield name, content


def _records(content: bytes, name: str) -> Iterator[tuple[str, Any]]:
    if plain_suffix(name) == ".parquet":
        return _parquet_records(content, name)
    return json_records(_text(content, name), name)


def _drafts(content: bytes, name: str) -> Iterator[Draft]:
    suffix = plain_suffix(name)
    if suffix in (".xls", ".xlsx", ".ods"):
        raise UserError(f"{name} is a workbook. Save its sheet as 'CSV UTF-8'.")
    if suffix in (".csv", ".tsv"):
        yield from sheet_drafts(_text(content, name), name)
        return
    for place, record in _records(content, name):
        yield from drafts(place, record)


def _text(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"{name}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None


def _parquet_records(content: bytes, name: str) -> Iterator[tuple[str, Any]]:
    try:
        rows = pq.ParquetFile(pa.BufferReader(content)).read().to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} cannot be read as Parquet: {error} Download or write it again.") from None
    return ((f"{name}, row {number}", row) for number, row in enumerate(rows, 1))


def _checked(unchecked: Iterable[Draft]) -> list[Question]:
    rows = []
    places: dict[str, str] = {}
    for number, draft in enumerate(unchecked, 1):
        row = check(draft, number)
        if row["id"] in places:
            first = places[row["id"]]
            raise UserError(
                f"{draft.place}: the id '{row['id']}' was used before, at {first}. Make ids unique."
            )
        places[row["id"]] = draft.place
        rows.append(row)
    return rows


def main(settings: Settings, source: Path, output: Path) -> None:
    rows = read_questions(source, settings.member)
    counts = Counter("with an answer" if row["answer"] else "without an answer" for row in rows)
    write_rows(output, QUESTIONS, rows, counts)


if __name__ == "__main__":
    run(main)
