"""Reads the tables of word, entity and LINE vectors."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from anchorqa.runtime.tables import declare, open_table, read_table

# Sorted by key and stored in small row groups, whose statistics serve as the index.
VECTORS = declare(1, key=pa.string(), vector=pa.list_(pa.float32()))
# Row i holds row i of W and b[i].
PROJECTION = declare(1, weights=pa.list_(pa.float32()), bias=pa.float32())


@dataclass(frozen=True)
class Projection:
    """NTEE's map from words to the space of entities."""

    weights: np.ndarray
    bias: np.ndarray


def as_matrix(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A column of equally long lists, as the rows of a read-only matrix."""
    lists = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    values = lists.flatten().to_numpy()
    return values.reshape(len(lists), len(values) // max(len(lists), 1))


def read_vectors(path: Path, keys: Iterable[str]) -> dict[str, np.ndarray]:
    """The vectors of those `keys` that have one. Only the row groups that may hold them are read."""
    file = open_table(path, VECTORS)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    last_keys = [group.column(0).statistics.max for group in groups if group.num_rows]
    wanted: dict[int, set[str]] = {}
    for key in sorted(set(keys)):
        wanted.setdefault(bisect_left(last_keys, key), set()).add(key)
    wanted.pop(len(last_keys), None)
    by_key: dict[str, np.ndarray] = {}
    for group, group_keys in wanted.items():
        table = file.read_row_group(group, use_threads=False)
        rows = zip(table["key"].to_pylist(), as_matrix(table["vector"]), strict=True)
        # A copy lets go of the rest of the row group.
        by_key |= {key: vector.copy() for key, vector in rows if key in group_keys}
    return by_key


def read_projection(path: Path) -> Projection:
    table = read_table(path, PROJECTION)
    return Projection(as_matrix(table["weights"]), table["bias"].to_numpy())


def text_vector(word_vectors: Iterable[np.ndarray], projection: Projection) -> np.ndarray:
    """W·s/‖s‖ + b, where s sums the word vectors (Yamada et al. 2017). Zeros for a text without any."""
    total = sum(word_vectors, np.zeros_like(projection.bias))
    norm = np.linalg.norm(total)
    return projection.weights @ (total / norm) + projection.bias if norm else total
