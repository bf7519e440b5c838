"""A text with the spans that may be mentions: what the parser hands to any linker."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from anchorqa.runtime.tables import declare, read_rows

SPAN = pa.struct(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "sentence": pa.int32(),
        "forms": pa.list_(pa.string()),
    }
)
PASSAGE = pa.struct({"text": pa.string(), "spans": pa.list_(SPAN), "words": pa.list_(pa.string())})
MENTIONS = declare(
    1, id=pa.string(), labels=pa.list_(pa.string()), question=PASSAGE, options=pa.list_(PASSAGE)
)


@dataclass(frozen=True)
class Span:
    """Characters `start` to `end` of a text.

    `forms` are its keys in the anchor dictionary: as written, in lower case, and then without inflection.
    """

    start: int
    end: int
    sentence: int
    forms: list[str]

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass(frozen=True)
class Passage:
    """`spans` overlap, since only a dictionary can tell which are names. `words` has no stop words."""

    text: str
    spans: list[Span]
    words: list[str]

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(row["text"], [Span(**span) for span in row["spans"]], row["words"])


@dataclass(frozen=True)
class Question:
    id: str
    labels: list[str]
    question: Passage
    options: list[Passage]

    @property
    def parts(self) -> list[tuple[str | None, Passage]]:
        """Each text with its `option` in the table of links."""
        return [(None, self.question), *zip(self.labels, self.options, strict=True)]


def read_questions(path: Path) -> Iterator[Question]:
    for row in read_rows(path, MENTIONS):
        options = [Passage.from_row(option) for option in row["options"]]
        yield Question(row["id"], row["labels"], Passage.from_row(row["question"]), options)
