import csv
import gzip
import io
import json
import tarfile
import zipfile
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchorqa.questions import read
from anchorqa.questions.read import read_questions
from anchorqa.questions.settings import Columns
from anchorqa.questions.sheets import sheet_drafts
from anchorqa.runtime.errors import UserError

EXPECTED = [
    {"id": "1", "question": "Ice, at 5 °C, is?", "options": ["solid", "melting", "0"], "answer": "B"},
    {"id": "2", "question": 'Who said "go"?', "options": ["None", "N/A", "a; b"], "answer": "C"},
]
EXPECTED = [
    row | {"labels": ["A", "B", "C"], "passage": None, "group": None, "document": None} for row in EXPECTED
]


def arc(row, **changes):
    choices = [
        {"text": text, "label": label} for text, label in zip(row["options"], row["labels"], strict=True)
    ]
    record = {"id": row["id"], "question": {"stem": row["question"], "choices": choices}}
    return record | {"answerKey": row["answer"]} | changes


def hugging_face(row, stem="question"):
    choices = {"text": row["options"], "label": row["labels"]}
    return {"id": row["id"], stem: row["question"], "choices": choices, "answerKey": row["answer"]}


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def sheet(header, separator=",", above=(), with_id=True):
    text = io.StringIO()
    rows = [[*[row["id"]] * with_id, row["question"], *row["options"], row["answer"]] for row in EXPECTED]
    csv.writer(text, delimiter=separator).writerows([*above, *[header.split(",")] * bool(header), *rows])
    return text.getvalue()


@pytest.fixture
def parse(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_questions(tmp_path / name)

    return write_and_read


ARC = jsonl(*map(arc, EXPECTED))
HEADER = "id,question,A,B,C,answer"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", ARC),
        ("Q.JSONL", "\ufeff\r\n" + ARC.replace("\n", "\r\n\r\n")),
        ("q.jsonl.gz", gzip.compress(ARC.encode(), mtime=0)),
        ("q.json", json.dumps([arc(row) for row in EXPECTED], indent=2)),
        ("q.jsonl", jsonl(*(arc(row, fact1="the gold fact") for row in EXPECTED))),
        ("q.jsonl", jsonl(*(arc(row, answerKey=row["answer"].lower()) for row in EXPECTED))),
        ("q.jsonl", jsonl(*(hugging_face(row, "question_stem") for row in EXPECTED))),
        ("q.csv", sheet(HEADER)),
        ("q.csv", "\ufeff" + sheet("ID,Question,Option A,Option B,Option C,Answer Key", ";")),
        ("q.tsv", sheet(HEADER, "\t", above=[["Quiz 3, spring"], [], [""] * 6])),
        ("q.csv", sheet(HEADER).replace("\r\n", ",,\r\n") + ",,,,,\r\n"),
        ("q.csv", sheet("", with_id=False)),
        ("q.csv", sheet("", ";", above=[["Physics"]], with_id=False)),
        ("q.csv", sheet(HEADER).encode("cp1252")),
        ("q.tsv", sheet(HEADER, "\t").encode("utf-16")),
    ],
    ids=range(15),
)
def test_every_form_gives_the_same_questions(parse, name, content):
    assert parse(name, content) == EXPECTED


def test_hugging_face_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist([hugging_face(row) for row in EXPECTED]), tmp_path / "q.parquet")
    assert read_questions(tmp_path / "q.parquet") == EXPECTED


def test_a_member_of_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("A/dev.jsonl", ARC)
        archive.writestr("A/test.jsonl", "not read")
        archive.writestr("__MACOSX/A/._dev.jsonl", "not read")
    assert read_questions(tmp_path / "a.zip", "A/dev.jsonl") == EXPECTED
    with pytest.raises(UserError, match=r"holds no member 'dev\.jsonl'"):
        read_questions(tmp_path / "a.zip", "dev.jsonl")


def test_race_as_a_folder_of_a_tar(tmp_path):
    article = {"article": "Ann ran.", "questions": ["Ann _ ."], "options": [["sat", "ran"]], "answers": ["B"]}
    empty = article | {"questions": [], "options": [], "answers": []}
    files = {
        "dev/middle/2.txt": article,
        "dev/high/1.txt": article,
        "dev/high/3.txt": empty,
        "test/high/4.txt": article,
    }
    with tarfile.open(tmp_path / "r.tar.gz", "w:gz") as tar:
        for name, record in files.items():
            content = json.dumps(record | {"id": "".join(name.split("/")[1:])}).encode()
            info = tarfile.TarInfo(f"RACE/{name}")
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    rows = read_questions(tmp_path / "r.tar.gz", "RACE/dev")
    assert [(row["id"], row["group"], row["passage"], row["answer"]) for row in rows] == [
        ("high1.txt-1", "high", "Ann ran.", "B"),
        ("middle2.txt-1", "middle", "Ann ran.", "B"),
    ]


