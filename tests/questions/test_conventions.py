"""A file's conventions are decided once. Where two readings fit, it is refused."""

import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from anchorqa.questions.read import read_questions
from anchorqa.questions.settings import Columns
from anchorqa.runtime.errors import UserError

MAGNET = "Which metal does a magnet attract?"
METALS = ["gold", "iron", "tin"]


@pytest.fixture
def parse(tmp_path):
    """Each question as its text, its options and the text of its key."""

    def write_and_read(name, content, **columns):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return list(map(essence, read_questions(tmp_path / name, None, Columns(**columns))))

    return write_and_read


def essence(row):
    key = row["answer"] and row["options"][row["labels"].index(row["answer"])]
    return row["question"], row["options"], key


@pytest.mark.parametrize("first", ["q1", "1", "physics"])
def test_a_leading_column_without_a_header_is_refused_until_columns_settle_it(parse, first):
    text = f"{first},{MAGNET},gold,iron,tin,B\n"
    with pytest.raises(UserError, match=r"line 1: .*columns: \{question: 2"):
        parse("q.csv", text)
    assert parse("q.csv", text, question=2, options=[3, 4, 5], answer=6) == [(MAGNET, METALS, "iron")]


@pytest.mark.parametrize(
    "start",
    ["Q#,question", "N°,question", "X,question", ",question", "Question #,Question", "Question #,Text"],
)
def test_a_row_number_is_neither_an_option_nor_the_question(parse, start):
    assert parse("q.csv", f"{start},A,B,C,Answer\n1,{MAGNET},gold,iron,tin,B\n") == [(MAGNET, METALS, "iron")]


def test_answers_are_texts_in_the_whole_file_if_one_can_be_nothing_else(parse):
    legs = "question,option1,option2,option3,option4,answer\nHow many legs has a bird?,4,6,2,8,2\n"
    rows = parse("q.csv", f"{legs}Which is a metal?,wood,iron,air,glass,iron\n")
    assert [key for *_, key in rows] == ["2", "iron"]
    with pytest.raises(UserError, match=r"line 2: .*two meanings.*columns: \{answer_as: text\}"):
        parse("q.csv", legs)
    assert [parse("q.csv", legs, answer_as=way)[0][2] for way in ("text", "from_0", "from_1")] == list("226")


def test_a_short_row_is_refused(parse):
    with pytest.raises(UserError, match="line 2: the row has no answer, and its option 'A' looks like one"):
        parse("q.csv", "id,question,A,B,C,D,answer\nq2,Ice floats on water.,True,False,A\n")


def test_the_option_stem_does_not_make_a_row_the_header(parse):
    rows = parse("q.csv", f"What holds up a leaf?,stem,root,seed,A\n{MAGNET},gold,iron,tin,B\n")
    assert [key for *_, key in rows] == ["stem", "iron"]


@pytest.mark.parametrize("answer", ["(B)", "B.", "B)", "b", "Iron", "B. iron", "Option B"])
def test_a_dressed_answer_is_read(parse, answer):
    assert parse("q.csv", f"question,A,B,C,answer\n{MAGNET},gold,iron,tin,{answer}\n")[0][2] == "iron"


def test_two_lone_quotation_marks_do_not_join_two_questions(parse):
    text = 'question\tA\tB\tanswer\nWhich mark means inches?\t"\t%\tA\nWhich opens speech?\t"\t!\tA\n'
    with pytest.raises(UserError, match="line 2"):
        parse("q.tsv", text)


@pytest.mark.parametrize("answer", ["correct_answer", "label", "Answer Key"])
def test_json_takes_the_names_that_a_sheet_takes(tmp_path, answer):
    record = {
        "qid": "m1",
        "context": "Iron is magnetic.",
        "question": MAGNET,
        "A": "gold",
        "B": "iron",
        answer: "B",
    }
    (tmp_path / "q.json").write_text(json.dumps({"questions": [record]}))
    (tmp_path / "q.csv").write_text(f"{','.join(record)}\n{','.join(record.values())}\n")
    (row,) = read_questions(tmp_path / "q.json")
    assert (row["id"], row["passage"], row["answer"]) == ("m1", "Iron is magnetic.", "B")
    assert read_questions(tmp_path / "q.csv") == [row]


