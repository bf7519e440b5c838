"""Texts in which people have marked the right links."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from anchorqa.linking.passages import PASSAGE, SPAN, Passage, Span
from anchorqa.linking.phrases import load_parser, passage_of, span_at
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.tables import Row, declare, read_rows

MARKED = declare(1, page=pa.string(), passage=PASSAGE, spans=pa.list_(SPAN), titles=pa.list_(pa.string()))


@dataclass(frozen=True)
class Marked:
    """`spans[i]` means `titles[i]`."""

    page: str
    passage: Passage
    spans: list[Span]
    titles: list[str]


@dataclass(frozen=True)
class Unparsed:
    """Each link has `start`, `end` and `title`."""

    page: str
    text: str
    links: list[dict[str, Any]]


def marked_rows(model: Path, texts: list[Unparsed]) -> Iterable[Row]:
    progress = Progress("Finding mentions", "texts", len(texts))
    docs = load_parser(model).pipe((text.text for text in texts), batch_size=32)
    for text, doc in zip(texts, docs, strict=True):
        spans = [span_at(doc, link["start"], link["end"]) for link in text.links]
        progress.advance()
        yield asdict(Marked(text.page, passage_of(doc), spans, [link["title"] for link in text.links]))


def read_marked(path: Path) -> Iterator[Marked]:
    for row in read_rows(path, MARKED):
        spans = [Span(**span) for span in row["spans"]]
        yield Marked(row["page"], Passage.from_row(row["passage"]), spans, row["titles"])