def test_digits_stay_labels(parse):
    (row,) = parse("q.jsonl", jsonl(arc(EXPECTED[0] | {"labels": ["1", "2", "3"]}, answerKey=2)))
    assert (row["labels"], row["answer"]) == (["1", "2", "3"], "2")


def test_a_sheet_may_lack_answers_and_options_or_spell_the_answer_out(parse):
    rows = parse("q.csv", "question,A,B,C,answer\nOne?,x,y,,\nTwo?,x,y,z,z\n")
    assert [(row["labels"], row["answer"]) for row in rows] == [(["A", "B"], None), (["A", "B", "C"], "C")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.jsonl", ARC + '{"id": "3", "question"\n', "line 3: this is not valid JSON"),
        ("q.jsonl", ARC + "7\n", "line 3: this is no question"),
        (
            "q.jsonl",
            ARC + '{"id": "3", "question": {"stem": "Why?"}, "answerKey": "B"}',
            "line 3: .*options are missing",
        ),
        ("q.jsonl", jsonl(arc(EXPECTED[0] | {"question": " "})), "line 1: the question is empty"),
        ("q.jsonl", jsonl(arc(EXPECTED[0], answerKey="F")), "line 1: the answer 'F' is no label.*A, B, C"),
        ("q.jsonl", jsonl(arc(EXPECTED[0], answerKey=7)), "line 1: the answer '7' is no label"),
        ("q.jsonl", jsonl(arc(EXPECTED[0] | {"labels": ["A", "B", "B"]})), "line 1: the labels are A, B, B"),
        ("q.jsonl", "\n" + ARC + ARC, "line 4: the id '1' was used before, at .*line 2"),
        ("q.jsonl", jsonl({"question": "?", "options": ["x"] * 27}), r"line 1: .*27 option\(s\)"),
        ("q.jsonl", jsonl(arc(EXPECTED[0] | {"question": "x" * 100_001})), "line 1: .*100,001 characters"),
        ("q.jsonl", jsonl(arc(EXPECTED[0] | {"question": "\ud83e"})), "line 1: .*surrogate"),
        ("q.jsonl", "[" * 100_000, "line 1: the JSON is nested too deeply"),
        ("q.jsonl", "\n", "holds no questions"),
        ("q.jsonl.gz", gzip.compress(ARC.encode())[:-20], "cannot be read"),
        ("q.txt", '{"questions": ["?"], "options": [], "answers": ["A"]}', "line 1: .*lists of one length"),
        ("q.xls", "old", "in a format that is not read"),
        ("q.csv", f"{HEADER}\n1,Hot, or cold?,a,b,c,A\n", "line 2: 7 cells, but the table has 6"),
        ("q.csv", f'{HEADER}\n1,"Open?,a,b,c,A\n2,Next?,a,b,c,A\n', "line 2: unexpected end of data"),
        ("q.csv", "question,A,B,key,answer\n", "line 1: 'key' and 'answer' mean the same"),
        ("q.csv", "Why?,because,why not,never\n", "found no header"),
        ("q.xlsx", "PK", "cannot be read as a workbook"),
        ("q.parquet", "PAR1", "cannot be read as Parquet"),
    ],
    ids=range(22),
)
def test_a_fault_is_named_with_its_file_and_place(parse, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        parse(name, content)


def test_a_fault_leaves_no_output(tmp_path):
    (tmp_path / "q.jsonl").write_text(ARC + "{")
    with pytest.raises(UserError):
        read.main(read.Settings(None), tmp_path / "q.jsonl", tmp_path / "q.parquet")
    assert [file.name for file in tmp_path.iterdir()] == ["q.jsonl"]


cell = st.text('ab ,;|\t"\n=é', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_cells_come_back_as_a_spreadsheet_wrote_them(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("question", "A", "B"), *rows])
    assert [
        (draft.question, *draft.options)
        for draft in sheet_drafts(text.getvalue(), "q.csv", Columns(), Counter())
    ] == rows


@pytest.mark.parametrize(
    ("file", "member", "count"),
    [
        ("arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Test.jsonl", None, 1172),
        ("openbookqa/OpenBookQA-V1-Sep2018.zip", "OpenBookQA-V1-Sep2018/Data/Main/train.jsonl", 4957),
        ("race/RACE.tar.gz", "RACE/dev", 4887),
        ("other-questions/qasc-dev.jsonl", None, 926),
        ("other-questions/mmlu-conceptual-physics.csv", None, 235),
    ],
)
def test_the_publishers_files_are_read_whole(shared_data, file, member, count):
    assert sum(bool(row["answer"]) for row in read_questions(shared_data / file, member)) == count


def test_the_gold_fact_never_enters_the_table(shared_data):
    archive, data = shared_data / "openbookqa/OpenBookQA-V1-Sep2018.zip", "OpenBookQA-V1-Sep2018/Data"
    complete = read_questions(archive, f"{data}/Additional/dev_complete.jsonl")
    assert complete == read_questions(archive, f"{data}/Main/dev.jsonl")
