"""The linker that takes a split's links from a ready table."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from anchorqa import paths
from anchorqa.linking.outside import check_titles, checked_link, table_of_links
from anchorqa.linking.schema import LinkRow
from anchorqa.linking.settings import LinkerKind
from anchorqa.questions.schema import QUESTIONS
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import Files, Place, Values
from anchorqa.runtime.settings import SourceFile
from anchorqa.runtime.tables import Row, read_rows
from anchorqa.sources.opening import plain_suffix, reading, source_files

Texts = dict[tuple[str, str | None], str]


@dataclass(frozen=True)
class Settings:
    member: str | None
    dataset: str
    split: str


def table_rows(path: Path, member: str | None) -> Iterator[tuple[str, Row]]:
    """Each row of a Parquet, CSV, TSV or JSONL table, with its place."""
    for name, stream in source_files(path, member):
        number = 0
        try:
            with reading(name):
                for number, row in enumerate(_decode(name, stream), 1):
                    if not isinstance(row, dict) or "id" not in row:
                        raise UserError(f"{name}, row {number} has no 'id'. A link needs 'id' and 'title'.")
                    yield f"{name}, row {number}", row
        except (ValueError, csv.Error, pa.ArrowException) as error:
            raise UserError(f"{name} cannot be read after row {number}: {error}. Correct it.") from None


def _decode(name: str, stream: IO[bytes]) -> Iterator[Any]:
    suffix = plain_suffix(name)
    if suffix == ".parquet":
        for batch in pq.ParquetFile(pa.BufferReader(stream.read())).iter_batches():
            yield from batch.to_pylist()
    elif suffix in (".csv", ".tsv"):
        lines = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        yield from csv.DictReader(lines, delimiter="," if suffix == ".csv" else "\t")
    elif suffix == ".jsonl":
        yield from (json.loads(line) for line in stream if line.strip())
    else:
        raise UserError(f"{name} is no table of links. Give a .parquet, .csv, .tsv or .jsonl file.")


def links_by_text(
    rows: Iterator[tuple[str, Row]], texts: Texts, settings: Settings, counts: Counter[str]
) -> list[list[Row]]:
    links: dict[tuple[str, str | None], list[Row]] = {key: [] for key in texts}
    for place, row in rows:
        question = str(row["id"])
        option = None if row.get("option") in (None, "") else str(row["option"])
        elsewhere = any((row.get(key) or here) != here for key, here in _whereabouts(settings))
        if elsewhere or (question, None) not in texts:
            counts["of other questions"] += 1
        elif (question, option) not in texts:
            raise UserError(
                f"{place}: question {question} has no option '{option}'. "
                f"Give the option's label, or nothing for the question itself."
            )
        else:
            link = checked_link(row, texts[question, option], place)
            links[question, option].append({"id": question, "option": option, **link})
    return list(links.values())


def _whereabouts(settings: Settings) -> list[tuple[str, str]]:
    return [("dataset", settings.dataset), ("split", settings.split)]


def _texts_in(questions: Path) -> Texts:
    return {
        (row["id"], option): text
        for row in read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"])
        for option, text in [(None, row["question"]), *zip(row["labels"], row["options"], strict=True)]
    }


def _of_one_split(rows: Iterator[tuple[str, Row]], shared_ids: set[str]) -> Iterator[tuple[str, Row]]:
    for place, row in rows:
        if str(row["id"]) in shared_ids and not row.get("split"):
            raise UserError(f"{place}: two splits have a question '{row['id']}'. Add the column 'split'.")
        yield place, row


class ReadyLinker:
    """`earlier` are the questions of other splits, whose ids may be the same."""

    def __init__(self, settings: Settings, table: Path, questions: Path, abstracts: Path, **earlier: Path):
        self.counts: Counter[str] = Counter()
        texts = _texts_in(questions)
        others = (item for path in earlier.values() for item in _texts_in(path).items())
        shared_ids = {key[0] for key, text in others if texts.get(key, text) != text}
        rows = _of_one_split(table_rows(table, settings.member), shared_ids)
        links = links_by_text(rows, texts, settings, self.counts)
        if not any(links):
            raise UserError(
                f"{table} has no link for any question of {settings.dataset}'s {settings.split} split. "
                f"Add them, under the ids in {questions}."
            )
        self._rows = table_of_links(links, abstracts, self.counts)
        check_titles(self._rows, abstracts, str(table))

    def link(self, questions: object) -> list[LinkRow]:
        return self._rows


class Ready(LinkerKind):
    kind: Literal["table"] = "table"
    table: SourceFile
    """A SOURCE of links: Parquet, CSV, TSV or JSONL."""

    reads_mentions = False

    @staticmethod
    def worker() -> type:
        return ReadyLinker

    def step_settings(self, place: Place) -> Values:
        return {"member": self.table.member, "dataset": place.whole_dataset, "split": place.split}

    def step_files(self, place: Place) -> Files:
        return {
            "table": self.table,
            "questions": paths.questions(place.dataset, place.split),
            "abstracts": paths.wiki_table("abstracts", place.wiki),
            **place.earlier_splits(),
        }
