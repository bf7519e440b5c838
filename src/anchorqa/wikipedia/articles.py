"""Writes the articles' prose, with the links in it that reach an article."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table, table_writer
from anchorqa.wikipedia.database import add_wiki, connect
from anchorqa.wikipedia.schema import ARTICLES, HEADINGS, LINK
from anchorqa.wikipedia.shards import SHARD

LINK_BATCH = 100_000

# The text never enters DuckDB: only the links are sorted, and then merged with the shards in one pass.
# Each article leads with a row of start -1, so that one without links is listed too.
_LINKS = """
    WITH chosen AS (SELECT page FROM pages WHERE kind = $kind
                    AND (page IN (SELECT page FROM held_out)) = $held_out)
    SELECT links.page, start, "end", article AS title
    FROM (SELECT page, unnest(starts) AS start, unnest(ends) AS "end", unnest(targets) AS target
          FROM parsed SEMI JOIN chosen USING (page)) AS links
    JOIN pages ON target = pages.title
    WHERE start IS NOT NULL AND article IS NOT NULL
    UNION ALL SELECT page, -1, -1, NULL FROM chosen
    ORDER BY 1, 2
"""


@dataclass(frozen=True)
class Settings:
    held_out: bool
    kind: str = "article"  # or "list": such pages are searched, and never linked to


class LinkStream:
    """Hands out links, which arrive sorted by page, a range of pages at a time."""

    def __init__(self, reader: pa.RecordBatchReader):
        self._batches = iter(reader)
        self._rest = reader.schema.empty_table()

    def before(self, page: int) -> pa.Table:
        while not self._rest.num_rows or self._rest["page"][-1].as_py() < page:
            if (batch := next(self._batches, None)) is None:
                break
            self._rest = pa.concat_tables([self._rest, pa.Table.from_batches([batch])])
        count = int(np.searchsorted(self._rest["page"].to_numpy(), page))
        taken = self._rest.slice(0, count)
        self._rest = self._rest.slice(count)
        return taken


def with_links(texts: pa.Table, first_page: int, links: pa.Table) -> pa.Table:
    leads = links["start"].to_numpy() < 0
    offsets = np.append(np.flatnonzero(leads) - np.arange(leads.sum()), (~leads).sum())
    spans = links.filter(~leads).select(LINK.names).cast(pa.schema(LINK))
    structs = pa.StructArray.from_arrays([column.combine_chunks() for column in spans.columns], fields=LINK)
    chosen = texts.take(links["page"].to_numpy()[leads] - first_page)
    return chosen.append_column("links", pa.ListArray.from_arrays(offsets.astype(np.int32), structs))


def read_texts(shards: list[Path]) -> Iterator[pa.Table]:
    for shard in shards:
        file = open_table(shard, SHARD)
        for group in range(file.num_row_groups):
            texts = file.read_row_group(group, ["title", "source", "text", "abstract_end", "headings"])
            is_whole = "headings" in texts.column_names  # a shard of an earlier release has none
            yield texts if is_whole else texts.append_column("headings", pa.nulls(len(texts), HEADINGS))


def main(
    settings: Settings,
    shards: list[Path],
    pages: Path,
    output: Path,
    threads: int,
    memory_mb: int,
    held_out: Path | None = None,
) -> None:
    counts: Counter[str] = Counter(rows=0, links=0)
    with connect(output, threads, memory_mb) as database, table_writer(output, ARTICLES, counts) as writer:
        add_wiki(database, shards, pages, held_out)
        stream = LinkStream(database.sql(_LINKS, params=vars(settings)).to_arrow_reader(LINK_BATCH))
        first_page = 0
        for texts in read_texts(shards):
            links = stream.before(first_page + texts.num_rows)
            if links.num_rows:
                articles = with_links(texts, first_page, links)
                writer.write_table(articles.cast(ARTICLES))
                counts.update(rows=articles.num_rows, links=links.num_rows - articles.num_rows)
            first_page += texts.num_rows


if __name__ == "__main__":
    run(main)
