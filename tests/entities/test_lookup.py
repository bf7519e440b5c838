import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorqa.entities.lookup import Projection, read_projection, read_vectors, text_vector
from anchorqa.entities.storing import GROUP_ROWS, Vectors, load_vectors, write_projection, write_vectors
from anchorqa.entities.words import words
from anchorqa.runtime.errors import UserError

PROJECTION = Projection(np.array([[1, 2], [0, 1]], np.float32), np.array([10, 20], np.float32))


def numbered(keys):
    return Vectors(keys, np.array([[row, -row] for row in range(len(keys))], np.float32).reshape(-1, 2))


def test_words_are_lower_case_runs_of_letters_and_digits():
    assert words("H2O boils at 100 °C; Ångström's x_y.") == [
        "h2o",
        "boils",
        "at",
        "100",
        "c",
        "ångström",
        "s",
        "x",
        "y",
    ]


@settings(max_examples=25)
@given(st.lists(st.text(max_size=3), unique=True, max_size=12), st.lists(st.text(max_size=2)))
def test_stored_keys_are_found_and_no_others(tmp_path_factory, stems, others):
    keys = [stem + suffix for stem in stems for suffix in (f"/{number:03}" for number in range(50))]
    path = tmp_path_factory.mktemp("vectors") / "vectors.parquet"
    write_vectors(path, numbered(keys))
    found = read_vectors(path, [*keys, *others])
    assert {key: list(vector) for key, vector in found.items()} == {
        key: [row, -row] for row, key in enumerate(keys)
    }


def test_only_the_row_groups_of_the_keys_are_read(tmp_path, monkeypatch):
    keys = [f"{number:05}" for number in range(10 * GROUP_ROWS)]
    write_vectors(tmp_path / "vectors.parquet", numbered(keys))
    groups, read = [], pq.ParquetFile.read_row_group

    def spy(file, group, **options):
        groups.append(group)
        return read(file, group, **options)

    monkeypatch.setattr(pq.ParquetFile, "read_row_group", spy)
    read_vectors(tmp_path / "vectors.parquet", [keys[GROUP_ROWS - 1], keys[3], keys[7 * GROUP_ROWS], "z"])
    assert groups == [0, 7]


def test_vectors_that_diverged_are_not_stored(tmp_path):
    with pytest.raises(UserError, match="diverged"):
        write_vectors(tmp_path / "vectors.parquet", Vectors(["a"], np.array([[1, np.nan]], np.float32)))
    assert not list(tmp_path.iterdir())


def test_a_table_loads_whole_in_key_order(tmp_path):
    write_vectors(tmp_path / "vectors.parquet", numbered(["b", "a"]))
    loaded = load_vectors(tmp_path / "vectors.parquet", 2)
    assert (loaded.keys, loaded.matrix.tolist()) == (["a", "b"], [[1, -1], [0, 0]])


def test_a_text_is_the_projection_of_its_words_unit_sum(tmp_path):
    write_projection(tmp_path / "projection.parquet", PROJECTION)
    vector = text_vector(
        [np.array([3, 0]), np.array([0, 4])], read_projection(tmp_path / "projection.parquet")
    )
    assert vector == pytest.approx([0.6 + 1.6 + 10, 0.8 + 20])


def test_a_text_without_words_is_zero_and_not_the_bias():
    assert text_vector([], PROJECTION).tolist() == [0, 0]
