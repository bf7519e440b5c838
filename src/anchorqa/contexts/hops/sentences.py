"""The sentences of a corpus by entity. Only those that a batch of questions needs are held in memory."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from anchorqa.contexts.hops.hop import Hop, Search
from anchorqa.contexts.relevance import stems, weight_by_rarity
from anchorqa.retrieval.hits import values_at
from anchorqa.retrieval.outline import Outline
from anchorqa.retrieval.scope import plain_name
from anchorqa.runtime.tables import Row

SCANNED = 100  # sentences at the start of an entity, among which its best are sought
_COLUMNS = ["text", "title", "document", "section", "quote_start"]


class Sentences:
    def __init__(self, table: Path):
        self.table = table
        self.outline = Outline(table)
        self.rows: dict[int, Row] = {}

    def read(self, pairs: Iterable[tuple[Search, Hop]]) -> None:
        wanted = {row for pair in pairs for row in self._scanned(*pair)}
        self.rows |= values_at(self.table, wanted - self.rows.keys(), _COLUMNS)

    def text(self, row: int) -> str:
        return self.rows[row]["text"]

    def quote(self, row: int) -> str:
        return self.text(row)[self.rows[row].get("quote_start") or 0 :]

    def document(self, row: int) -> str:
        return self.rows[row].get("document") or self.rows[row].get("title") or ""

    def name(self, title: str) -> str:
        return next(iter(self.outline.names.get(title, ())), title)

    def best_first(self, search: Search, hop: Hop) -> list[int]:
        """The sentence that was found, or else the one that introduces the entity. Then by shared words."""
        wanted = plain_name(search.question.get("document") or "")
        rows = [
            row
            for row in self._scanned(search, hop)
            if not self.quote(row).endswith("?") and wanted in ("", plain_name(self.document(row)))
        ]
        weight = weight_by_rarity(list(map(self.quote, rows)))
        claims = [stems(search.text) | stems(option) for option in search.question["options"]]
        others = sorted(rows[1:], key=lambda row: -max(weight(stems(self.quote(row)) & it) for it in claims))
        return [*rows[:1], *others]

    def _scanned(self, search: Search, hop: Hop) -> list[int]:
        first = islice(chain.from_iterable(self.outline.rows.get(hop.title, ())), SCANNED)
        hits = (row for row in search.hits if self.outline.holds(hop.title, row))
        found = [] if hop.found_row is None else [hop.found_row]
        return list(dict.fromkeys([*found, *first, *hits]))
