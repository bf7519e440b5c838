"""Text files and records, what a folder's files are taken for, and what is left out."""

import bz2
import json
import zipfile

import note_files
import pytest
from note_files import pandoc, quotes, read, texts, write_docx, write_pdf

from anchorqa.documents.convert import Converter
from anchorqa.documents.formats import needs_pandoc
from anchorqa.documents.language import NOT_ENGLISH
from anchorqa.retrieval.corpus import EMPTY_RECORDS, OTHER_FORMAT, UNREADABLE, WITHOUT_TEXT, CorpusReader
from anchorqa.retrieval.schema import SKIPPED_FILE
from anchorqa.retrieval.splitting import LONGEST_SENTENCE
from anchorqa.retrieval.text_files import DAMAGED, MAX_LINE
from anchorqa.runtime.errors import UserError

EXPECTED = ["Ice melts at 0 °C.", '"Hot" is not "warm"']
TEXT = "\n".join(EXPECTED).encode()


def written(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", TEXT),
        ("c.txt", b"\xef\xbb\xbf\r\n" + TEXT.replace(b"\n", b" \r\n\r\n")),
        ("c.txt", TEXT.decode().encode("utf-16")),
        ("c.TXT.bz2", bz2.compress(TEXT)),
        ("c.txt", '"Ice melts at 0 °C."\n"""Hot"" is not ""warm"""\n'),
        (
            "c.jsonl",
            rb'{"id": "1", "title": "Ice", "contents": "Ice melts at 0 \u00b0C."}'
            b"\n\n"
            rb'{"contents": "\"Hot\" is not \"warm\""}',
        ),
    ],
    ids=range(6),
)
def test_every_form_gives_the_same_sentences(tmp_path, name, content):
    assert texts(written(tmp_path, name, content)) == EXPECTED


def test_stray_bytes_are_counted_and_reported(tmp_path, caplog):
    rows, counts = read(written(tmp_path, "c.txt", b"fine\nbad \xff byte\n"))
    assert [row["text"] for row in rows] == ["fine", "bad \ufffd byte"]
    assert counts[DAMAGED] == 1
    assert "c.txt: lines with bytes that are not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", "Ice melts.".encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("c.txt", b"ok\n" + b"x" * (MAX_LINE + 9), "line 2: over 1,000,000 characters"),
        ("c.jsonl", b'{"body": "Ice melts."}', "line 1: expected one record"),
        ("c.txt.bz2", bz2.compress(TEXT)[:-9], "cut short"),
        ("c.pdf", "cut short", "damaged"),
        ("c.docx", "cut short", "damaged or locked"),
    ],
    ids=range(6),
)
def test_a_fault_in_a_named_file_stops_the_job(tmp_path, name, content, message):
    with pytest.raises(UserError, match=f"{name} cannot be read: .*{message}"):
        read(written(tmp_path, name, content))


def test_a_file_of_a_folder_is_never_read_in_part(tmp_path):
    written(tmp_path, "c.jsonl", '{"contents": "Ice melts."}\n{"conte')
    with pytest.raises(UserError, match=r"c\.jsonl cannot be read: line 2"):
        read(tmp_path)


def test_each_file_that_is_left_out_is_named_and_counted_and_the_rest_are_read(tmp_path, caplog):
    write_pdf(tmp_path / "scan.pdf", [])
    written(tmp_path, "figure.png", b"\x89PNG\r\n\x1a\n\0\0")
    damaged = ["a.pdf", "a.docx", "a.txt.gz", "a.md.bz2", "b.txt.xz", "package.json"]
    for name in damaged:
        written(tmp_path, name, "cut short")
    written(tmp_path, "z.jsonl", '{"contents": " "}\n{"contents": "Ice melts."}')
    rows, counts = read(tmp_path)
    assert [row["text"] for row in rows] == ["Ice melts."]
    named = {SKIPPED_FILE + name: 1 for name in [*damaged, "scan.pdf", "figure.png"]}
    assert (
        counts == {"sentences": 1, WITHOUT_TEXT: 1, OTHER_FORMAT: 1, UNREADABLE: 6, EMPTY_RECORDS: 1} | named
    )
    assert all(name in caplog.text for name in [*damaged, "scan.pdf", "figure.png", "z.jsonl"])


def test_a_linked_folder_is_read_and_no_note_is_left_out_for_its_name(tmp_path):
    notes, elsewhere = tmp_path / "notes", tmp_path / "elsewhere"
    notes.mkdir()
    elsewhere.mkdir()
    written(notes, "README.txt", "Read on.")
    written(elsewhere, "licence.txt", "A licence lasts ten years.")
    (notes / "law").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(notes)
    assert [row["document"] for row in read(notes)[0]] == ["README.txt", "law/licence.txt"]


