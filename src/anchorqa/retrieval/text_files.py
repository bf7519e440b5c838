"""Streams the lines or the paragraphs of a text file, or the records of Pyserini's JSONL."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from anchorqa.documents.notes import encoding_of, mended, names_among, without_front_matter
from anchorqa.documents.paragraphs import Heading, Paragraph, UnreadableError, unpacking
from anchorqa.documents.wrapping import interrupts, starts_item, unwrapped

MAX_LINE = 1_000_000
MAX_FRONT_MATTER = 100  # lines
WRAPPED = 200  # characters. A longer line was not wrapped, and so is a whole paragraph
MAX_WRAPPED_LINES = 100  # after which a paragraph ends at the next full stop, or at ten times as many
DAMAGED = "lines with bytes that are not UTF-8, read as \ufffd"
_HEADING = re.compile(r"(#{1,6}) +\S")


class Record(NamedTuple):
    id: str
    title: str
    heading: str
    contents: str
    aliases: tuple[str, ...]


def sentence_lines(stream: IO[bytes], faults: Counter[str]) -> Iterator[str]:
    # The ARC Corpus has stray bytes, which must not stop a run.
    for _, line in _lines(stream, errors="replace"):
        yield _counted(_unquote(line), faults)


def prose_lines(stream: IO[bytes], faults: Counter[str]) -> Iterator[str]:
    lines = (mended(line, faults) for _, line in _lines(stream, errors="surrogateescape"))
    yield from without_front_matter("\n".join(islice(lines, MAX_FRONT_MATTER))).split("\n")
    yield from lines


def json_records(stream: IO[bytes], faults: Counter[str]) -> Iterator[Record]:
    for number, line in _lines(stream, errors="replace"):
        if not line:
            continue
        try:
            record = json.loads(line)
            contents = _encodable(record["contents" if "contents" in record else "text"].strip())
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise UnreadableError(
                f'line {number}: expected one record such as {{"title": "Ice", "text": "Ice melts."}}.'
            ) from None
        key, title, heading, section = (
            "" if record.get(field) is None else " ".join(_encodable(str(record[field])).split())
            for field in ("id", "title", "heading", "section")
        )
        aliases = names_among([record.get("aliases")])
        yield Record(key, title, heading or section, _counted(contents, faults), aliases)


def line_blocks(lines: Iterable[str]) -> Iterator[Paragraph | Heading]:
    """Each line is a sentence, or a heading such as `## Iron`."""
    return (_heading(line) or Paragraph(line, is_whole=True) for line in lines)


def prose_blocks(lines: Iterable[str]) -> Iterator[Paragraph | Heading]:
    """Headings and paragraphs. A list's items are led in by the paragraph before them."""
    lead_ins: tuple[str, ...] = ()
    for run in _runs(lines):
        if heading := _heading(run[0]):
            yield heading
            lead_ins = ()
        elif starts_item(run[0]):
            yield Paragraph(unwrapped(run), lead_ins)
        else:
            # Lines that each start with a capital, and of which none has a full stop, were not wrapped.
            are_apart = all(line[0].isupper() and not re.search(r"\.(\s|$)", line) for line in run)
            texts = run if are_apart else [unwrapped(run)]
            yield from map(Paragraph, texts)
            lead_ins = (texts[-1][-2 * WRAPPED :],)


def _runs(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines that belong together. A blank line ends a run, and a heading or a list's item begins one."""
    run: list[str] = []
    for line in lines:
        is_heading = _HEADING.match(line)
        if run and (not line or is_heading or interrupts(run, line)):
            yield run
            run = []
        if line:
            run.append(line)
        max_lines = MAX_WRAPPED_LINES if line.endswith(".") else 10 * MAX_WRAPPED_LINES
        if is_heading or len(line) > WRAPPED or len(run) > max_lines:
            yield run
            run = []
    if run:
        yield run


def _heading(line: str) -> Heading | None:
    marks = _HEADING.match(line)
    return Heading(line.strip("# "), len(marks[1])) if marks else None


def _counted(text: str, faults: Counter[str]) -> str:
    if "\ufffd" in text:
        faults[DAMAGED] += 1
    return text


def _lines(stream: IO[bytes], errors: str) -> Iterator[tuple[int, str]]:
    with unpacking():
        text = io.TextIOWrapper(stream, encoding_of(stream.peek(2)), errors)  # type: ignore[attr-defined]
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 2), ""), 1):
            if len(line) > MAX_LINE + 1:
                raise UnreadableError(
                    f"line {number}: over {MAX_LINE:,} characters. Put each sentence on a line of its own."
                )
            if number == 1 and "\0" in line:
                raise UnreadableError("line 1: this is not UTF-8 text. Save the file as UTF-8.")
            yield number, line.strip()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _unquote(line: str) -> str:
    """Undo the quotes that OpenBookQA, like a spreadsheet, puts around a whole line."""
    inner = line[1:-1]
    wrapped = len(line) > 1 and line[0] == line[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"').strip() if wrapped else line
