"""Writes the tables that `lookup` reads, and loads them whole for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorqa.entities.lookup import PROJECTION, VECTORS, Projection, as_matrix
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import open_table, table_writer, write_table

# A look-up reads a whole group, and every reader parses a footer entry for each.
GROUP_ROWS = 128


@dataclass(frozen=True)
class Vectors:
    """Row i of `matrix` belongs to `keys[i]`."""

    keys: Sequence[str]
    matrix: np.ndarray


def as_lists(matrix: np.ndarray) -> pa.ListArray:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.astype(np.float32, copy=False).ravel())


def write_vectors(path: Path, vectors: Vectors, counts: Mapping[str, int] | None = None) -> None:
    keys = pa.array(vectors.keys, pa.string())
    order = pc.sort_indices(keys).to_numpy()
    tally = {"vectors": len(keys), "dimensions": vectors.matrix.shape[1], **(counts or {})}
    # Trained floats neither repeat nor compress.
    options = {"compression": "none", "use_dictionary": False, "write_statistics": ["key"]}
    with table_writer(path, VECTORS, tally, **options) as writer:
        for start in range(0, len(order), GROUP_ROWS):
            rows = order[start : start + GROUP_ROWS]
            if not np.isfinite(vectors.matrix[rows]).all():
                raise UserError(f"Training for {path} diverged. Lower its `rate` in the wiki's config.")
            writer.write_table(pa.table([keys.take(rows), as_lists(vectors.matrix[rows])], schema=VECTORS))


def load_vectors(path: Path, dimensions: int) -> Vectors:
    file = open_table(path, VECTORS)
    keys: list[str] = []
    matrix = np.empty((file.metadata.num_rows, dimensions), np.float32)
    for group in map(file.read_row_group, range(file.num_row_groups)):
        matrix[len(keys) : len(keys) + len(group)] = as_matrix(group["vector"])
        keys += group["key"].to_pylist()
    return Vectors(keys, matrix)


def write_projection(path: Path, projection: Projection) -> None:
    write_table(
        path, PROJECTION, pa.table({"weights": as_lists(projection.weights), "bias": projection.bias})
    )


def normalise(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1 in place, with no temporary of the matrix's size. Zeros stay."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    matrix /= np.where(norms > 0, norms, 1)[:, None]
    return matrix
