import bz2

import pytest

from anchorqa.entities import pretrained
from anchorqa.entities.lookup import read_vectors
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import read_record

FILE = "6 2\niron 1 2 \nENTITY/Cast_iron 3 -4e-1\r\nENTITY/Gone 5 6\nnew york 7 8\niron 9 9\n42 0 1\n\n"


@pytest.fixture
def load(tmp_path, write_articles):
    def run(content, name="vectors.txt"):
        (tmp_path / name).write_bytes(content)
        outputs = [tmp_path / "words.parquet", tmp_path / "entities.parquet"]
        pretrained.main(
            pretrained.Settings(None), tmp_path / name, write_articles({"Cast iron": ""}), *outputs
        )
        return outputs

    return run


def test_words_and_the_wikis_entities_are_kept(load):
    words, entities = load(bz2.compress(FILE.encode()), "vectors.txt.bz2")
    found = read_vectors(words, ["iron", "42", "new york"]) | read_vectors(entities, ["Cast iron", "Gone"])
    expected = {"iron": [1, 2], "42": [0, 1], "Cast iron": pytest.approx([3, -0.4])}
    assert {key: vector.tolist() for key, vector in found.items()} == expected


def test_the_rest_is_counted(load):
    words, entities = (read_record(path)["counts"] for path in load(FILE.encode()))
    assert (words["dropped_repeated"], words["dropped_no_word"], entities["dropped_no_article"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: expected the number"),
        (b"iron 1 2\n", "line 1: expected the number"),
        (b"1 9999\n", "line 1: vectors of length 9,999"),
        (b"2 2\niron 1 2\nzinc 1\n", "line 3: expected a key and 2"),
        (b"1 2\niron 1 nan\n", "line 2: expected a key and 2 finite"),
        (b"1 2\niron \x00\x00\x80\x3f\x00\x00\x80\x3f\n", "line 2"),
        (b"3 2\nENTITY/Cast_iron 1 2\n", "announces 3 vectors and holds 1"),
        (b"1 2\niron 1 2\n", "no ENTITY/ vector"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(load, tmp_path, content, message):
    with pytest.raises(UserError, match=rf"vectors\.txt.*{message}"):
        load(content)
    assert not (tmp_path / "words.parquet").exists()


def test_a_cut_archive_is_named(load):
    with pytest.raises(UserError, match=r"vectors\.txt\.bz2 cannot be read"):
        load(bz2.compress(FILE.encode())[:-20], "vectors.txt.bz2")
