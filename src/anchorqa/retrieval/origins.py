"""Where each retrieved sentence stands: its document, and its section or page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from anchorqa.retrieval.hits import values_at
from anchorqa.retrieval.schema import HitRow


class Origin(NamedTuple):
    document: str | None = None
    section: str | None = None
    quote_start: int | None = None
    row: int | None = None  # of its corpus


Origins = Mapping[tuple[str, str], Origin]  # by corpus and sentence


def with_origins(hits: list[HitRow], sentences: Path) -> list[HitRow]:
    """Add `documents`, `sections` and `quote_starts` to the hits that name their rows of the corpus."""
    numbers = [number for row in hits for number in row.get("rows") or []]
    found = values_at(sentences, numbers, ["title", "document", "section", "quote_start"])
    for row in hits:
        if rows := row.get("rows"):
            places = [found.get(number, {}) for number in rows]
            row["documents"] = [place.get("document") or place.get("title") for place in places]
            row["sections"] = [place.get("section") for place in places]
            row["quote_starts"] = [place.get("quote_start") for place in places]
    return hits


def origins_by_option(corpora: Sequence[str], searches: Sequence[Iterable[HitRow]]) -> Iterator[Origins]:
    """For each option in turn. Of a sentence that stands in several places, the best hit's place counts."""
    if not searches:
        return repeat({})
    return (_origins(corpora, rows) for rows in zip(*searches, strict=True))


def _origins(corpora: Sequence[str], rows: Sequence[HitRow]) -> Origins:
    origins: dict[tuple[str, str], Origin] = {}
    for corpus, row in zip(corpora, rows, strict=True):
        places = zip(
            row.get("documents") or [],
            row.get("sections") or [],
            row.get("quote_starts") or repeat(None),
            row.get("rows") or repeat(None),
            strict=False,
        )
        for sentence, origin in zip(row["sentences"], places, strict=False):
            origins.setdefault((corpus, sentence), Origin(*origin))
    return origins
