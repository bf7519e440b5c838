import bz2
from collections import Counter

import pytest

from anchorqa.retrieval.corpus import DAMAGED, MAX_LINE, read_passages, read_sentences
from anchorqa.runtime.errors import UserError

EXPECTED = ["Ice melts at 0 °C.", '"Hot" is not "warm"']
TEXT = "\n".join(EXPECTED).encode()


def sentences(folder, name, content, counts=None):
    (folder / name).write_bytes(content)
    return list(read_sentences(folder / name, None, Counter() if counts is None else counts))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", TEXT),
        ("c.txt", b"\xef\xbb\xbf\r\n" + TEXT.replace(b"\n", b" \r\n\r\n")),
        ("c.TXT.bz2", bz2.compress(TEXT)),
        ("c.txt", '"Ice melts at 0 °C."\n"""Hot"" is not ""warm"""\n'.encode()),
        (
            "c.jsonl",
            rb'{"id": "1", "contents": "Ice melts at 0 \u00b0C."}'
            b"\n\n"
            rb'{"contents": "\"Hot\" is not \"warm\""}',
        ),
    ],
    ids=range(5),
)
def test_every_form_gives_the_same_sentences(tmp_path, name, content):
    assert sentences(tmp_path, name, content) == EXPECTED


def test_stray_bytes_are_counted_and_reported(tmp_path, caplog):
    counts = Counter()
    assert sentences(tmp_path, "c.txt", b"fine\nbad \xff byte\n", counts) == ["fine", "bad \ufffd byte"]
    assert counts[DAMAGED] == 1
    assert "c.txt, line 2 is not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", "Ice melts.".encode("utf-16"), "line 1: this is not UTF-8"),
        ("c.txt", b"ok\n" + b"x" * (MAX_LINE + 9), "line 2: over 1,000,000 characters"),
        ("c.jsonl", b'{"text": "Ice melts."}', "line 1: expected one record"),
        ("c.txt.bz2", bz2.compress(TEXT)[:-9], "cannot be read"),
    ],
    ids=range(4),
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        sentences(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content", "prose"),
    [
        ("c.md", "# Book\n## Iron\nIt rusts.\nIt is a metal.\nMagnets pull it.\n## Tin\nIt is soft.", False),
        (
            "c.md",
            "\ufeff## Iron\r\n\r\nIt rusts. It is a\r\nmetal. Magnets pull it.\r\n# Tin\r\nIt is soft.",
            True,
        ),
        (
            "c.jsonl",
            '{"heading": "Iron", "contents": "It rusts. It is a metal. Magnets pull it."}\n\n'
            '{"title": "Tin", "contents": "It is soft."}',
            False,
        ),
    ],
    ids=range(3),
)
def test_a_passage_is_whole_sentences_of_one_section_under_its_heading(tmp_path, name, content, prose):
    (tmp_path / name).write_bytes(content.encode())
    assert list(read_passages(tmp_path / name, None, Counter(), prose, max_words=7)) == [
        "Iron: It rusts. It is a metal.",
        "Iron: Magnets pull it.",
        "Tin: It is soft.",
    ]