def test_a_number_in_json_keeps_its_spelling_and_nan_is_no_option(parse):
    text = '{"question": "How much?", "options": [1.50, 2, NaN], "answer": "A"}'
    assert parse("q.jsonl", text) == [("How much?", ["1.50", "2"], "1.50")]


def test_each_file_of_a_folder_is_a_group_and_hidden_folders_are_skipped(tmp_path):
    for name in ("physics_test.csv", "biology_test.csv", ".ipynb_checkpoints/old.csv", ".git/config.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"question,A,B,answer\nIs this {name}?,yes,no,A\n")
    assert [row["group"] for row in read_questions(tmp_path)] == ["biology", "physics"]


FOUR = [*METALS, "lead"]
HUGGING_FACE = {
    "mmlu": {"question": MAGNET, "subject": "physics", "choices": FOUR, "answer": 1},
    "mmlu-pro": {"question_id": 7, "question": MAGNET, "options": FOUR, "answer": "B", "answer_index": 1}
    | {"cot_content": "", "category": "physics", "src": "ori_mmlu"},
    "sciq": {"question": MAGNET, "distractor3": "gold", "distractor1": "tin", "distractor2": "lead"}
    | {"correct_answer": "iron", "support": "A magnet attracts iron."},
    "medmcqa": {
        "id": "a",
        "question": MAGNET,
        "opa": "gold",
        "opb": "iron",
        "opc": "tin",
        "opd": "lead",
        "cop": 1,
    }
    | {"choice_type": "single", "exp": None, "subject_name": "physics", "topic_name": None},
    "gpqa": {"Pre-Revision Question": "Old?", "Question": MAGNET, "Correct Answer": "iron"}
    | {f"Incorrect Answer {number}": text for number, text in enumerate(["gold", "tin", "lead"], 1)}
    | {"Explanation": "", "Record ID": "r", "High-level domain": "physics"},
    "hellaswag": {"ind": 4, "activity_label": "physics", "ctx_a": "", "ctx_b": "", "ctx": MAGNET}
    | {"endings": FOUR, "source_id": "s", "split": "val", "label": "1"},
}


@pytest.mark.parametrize("layout", HUGGING_FACE)
def test_the_usual_hugging_face_layouts_need_no_map(tmp_path, layout):
    (tmp_path / "q.jsonl").write_text(json.dumps(HUGGING_FACE[layout]))
    (row,) = read_questions(tmp_path / "q.jsonl")
    question, options, key = essence(row)
    assert (question, sorted(options), key, row["passage"]) == (MAGNET, sorted(FOUR), "iron", None)
    assert row["group"] == (None if layout == "sciq" else "physics")
    assert layout in ("sciq", "gpqa") or options == FOUR


def test_right_and_wrong_columns_are_shuffled_by_the_seed(parse):
    records = [HUGGING_FACE["sciq"] | {"question": f"Number {number}?"} for number in range(40)]
    first, again, other = (parse("q.json", records, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert {options.index(key) for _, options, key in first} == {0, 1, 2, 3}


def test_columns_map_any_headings(tmp_path):
    (tmp_path / "q.csv").write_text(
        f"Nr;Fach;Frage;eins;zwei;Lösung;Text\n9;Physik;{MAGNET};gold;iron;2;Hm.\n"
    )
    names = {"id": "Nr", "group": "Fach", "question": "Frage", "answer": "Lösung", "passage": "Text"}
    (row,) = read_questions(
        tmp_path / "q.csv", None, Columns(**names, options=["eins", "zwei"], answer_as="from_1")
    )
    assert (row["id"], row["group"], row["passage"]) == ("9", "Physik", "Hm.")
    assert essence(row) == (MAGNET, ["gold", "iron"], "iron")


def test_a_workbook_is_read_as_excel_shows_it(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Quiz 3"], [], ["Question", "A", "B", "C", "Answer"], ["How much?", 0.5, 1.5, 2, "B"]):
        book.active.append(row)
    book.active["B4"].number_format = "0%"
    book.active["C4"].number_format = "0.00"
    book.create_sheet("Notes").append(["Ask about magnets", "next week"])
    book.save(tmp_path / "q.xlsx")
    assert list(map(essence, read_questions(tmp_path / "q.xlsx"))) == [
        ("How much?", ["50%", "1.50", "2"], "1.50")
    ]


STEMS = [
    MAGNET,
    "Ice floats on",
    "How many legs has a bird?",
    'Who said "go", and why?',
    "2 + 2 =",
    "Café ___ hot.",
]
OPTIONS = [
    "0",
    "1",
    "2",
    "3",
    "4",
    "A",
    "B",
    "C",
    "iron",
    "stem",
    "key",
    "True",
    "a, b",
    "very cold water",
    "None",
]
LEADING = {
    "": None,
    "id": "q{}",
    "Q#": "{}",
    "N°": "{}.",
    "X": "{}",
    "Question #": "{}",
    "subject": "cell biology",
}
HEADINGS = ["{letter}", "Option {letter}", "option{number}", "choice_{index}", "{number}"]
ANSWERS = ["{letter}", "({letter})", "{letter}.", "{lower}", "{text}", "{number}", "{index}"]


@st.composite
def question(draw, width):
    options = draw(st.lists(st.sampled_from(OPTIONS), min_size=2, max_size=width, unique=True))
    return draw(st.sampled_from(STEMS)), options, draw(st.sampled_from(options))


def spelt(pattern, index, text=""):
    return pattern.format(letter="ABCD"[index], lower="abcd"[index], number=index + 1, index=index, text=text)


@st.composite
def sheets(draw):
    """Random questions, and a sheet that holds them in one convention."""
    width = draw(st.integers(2, 4))
    questions = draw(st.lists(question(width), min_size=1, max_size=5))
    leading, heading, answer = (draw(st.sampled_from(list(ways))) for ways in (LEADING, HEADINGS, ANSWERS))
    has_header = draw(st.booleans())
    pads = draw(st.booleans())
    # Numbers count as the headings do, and only a header can say that an answer is no letter.
    if "{index}" in heading or "{number}" in heading:
        answer = answer if answer not in ("{number}", "{index}") else heading[heading.index("{") :]
    answer = answer if has_header else "{letter}"
    rows = [
        [*[leading] * bool(leading), "Question", *(spelt(heading, n) for n in range(width)), "Answer"]
    ] * has_header
    for number, (stem, options, key) in enumerate(questions, 1):
        first = [LEADING[leading].format(number)] if leading else []
        rows.append(
            [
                *first,
                stem,
                *options,
                *[""] * pads * (width - len(options)),
                spelt(answer, options.index(key), key),
            ]
        )
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return questions, text.getvalue().encode(
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )


def test_a_sheet_in_any_convention_comes_back_or_is_refused(tmp_path):
    outcomes = []

    @settings(max_examples=1500)
    @given(sheets())
    def check(sheet):
        questions, content = sheet
        (tmp_path / "q.csv").write_bytes(content)
        try:
            rows = read_questions(tmp_path / "q.csv")
        except UserError:
            outcomes.append("refused")
        else:
            assert list(map(essence, rows)) == questions
            outcomes.append("read")

    check()
    assert outcomes.count("read") > len(outcomes) / 3


def test_numbers_as_options_are_no_answers_in_a_sheet_without_a_key(parse):
    rows = parse("q.csv", f"question,A,B,C,answer\nHow many legs?,4,6,2,\n{MAGNET},gold,iron,tin,\n")
    assert rows == [("How many legs?", ["4", "6", "2"], None), (MAGNET, METALS, None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", f"Question,Text,A,B,Answer\nQ1,{MAGNET},gold,iron,B", "'Q1' looks like an id"),
        ("q.csv", f"Q,Prompt,A,B,Answer\n1a,{MAGNET},gold,iron,B", "'1a' looks like an id"),
        ("q.json", {"question": 1, "stem": MAGNET, "options": METALS}, "'question' and 'stem' mean the same"),
        ("q.json", {"question": 1, "text": MAGNET, "options": METALS}, "'1' looks like an id"),
        ("q.csv", "text,q,A,B\nTom has a magnet.,What does it attract?,gold,iron", "mean the same"),
        (
            "q.csv",
            "Question,Correct Answer,Answer 2,Answer 3,Answer 4\nSides?,3,4,5,6",
            "begin with 'Answer 2'",
        ),
        (
            "q.csv",
            f"question,A,B,C (optional),answer\n{MAGNET},gold,iron,tin,B",
            "column 4.*may be an option",
        ),
        ("q.csv", f"question,A,B,,answer\n{MAGNET},gold,iron,tin,B", "column 4.*may be an option"),
        (
            "q.csv",
            f"question,Option A,Opton B,Option C\n{MAGNET},gold,iron,tin",
            "column 3.*may be an option",
        ),
        ("q.csv", f"Is ice cold?,yes,A\n{MAGNET},gold,iron,tin,B", "line 1: the row has too few cells"),
    ],
    ids=range(10),
)
def test_a_file_that_would_lose_its_question_or_an_option_is_refused(parse, name, content, message):
    with pytest.raises(UserError, match=message):
        parse(name, content)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (f"question,A,B,Solution\n{MAGNET},gold,iron,B", "If one of Solution is"),
        (
            "question,A,B,C,answer\nIn winter, ice floats?,True,False,A",
            "line 2: the first option ends in '?'",
        ),
    ],
)
def test_a_doubtful_reading_gets_a_warning(parse, caplog, content, warning):
    parse("q.csv", content)
    assert warning in caplog.text


def test_a_repeated_header_is_no_question_and_numpys_list_is_one_of_options(parse):
    text = f"""question,choices,answer\n{MAGNET},['gold' "iron" 'tin'],iron\n"""
    assert parse("q.csv", text * 2) == [(MAGNET, METALS, "iron")] * 2


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (5, '0.0" kg"', "5.0 kg"),
        (5, 'General" g"', "5 g"),
        (5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$5.00"),
        (1 / 3, "# ?/?", "1/3"),
        (2.5, "# ?/?", "2 1/2"),
        (2.5, "0", "3"),
        (0.125, "0%", "13%"),
        (CellRichText("3 x 10", TextBlock(InlineFont(vertAlign="superscript"), "8")), "General", "3 x 10^8"),
    ],
)
def test_a_cell_keeps_its_unit_its_fraction_and_its_exponent(tmp_path, value, number_format, shown):
    book = openpyxl.Workbook()
    for row in (["Question", "A", "B"], ["How much?", "none", value]):
        book.active.append(row)
    book.active["C2"].number_format = number_format
    book.save(tmp_path / "q.xlsx")
    assert read_questions(tmp_path / "q.xlsx")[0]["options"] == ["none", shown]


def test_a_merged_subject_is_the_group_of_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Subject", "Question", "A", "B"],
        ["physics", "Hot?", "yes", "no"],
        [None, "Cold?", "yes", "no"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["XFD1000000"].number_format = "0%"
    book.save(tmp_path / "q.xlsx")
    assert [row["group"] for row in read_questions(tmp_path / "q.xlsx")] == ["physics", "physics"]


def test_a_cell_of_two_lines_is_not_taken_for_two_rows(parse):
    text = 'id,subject,question,A,B,answer\n1,physics,"Which, then\nis it?",gold,iron,B\n'
    assert parse("q.csv", text) == [("Which, then\nis it?", ["gold", "iron"], "iron")]


def test_a_no_break_space_in_a_cell_is_a_space(parse):
    text = "question,A,B,answer\nWhich\xa0one?,gold,cast\xa0iron,cast iron\n"
    assert parse("q.csv", text) == [("Which one?", ["gold", "cast iron"], "cast iron")]
