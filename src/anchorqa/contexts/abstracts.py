"""Reads the abstracts of linked entities, or of random ones as a control."""

import zlib
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorqa.runtime.tables import open_table, read_rows
from anchorqa.wikipedia.schema import ABSTRACTS

Articles = dict[str, tuple[str, str]]  # from a linked title to the title and the abstract that are shown


def read_abstracts(path: Path, titles: Collection[str]) -> Articles:
    """Those that are not empty. Titles are sorted, so a row group's statistics tell whether to read it."""
    table, wanted, found = open_table(path, ABSTRACTS), pa.array(titles, pa.string()), {}
    for group in range(table.num_row_groups):
        span = table.metadata.row_group(group).column(0).statistics
        if not span or not span.has_min_max or any(span.min <= title <= span.max for title in titles):
            rows = table.read_row_group(group)
            for row in rows.filter(pc.is_in(rows["title"], wanted)).to_pylist():
                found[row["title"]] = (row["title"], row["abstract"])
    return {title: article for title, article in found.items() if article[1]}


def random_abstracts(path: Path, titles: Collection[str]) -> Articles:
    """An article drawn at random in the place of each of `titles`. A title always draws the same one."""
    batches = open_table(path, ABSTRACTS).iter_batches(columns=["abstract"])
    lengths = np.concatenate([pc.binary_length(batch["abstract"]).to_numpy() for batch in batches])
    usable = np.flatnonzero(lengths)
    drawn = {title: int(usable[zlib.crc32(title.encode()) % len(usable)]) for title in titles}
    numbers = sorted(set(drawn.values()))
    rows = dict(zip(numbers, read_rows(path, ABSTRACTS, only=numbers), strict=True))
    return {title: (rows[number]["title"], rows[number]["abstract"]) for title, number in drawn.items()}
