"""Opens a user's file as rows of cells, or as records: text, a workbook, JSON or Parquet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from anchorqa.documents.formats import FORMATS, RECORDS
from anchorqa.questions.question import MAX_CHARACTERS
from anchorqa.questions.records import json_records
from anchorqa.runtime.errors import UserError
from anchorqa.sources.opening import decoded, plain_suffix, reading, source_files

MAX_BYTES = 2**28  # unpacked, of all the files of a source
_BYTES_A_VALUE = 16  # that a value of a Parquet file takes at least, once it is read
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 20
TEXT_SHEETS = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end


def contents(source: Path, member: str | None, counts: Counter[str]) -> list[tuple[str, bytes]]:
    """Each file's name and bytes. All are unpacked before any is parsed, so that too much is refused soon."""
    files = []
    room = MAX_BYTES
    for name, stream in source_files(source, member, counts):
        if plain_suffix(name) in (".xls", ".ods"):
            raise UserError(f"{name} is a workbook in a format that is not read. Save it as .xlsx.")
        with reading(name):
            content = stream.read(room + 1)
        room -= len(content)
        if room < 0:
            raise _too_large(source)
        files.append((name, content))
    return files


def _too_large(name: object) -> UserError:
    return UserError(
        f"{name} holds more than {MAX_BYTES >> 20} MiB once it is unpacked. "
        f"Remove the columns that are not read, or divide it among several data sets."
    )


def holds_records(content: bytes, name: str) -> bool:
    """By its name or, as RACE has JSON in .txt files, by its start."""
    suffix = plain_suffix(name)
    if suffix in FORMATS or suffix == ".gift":
        return False
    if suffix in (*RECORDS, ".parquet"):
        return True
    return bool(re.match(r"\s*(?:\{|\[\s*[{\]]|\Z)", decoded(content[:256])))


def records(content: bytes, name: str, counts: Counter[str]) -> Iterator[tuple[str, Any]]:
    """Each record of a file in JSON or Parquet, with its place."""
    if plain_suffix(name) != ".parquet":
        return json_records(decoded(content), name, counts)
    try:
        rows = [row for group in _parquet_groups(content, name) for row in group.to_pylist()]
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} cannot be read as Parquet: {error} Download or write it again.") from None
    return ((f"{name}, row {number}", row) for number, row in enumerate(rows, 1))


def _parquet_groups(content: bytes, name: str) -> list[pa.Table]:
    """A text that many rows share is stored once. It is read so too, until the whole is known to fit."""
    footer = pq.read_metadata(pa.BufferReader(content))
    numbers = range(footer.num_row_groups)
    chunks = [
        footer.row_group(number).column(index) for number in numbers for index in range(footer.num_columns)
    ]
    if (
        sum(max(chunk.total_uncompressed_size, _BYTES_A_VALUE * chunk.num_values) for chunk in chunks)
        > MAX_BYTES
    ):
        raise _too_large(name)
    # Arrow cannot read text in a DELTA encoding, which Spark may write, as a dictionary.
    deltas = {chunk.path_in_schema for chunk in chunks if "DELTA" in str(chunk.encodings)}
    shared = {chunk.path_in_schema for chunk in chunks} - deltas
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=shared)
    groups = [file.read_row_group(number, use_threads=False) for number in numbers]
    arrays = (array for group in groups for column in group.columns for array in column.chunks)
    if sum(map(_bytes_written_out, arrays)) > MAX_BYTES:
        raise _too_large(name)
    return groups


def _bytes_written_out(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices), min_count=0).as_py()
    if pa.types.is_struct(values.type):
        return sum(map(_bytes_written_out, values.flatten()))
    return _bytes_written_out(values.values) if pa.types.is_nested(values.type) else values.nbytes


def text_rows(text: str, separator: str, name: str, strict: bool = True) -> Iterator[Row]:
    """The rows that hold anything, each with its first line."""
    csv.field_size_limit(2 * MAX_CHARACTERS)
    lines: list[str] = []  # of the row that is being read
    reader = csv.reader(_noting_lines(text, lines), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    width = 0  # of the widest row so far
    try:
        for row in reader:
            if strict and _is_several_rows(lines, separator, width):
                raise csv.Error(f'a " joins this row with those up to line {reader.line_num}')
            if cells := _trimmed(row):
                yield Row(line, cells)
            line = reader.line_num + 1
            lines.clear()
            width = max(width, len(row))
    except csv.Error as error:
        if strict:
            advice = 'Put the cell in quotes, and double each " inside it.'
            raise UserError(f"{name}, line {line}: {error}. {advice}") from None


def _noting_lines(text: str, noted: list[str]) -> Iterator[str]:
    for match in _LINE.finditer(text):
        noted.append(match[0])
        yield match[0]


def _is_several_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one row are each a whole row, and its quotation marks were meant as text."""
    if len(lines) < 2:
        return False
    counts = {line.count(separator) for line in lines}
    outside_quotes = sum(part.count(separator) for part in "".join(lines).split('"')[::2])
    are_whole = len(counts) == 1 and min(counts) >= max(width - 1, 3)
    return are_whole and outside_quotes < sum(counts) * len(lines)


def plain_cell(text: str) -> str:
    """Text that is pasted from a web page has no-break spaces, which a model reads as other tokens."""
    return text.replace("\N{NO-BREAK SPACE}", " ").strip()


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = [plain_cell(cell) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
