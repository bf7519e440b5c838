"""Finds the entities whose vectors are nearest to those of others, without loading the whole table."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from anchorqa.entities.lookup import VECTORS, as_matrix, read_vectors
from anchorqa.runtime.tables import open_table


def nearest_keys(path: Path, keys: Iterable[str], count: int) -> dict[str, list[str]]:
    """For each of `keys` that has a vector, the `count` others with the largest cosine, nearest first."""
    vectors = read_vectors(path, keys)
    if not vectors or not count:
        return {}
    own_keys = np.array(list(vectors), dtype=object)[:, None]
    wanted = _unit_rows(np.array(list(vectors.values())))
    best_keys = np.empty((len(vectors), 0), dtype=object)
    best_cosines = np.empty((len(vectors), 0), dtype=np.float32)
    file = open_table(path, VECTORS)
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, use_threads=False)
        group_keys = np.array(table["key"].to_pylist(), dtype=object)
        cosines = wanted @ _unit_rows(as_matrix(table["vector"])).T
        # One more than is needed, since an entity is nearest to itself.
        kept = min(count + 1, len(group_keys))
        places = np.argpartition(-cosines, kept - 1, axis=1)[:, :kept]
        candidates = np.hstack([best_keys, group_keys[places]])
        scores = np.hstack([best_cosines, np.take_along_axis(cosines, places, axis=1)])
        order = np.argsort(-scores, axis=1, kind="stable")[:, : count + 1]
        best_keys = np.take_along_axis(candidates, order, axis=1)
        best_cosines = np.take_along_axis(scores, order, axis=1)
    is_other = best_keys != own_keys
    return {
        key: list(near[others][:count])
        for key, near, others in zip(vectors, best_keys, is_other, strict=True)
    }


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
