"""DuckDB over a wiki's shards, within a job's memory and spilling to disk beyond it."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import duckdb
import pyarrow as pa

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import open_table, table_writer
from anchorqa.wikipedia.shards import HELD_OUT, PAGES, SHARD

Connection = duckdb.DuckDBPyConnection

# The rest is for Python, Arrow and what DuckDB does not count.
DUCKDB_SHARE = 0.6
MB_PER_THREAD = 250


@contextmanager
def connect(beside: Path, threads: int, memory_mb: int) -> Iterator[Connection]:
    """Spill beside the output, since a compute node's /tmp is often small or in memory."""
    beside.parent.mkdir(parents=True, exist_ok=True)
    limit = int(memory_mb * DUCKDB_SHARE)
    with tempfile.TemporaryDirectory(prefix=".spill.", dir=beside.parent) as folder:
        options = {
            "temp_directory": folder,
            "memory_limit": f"{limit}MB",
            "threads": str(max(1, min(threads, limit // MB_PER_THREAD))),
        }
        try:
            with duckdb.connect(config=dict(options)) as database:
                database.execute("SET enable_progress_bar = false")
                yield database
        except duckdb.OutOfMemoryException:
            raise UserError(
                f"{memory_mb} MB is too little for {beside}. Raise the rule's mem_mb with --set-resources."
            ) from None


def add_table(database: Connection, name: str, path: Path, schema: pa.Schema) -> None:
    open_table(path, schema)
    database.read_parquet(_unglobbed(path), hive_partitioning=False).create_view(name)


def add_shards(database: Connection, shards: list[Path]) -> None:
    """The view `parsed`: all shards, with `page` counting their rows, however many shards there are."""
    sizes = [open_table(shard, SHARD).metadata.num_rows for shard in shards]
    database.execute("SET VARIABLE shards = ?", [[_unglobbed(shard) for shard in shards]])
    database.execute("SET VARIABLE firsts = ?::BIGINT[]", [[0, *accumulate(sizes)]])
    database.execute("""
        CREATE VIEW parsed AS
        SELECT *, getvariable('firsts')[file_index::BIGINT + 1] + file_row_number AS page
        FROM read_parquet(getvariable('shards'), hive_partitioning = false)
    """)


def add_wiki(database: Connection, shards: list[Path], pages: Path, held_out: Path | None) -> None:
    """The views `parsed` and `pages`, `held_out`, and `kept`: the pages that are not held out."""
    add_shards(database, shards)
    add_table(database, "pages", pages, PAGES)
    if held_out:
        add_table(database, "held_out", held_out, HELD_OUT)
    else:
        database.execute("CREATE TABLE held_out (page BIGINT, title VARCHAR)")
    database.execute("CREATE VIEW kept AS FROM pages ANTI JOIN held_out USING (page)")


def tally(database: Connection, query: str) -> dict[str, int]:
    """A query's rows of (reason, count)."""
    return {reason: int(count) for reason, count in database.execute(query).fetchall()}


def write_query(
    database: Connection, query: str, path: Path, schema: pa.Schema, counts: Mapping[str, int], group: int
) -> None:
    """Stream a query's result to a table with row groups of `group` rows."""
    counts = {**counts, "rows": 0}
    with table_writer(path, schema, counts) as writer:
        for batch in database.sql(query).to_arrow_reader(group):
            writer.write_batch(batch.cast(schema))
            counts["rows"] += batch.num_rows


def _unglobbed(path: Path) -> str:
    """DuckDB reads every path as a pattern."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
