"""Divides a table's rows among jobs, and joins what they write."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import R, read_record, read_rows, table_writer

if TYPE_CHECKING:
    from anchorqa.runtime.tables import Schema


def shard_range(table: Path, shard: str | None) -> range:
    """The rows of the shard ".2of5", counted from 1. None is the whole table."""
    number, count = map(int, (shard or ".1of1").removeprefix(".").split("of"))
    rows = pq.read_metadata(table).num_rows
    return range(rows * (number - 1) // count, rows * number // count)


def shard_rows(table: Path, schema: "Schema[R]", shard: str | None) -> Iterator[R]:
    return read_rows(table, schema, only=shard_range(table, shard))


def main(shards: list[Path], output: Path) -> None:
    counts: Counter[str] = Counter()
    with table_writer(output, pq.ParquetFile(shards[0]).schema_arrow, counts) as writer:
        for shard in shards:
            counts.update(read_record(shard)["counts"])
            writer.write_table(pq.read_table(shard))


if __name__ == "__main__":
    run(main)
