"""Streams a corpus's files into one table of sentences."""

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO

from anchorqa.retrieval.passages import passages
from anchorqa.retrieval.schema import SENTENCE_GROUP, SENTENCES, Sentence
from anchorqa.retrieval.splitting import split_sentences
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import write_rows
from anchorqa.sources.opening import plain_suffix, reading, source_files

log = logging.getLogger(__name__)

MAX_LINE = 1_000_000
WRAPPED = 200
_HEADING = re.compile(r"#{1,6} +\S")
DAMAGED = "with bytes that are not UTF-8"


@dataclass(frozen=True)
class Settings:
    members: list[str | None]
    prose: bool = False
    passage_words: int | None = None


def read_sentences(
    source: Path, member: str | None, counts: Counter[str], prose: bool = False
) -> Iterator[str]:
    """A sentence for each line of text, or for each record of Pyserini's JSONL. Prose is split."""
    for name, stream in source_files(source, member):
        texts = _texts(stream, name, counts)
        if prose:
            texts = (
                sentence for paragraph in _paragraphs(texts, name) for sentence in split_sentences(paragraph)
            )
        for sentence in texts:
            counts["sentences" if sentence else "dropped as blank"] += 1
            if sentence:
                yield sentence


def read_passages(
    source: Path, member: str | None, counts: Counter[str], prose: bool, max_words: int
) -> Iterator[str]:
    """A section is a JSON record with its `heading` or `title`, or the text under a line like `## Iron`."""
    for name, stream in source_files(source, member):
        for heading, texts in _sections(stream, name, counts):
            if prose or _is_json(name):
                texts = (
                    sentence
                    for paragraph in _paragraphs(texts, name)
                    for sentence in split_sentences(paragraph)
                )
            for passage in passages(heading, texts, max_words):
                counts["passages"] += 1
                yield passage


def _sections(stream: IO[bytes], name: str, counts: Counter[str]) -> Iterator[tuple[str, Iterator[str]]]:
    if _is_json(name):
        for place, line in _lines(stream, name):
            if line:
                contents = _contents(line, place)
                record = json.loads(line)
                heading = str(record.get("heading") or record.get("title") or "")
                yield " ".join(heading.encode(errors="replace").decode().split()), iter([contents])
        return
    heading = ""
    for is_heading, lines in groupby(
        _texts(stream, name, counts), key=lambda text: bool(_HEADING.match(text))
    ):
        if is_heading:
            heading = list(lines)[-1].strip("# ")
        else:
            yield heading, lines


def _is_json(name: str) -> bool:
    return plain_suffix(name) in (".json", ".jsonl", ".ndjson")


def _texts(stream: IO[bytes], name: str, counts: Counter[str]) -> Iterator[str]:
    is_json = _is_json(name)
    for place, line in _lines(stream, name):
        text = _contents(line, place) if line and is_json else _unquote(line)
        if "\ufffd" in text:
            if not counts[DAMAGED]:
                log.warning(
                    "%s is not UTF-8, and such bytes become \ufffd. Save your own files as UTF-8.", place
                )
            counts[DAMAGED] += 1
        yield text


def _paragraphs(texts: Iterator[str], name: str) -> Iterator[str]:
    """Join wrapped lines. A blank line ends a paragraph, and so does a line too long to have been wrapped."""
    lines: list[str] = []
    is_json = _is_json(name)
    for text in texts:
        lines += text.split()
        if is_json or not 0 < len(text) <= WRAPPED or (len(lines) > 1000 and text.endswith(".")):
            yield " ".join(lines)
            lines = []
    yield " ".join(lines)


def _lines(stream: IO[bytes], name: str) -> Iterator[tuple[str, str]]:
    # The ARC Corpus has stray bytes, which must not stop a run.
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
    with reading(name):
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 2), ""), 1):
            place = f"{name}, line {number}"
            if len(line) > MAX_LINE + 1:
                raise UserError(
                    f"{place}: over {MAX_LINE:,} characters. Put each sentence on a line of its own."
                )
            if number == 1 and "\0" in line:
                raise UserError(f"{place}: this is not UTF-8 text. Save the file as UTF-8.")
            yield place, line.strip()


def _contents(line: str, place: str) -> str:
    try:
        return json.loads(line)["contents"].strip().encode(errors="replace").decode()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UserError(
            f'{place}: expected one record such as {{"id": "1", "contents": "Ice melts."}}.'
        ) from None


def _unquote(line: str) -> str:
    """Undo the quotes that OpenBookQA, like a spreadsheet, puts around a whole line."""
    inner = line[1:-1]
    wrapped = len(line) > 1 and line[0] == line[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"').strip() if wrapped else line


def main(settings: Settings, files: list[Path], output: Path) -> None:
    counts: Counter[str] = Counter()

    def rows() -> Iterator[Sentence]:
        for file, member in zip(files, settings.members, strict=True):
            if settings.passage_words:
                texts = read_passages(file, member, counts, settings.prose, settings.passage_words)
            else:
                texts = read_sentences(file, member, counts, settings.prose)
            is_empty = True
            for text in texts:
                is_empty = False
                yield {"text": text}
            if is_empty:
                raise UserError(f"{file} holds no sentences. Add some, or remove it from the corpus.")

    write_rows(output, SENTENCES, rows(), counts, group_size=SENTENCE_GROUP)


if __name__ == "__main__":
    run(main)
