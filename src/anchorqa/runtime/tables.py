"""Parquet tables with a declared schema, a format version, provenance and counts."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic
from anchorqa.runtime.provenance import provenance

log = logging.getLogger(__name__)

Row = dict[str, Any]


def declare(version: int, /, **columns: pa.DataType) -> pa.Schema:
    """The schema of an artifact. Raise `version` when a stored table would be read wrongly."""
    return pa.schema(columns, metadata={"format_version": str(version)})


@contextmanager
def table_writer(
    path: Path, schema: pa.Schema, counts: Mapping[str, float] | None = None, **options: Any
) -> Iterator[pq.ParquetWriter]:
    """Stream a table to `path`. `counts` is read at the end, so the block may fill it."""
    with (
        atomic(path) as partial,
        pq.ParquetWriter(partial, schema, **{"compression": "zstd", **options}) as writer,
    ):
        yield writer
        tally = dict(sorted((counts or {}).items()))
        writer.add_key_value_metadata({"anchorqa": json.dumps({**provenance(), "counts": tally})})
    shown = str(path).replace("/.partial.", "/")
    log.info("Wrote %s%s", shown, "".join(f"; {name}: {count:,}" for name, count in tally.items()))


def write_table(
    path: Path, schema: pa.Schema, table: pa.Table, counts: Mapping[str, float] | None = None
) -> None:
    with table_writer(path, schema, counts) as writer:
        writer.write_table(table.select(schema.names).cast(schema))


def write_rows(
    path: Path,
    schema: pa.Schema,
    rows: Iterable[Row],
    counts: Mapping[str, float] | None = None,
    group_size: int = 10_000,
) -> None:
    remaining = iter(rows)
    with table_writer(path, schema, counts) as writer:
        while group := list(islice(remaining, group_size)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def open_table(path: Path, schema: pa.Schema) -> pq.ParquetFile:
    file = pq.ParquetFile(path)
    found = int((file.metadata.metadata or {}).get(b"format_version", 0))
    known = int(schema.metadata[b"format_version"])
    if found > known:
        raise UserError(
            f"{path} has format version {found}, and this release reads {known}. Upgrade anchorqa."
        )
    return file


def read_table(path: Path, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
    return open_table(path, schema).read(columns)


def read_rows(
    path: Path, schema: pa.Schema, columns: list[str] | None = None, only: Iterable[int] | None = None
) -> Iterator[Row]:
    """Stream the rows of a table, or `only` those with the given numbers."""
    wanted, first = None if only is None else set(only), 0
    for batch in open_table(path, schema).iter_batches(batch_size=256, columns=columns):
        numbers = range(first, first := first + len(batch))
        yield from (batch if wanted is None else batch.filter([row in wanted for row in numbers])).to_pylist()


def read_record(path: Path) -> dict[str, Any]:
    """The provenance and counts stored with a table."""
    return json.loads(pq.read_metadata(path).metadata[b"anchorqa"])