def test_text_is_prose_in_a_folder_and_a_sentence_a_line_where_it_is_named(tmp_path):
    file = written(tmp_path, "Iron.txt", "Air makes it\r\nrust. Oil stops that.\r\n")
    lines = ["Air makes it", "rust. Oil stops that."]
    assert texts(tmp_path) == ["Iron: Air makes it rust.", "Iron: Oil stops that."]
    assert texts(file) == texts(tmp_path, prose=False) == texts(tmp_path, member="Iron.txt") == lines
    assert texts(file, prose=True) == ["Air makes it rust.", "Oil stops that."]
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.write(file, "data/Iron.txt")
    assert texts(tmp_path / "c.zip", member="data/Iron.txt") == lines


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Leaves do photo-\nsynthesis.", ["Leaves do photosynthesis."]),
        ("It is a well-\nknown X-\nray.", ["It is a well-known X-ray."]),
        ("Take a pho-\nto of pre-\nand post-war cars.", ["Take a photo of pre- and post-war cars."]),
        ("Iron's atomic number is\n26. It rusts.", ["Iron's atomic number is 26.", "It rusts."]),
        ("– 40 degrees is cold.", ["– 40 degrees is cold."]),
        ("Steps\n1. Boil it\n2. Cool it", ["Steps", "Boil it", "Cool it"]),
        ("Iron rusts\nGold does not", ["Iron rusts", "Gold does not"]),
        ("---\r\nkeys: B\r\n---\r\nIron rusts.", ["Iron rusts."]),
        ("Metals:\n- iron\n- tin", ["Metals:", "iron", "tin"]),
        ("Metals\r\n\r\nIron rusts in\r\nwet air.", ["Metals", "Iron rusts in wet air."]),
    ],
)
def test_prose_mends_broken_words_and_keeps_bullets_apart(tmp_path, text, sentences):
    assert quotes(written(tmp_path, "a.txt", text), prose=True) == sentences


def test_a_long_record_is_split_and_keeps_its_title_or_id(tmp_path):
    records = [
        {"id": 1, "title": "Iron", "contents": "Iron rusts. " * 1000},
        {"id": 2, "contents": "word " * 1000},
    ]
    rows, _ = read(written(tmp_path, "c.jsonl", "\n".join(map(json.dumps, records))))
    assert rows[0].pop("names") == ["Iron"]
    assert rows[:1000] == [{"text": "Iron rusts.", "document": "Iron", "section": None}] * 1000
    assert {row["document"] for row in rows[1000:]} == {"2"}
    assert max(len(row["text"]) for row in rows) <= LONGEST_SENTENCE
    assert sum(row["text"].count("word") for row in rows) == 1000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "# Book\n## Iron\nAir rusts it.\nOil does not.\nMagnets pull it.\n## Tin\nIt is soft."),
        ("c.md", "# Book\n## Iron\nAir rusts it. Oil does\nnot. Magnets pull it.\n## Tin\nIt is soft."),
        (
            "c.jsonl",
            '{"title": "Book", "heading": "Iron", "contents": "Air rusts it. Oil does not. Magnets pull it."}'
            '\n{"title": "Book", "section": "Tin", "contents": "It is soft."}',
        ),
    ],
    ids=range(3),
)
def test_a_passage_is_whole_sentences_of_one_section_under_its_headings(tmp_path, name, content):
    assert texts(written(tmp_path, name, content), passage_words=7) == [
        "Book > Iron: Air rusts it. Oil does not.",
        "Book > Iron: Magnets pull it.",
        "Book > Tin: It is soft.",
    ]


def test_only_a_new_content_is_converted(tmp_path, monkeypatch):
    notes = tmp_path / "notes"
    notes.mkdir()
    converted = []
    convert = Converter._convert
    monkeypatch.setattr(Converter, "_convert", lambda *given: converted.append(given[2]) or convert(*given))

    def rows():
        return list(CorpusReader(Converter(pandoc(), tmp_path / "cache")).rows(notes))

    write_docx(notes / "a.docx", "Metals", "Iron rusts.")
    write_pdf(notes / "b.pdf", ["Ice floats."])
    first = rows()
    written(notes, "c.md", "Bees fly.")
    assert rows()[:2] == first and converted == ["docx", "pdf", "markdown"]
    (notes / "a.docx").rename(notes / "d.docx")
    written(notes, "c.md", "Bees hum.")
    assert [row["text"] for row in rows()] == ["b: Ice floats.", "c: Bees hum.", "Metals: Iron rusts."]
    assert converted[3:] == ["markdown"]
    for entry in (tmp_path / "cache").iterdir():
        entry.write_text("{")
    assert len(rows()) == 3


def test_pandoc_is_needed_only_where_a_file_may_be_its_to_read(tmp_path):
    write_pdf(tmp_path / "a.pdf", ["Ice floats."])
    assert not needs_pandoc(tmp_path, None)
    assert not needs_pandoc(tmp_path / "not-fetched.zip", "ARC/ARC_Corpus.txt")
    assert not needs_pandoc(tmp_path / "corpus.txt.bz2", None)
    written(tmp_path, "b.MD", "Bees fly.")
    assert needs_pandoc(tmp_path, None) and needs_pandoc(tmp_path / "notes.zip", None)


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("Das Eisen ist ein Metall, und es rostet.", True),
        ("Железо ржавеет во влажном воздухе.", True),
        ("Los Angeles and Las Vegas are in the west of the country.", False),
        ("Fe: 1538 °C; α, β and γ phases", False),
    ],
)
def test_notes_in_another_language_are_counted(tmp_path, text, is_foreign):
    (tmp_path / "note.txt").write_text(text)
    assert note_files.read(tmp_path)[1][NOT_ENGLISH] == is_foreign
