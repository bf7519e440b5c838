import numpy as np
import pytest

from anchorqa.entities.lookup import VECTORS
from anchorqa.entities.nearest import nearest_keys
from anchorqa.runtime.tables import write_rows


@pytest.mark.parametrize("group_size", [1, 7, 100])
def test_the_nearest_are_those_of_a_search_of_all(tmp_path, group_size):
    keys = [f"k{number:02}" for number in range(30)]
    matrix = np.random.default_rng(0).normal(size=(30, 4))
    rows = [{"key": key, "vector": vector} for key, vector in zip(keys, matrix.tolist(), strict=True)]
    write_rows(tmp_path / "line", VECTORS, rows, group_size=group_size)
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    expected = {keys[row]: [keys[at] for at in np.argsort(-units @ units[row])[1:4]] for row in (0, 17)}
    assert nearest_keys(tmp_path / "line", ["k00", "k17", "unknown"], 3) == expected
