"""Exams in documents, the exports of Moodle and Kahoot, several keys and short answers. All model-written."""

import subprocess
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from note_files import pandoc, write_pdf

from anchorqa.questions.read import read_questions
from anchorqa.questions.schema import ANY_NUMBER
from anchorqa.runtime.errors import UserError

EXPECTED = [
    ("Which metal rusts?", ["Gold", "Iron", "Tin"], "B"),
    ("Which are gases? (Choose two.)", ["Neon", "Zinc", "Argon"], "A;C"),
]
PLAIN = """Chemistry test
Answer all questions.

1. Which metal rusts?
A. Gold
B. Iron
C. Tin
Answer: B
Explanation: Iron oxidises.
1. It takes up oxygen.
2. It turns red.

2. Which are gases? (Choose two.)
A. Neon
B. Zinc
C. Argon
Answer: A, C
"""
BLANK = "1) Which metal rusts?\na) Gold\nb) Iron\nc) Tin\n\n2) Which are gases? (Choose two.)\n"
BLANK += "a) Neon\nb) Zinc\nc) Argon\n\n"
RISES = "Lime is stirred into the liquid until its pH has risen from 1 to"
FORMS = {
    "plain.txt": PLAIN,
    "plain.md": PLAIN,
    "windows.TXT": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "instructions.txt": "Instructions\n1. Use a pen.\n2. Do not talk.\n\n" + PLAIN,
    "aiken.txt": "Which metal rusts?\nA) Gold\nB) Iron\nC) Tin\nANSWER: B\n\n"
    "Which are gases? (Choose two.)\nA) Neon\nB) Zinc\nC) Argon\nANSWER: AC\n",
    "hidden.md": "---\nlayout: exam\n---\n# Test\n\n1. Which *metal* rusts?\n    - A. Gold\n"
    "    - B. Iron\n    - C. Tin\n\n"
    "    <details><summary>Answer</summary>\n      Correct answer: B\n    </details>\n\n"
    "1. Which are gases?\n   (Choose two.)\n    - A. Neon\n    - B. Zinc\n    - C. Argon\n\n"
    "    **Answer:** A and C\n",
    "boxes.md": "#### Q1. Which metal rusts?\n\n- [ ] Gold\n- [x] Iron\n- [ ] Tin\n\n"
    "#### Q2. Which are gases? (Choose two.)\n\n- [X] Neon\n- [ ] Zinc\n- [x] Argon\n",
    "ticks.txt": BLANK.replace("Iron", "Iron ✓")
    .replace("a) Neon", "*a) Neon")
    .replace("Argon", "Argon (correct)"),
    "one_line.txt": "Question 1: Which metal rusts? (a) Gold (b) Iron (c) Tin Answer: b\n"
    "Question 2\nWhich are gases? (Choose two.)\nA. Neon   B. Zinc   C. Argon\n"
    "The correct answers are A & C.\n",
    "list.md": BLANK + "## Answer key\n\n1. B. Iron oxidises.\n2. a, c\n",
    "row.txt": BLANK + "Answers\n1-B 2-A,C\n",
    "named.txt": PLAIN.replace("Answer: B", "Ans. (b)").replace("A, C", "A. Neon, C. Argon"),
    "because.txt": PLAIN.replace("Answer: B", "👉 Correct: B because it oxidises").replace(
        "Answer: A, C", "Correct answers:\n- A. Neon\n- C. Argon"
    ),
    "columns.txt": PLAIN.replace("A. Gold\nB. Iron\nC. Tin", "A. Gold    C. Tin\nB. Iron")
    + "\n-----\nGood luck!",
    "pasted.txt": PLAIN.replace("A. Neon\nB. Zinc\nC. Argon", "A.Neon  B.Zinc  C.Argon").replace(
        "Answer: A, C", "Answer: A) Neon C) Argon"
    ),
    "dump.txt": "QUESTION NO: 1\nWhich metal rusts?\nA. Gold\nB. Iron Most Voted\nC. Tin\n"
    "Suggested Answer: B\nThe answer is iron.\nSection: Metals\n\n"
    "NEW QUESTION 2\nWhich are gases? (Choose two.)\nA. Neon\nB. Zinc\nC. Argon\n"
    "ANS: AC PTS: 1\n",
    "blanks.txt": BLANK.replace("1)", "____ 1)").replace("Iron", "Iron (answer)") + "The answer is a, c.\n",
    "sources.md": "1. Which metal rusts?\n\n- [ ] Gold\n- [x] Iron\n- [ ] Tin\n\n[Source](rust.html)\n\n"
    "2. Which are gases? (Choose two.)\n\n- [x] Neon\n- [ ] Zinc\n- [x] Argon\n\n```\nNe, Ar\n```\n",
    "headings.md": "# Test\n\nA trial.\n\n### Which metal rusts?\n\n- [ ] Gold\n- [x] Iron\n- [ ] Tin\n\n"
    "[Back to top](#test)\n\n### Which are gases? (Choose two.)\n\n- [x] Neon\n- [ ] Zinc\n- [x] Argon\n",
    "pages.txt": PLAIN.replace("Gold", "Gold\nPage 1 of 2").replace("Answer: B", "Answer is option B"),
    "in_title.txt": BLANK.replace("Tin", "Tin\nAnswer: ____") + "Answers: 1. b, 2. a and c\n",
    "untitled.txt": BLANK + "1. B\n2. AC\n",
    "table.md": BLANK + "# Solutions\n\n| No. | Key |\n|---|---|\n| 1 | B |\n| 2 | A, C |\n",
    "moodle.txt": "// exported\n$CATEGORY: top/Chemistry\n\n"
    "::Rust::[html]<p>Which metal rusts?</p>{~Gold#No =Iron#Yes ~Tin}\n\n"
    "Which are gases? (Choose two.) {\n~%50%Neon\n~%-100%Zinc\n~%50%Argon\n####Both are noble.\n}\n",
    "sheet.csv": "question,A,B,C,answer\nWhich metal rusts?,Gold,Iron,Tin,B\n"
    'Which are gases? (Choose two.),Neon,Zinc,Argon,"C, A"\n',
    "texts.csv": "question,A,B,C,answer\nWhich metal rusts?,Gold,Iron,Tin,Iron\n"
    "Which are gases? (Choose two.),Neon,Zinc,Argon,Neon; Argon\n",
}


@pytest.fixture(autouse=True)
def beside_pandoc(tmp_path, monkeypatch):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources/pandoc").symlink_to(pandoc())
    monkeypatch.chdir(tmp_path)


def rows(name, text=None, counts=None):
    if text is not None:
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_questions(Path(name), counts=counts)


def read(name, text=None, counts=None):
    return [(row["question"], row["options"], row["answer"]) for row in rows(name, text, counts)]


@pytest.mark.parametrize("name", FORMS)
def test_each_way_of_writing_an_exam_gives_the_same_questions(name):
    assert read(name, FORMS[name]) == EXPECTED


@pytest.mark.parametrize("suffix", [".docx", ".html", ".odt"])
def test_the_numbers_and_letters_that_a_program_adds_are_read(suffix):
    text = "1. Which metal rusts?\n\n    a. Gold\n    b. Iron\n    c. Tin\n\nAnswer: B\n\n"
    text += "2. Which are gases? (Choose two.)\n\n    a. Neon\n    b. Zinc\n    c. Argon\n\nAnswer: A, C\n"
    subprocess.run([pandoc() / "pandoc", "-o", f"exam{suffix}"], input=text, text=True, check=True)
    assert read(f"exam{suffix}") == EXPECTED


def test_a_pdf_keeps_a_key_that_stands_where_a_running_header_would():
    def page(*lines):
        return [(x, 0.95 - 0.03 * row, text, 10) for row, line in enumerate(lines) for x, text in line]

    def question(number, text, *options):
        lettered = (
            [(0.15, f"{letter}."), (0.25, option)] for letter, option in zip("ABC", options, strict=True)
        )
        return [[(0.1, f"{number}."), (0.2, text)], *lettered]

    first, second = (
        question(number, text, *options) for number, (text, options, _) in enumerate(EXPECTED, 1)
    )
    last = question(3, "Which is soft?", "Tin", "Iron", "Steel")
    key = [[(0.1, "Answer: B")]]
    write_pdf(Path("exam.pdf"), page(*first), page(*key, *second, [(0.1, "Answer: A, C")], *last), page(*key))
    assert read("exam.pdf") == [*EXPECTED, ("Which is soft?", ["Tin", "Iron", "Steel"], "B")]


def test_a_question_keeps_its_statements_and_its_code_and_may_need_no_options():
    text = "# Part one\n\n1. Which hold?\n   1. Ice floats.\n   2. Lead floats.\n\nA. 1 only\n"
    text += "B. Both\n\nAnswer: A\n\n"
    text += "# Part two\n\n2. What is printed?\n\n   ```\n   if x:\n       print(3)\n   ```\n\n"
    text += "Answer: 3\n\n3. Ice floats.\n\nAnswer: true\n"
    assert read("exam.md", text) == [
        ("Which hold?\n1. Ice floats.\n2. Lead floats.", ["1 only", "Both"], "A"),
        ("What is printed?\nif x:\n    print(3)", [""], "3"),
        ("Ice floats.", ["True", "False"], "A"),
    ]
    assert [row["group"] for row in rows("exam.md")] == ["Part one", "Part two", "Part two"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.md", BLANK.replace("2)", "3)"), "a.md: question 1 is followed by number 3"),
        (
            "a.txt",
            PLAIN.replace("2. It", "It").replace("2. Which", "3. Which"),
            "line 13: question 1 is followed by number 3",
        ),
        (
            "a.txt",
            PLAIN.replace("1. It", "It").replace("2. ", ""),
            "line 14, question 1: 'A. Neon' cannot be read",
        ),
        ("a.txt", BLANK.replace("2) Which", "Which"), "line 6, question 1: 'Which are gases"),
        (
            "a.txt",
            BLANK.replace("b) Iron\n", ""),
            "line 1, question 1: option B is missing",
        ),
        ("a.txt", PLAIN.replace("Answer: B", "Answer: D"), "line 4, question 1: the answer 'D' is no label"),
        ("a.txt", PLAIN.replace("A, C", "A, B, C"), "asks for 2 options, and its key names 3"),
        (
            "a.txt",
            BLANK + "Key\n1. B\n",
            "question 2: there is a list of keys, and this question is not in it",
        ),
        ("a.txt", BLANK.replace("Tin", "Tin\nIt is B."), "line 5, question 1: 'It is B.' cannot be read"),
        ("a.md", "# A\n\n1. Who?\n2. Why?\n\n# B\n\n1. When?\n", "question 2 is followed by number 1"),
        ("a.txt", PLAIN.replace("A, C", "A"), "asks for 2 options, and its key is A alone"),
        (
            "a.txt",
            "1. A car goes 100 m in 5 s.\n(a) What is its speed?\n(b) Explain why it slows.\n",
            "line 1, question 1: its lettered lines seem to be questions",
        ),
        (
            "a.md",
            "1. Answer the following:\n\na) Define mass.\nb) Name its unit.\n\nAnswer: (a) matter (b) kg\n",
            "question 1: its lettered lines seem to be questions",
        ),
        (
            "a.txt",
            "1. Who?\nAnswer:\n\n2. Why?\nAnswer:\n\nHand in your paper now.\n",
            "line 4, question 2: 'Hand in your paper now' may or may not be its key",
        ),
        (
            "a.txt",
            f"1. {RISES}\n2. What is it then?\nA. acid\nB. base\n",
            "line 2, .*may go on with the line",
        ),
        ("a.txt", "1. What is mass?\n(a) Define it. [2]\n(b) Draw a scale. [1]\n", "questions of their own"),
        ("a.txt", "1. Define these terms:\na) mass\nb) weight\n", "questions of their own"),
        ("a.txt", "1. Who?\nAnswer: ____\n2. Why?\nAnswer:\nTotal: 2 marks\n", "may or may not be its key"),
        ("a.txt", "1. What is the symbol of fluorine?\nAnswer: F\n", "options are missing"),
        ("a.txt", "T1A01 (B) Which rusts?\nA. Gold\nB. Iron\n", "line 1: .* may begin with its key"),
        ("a.txt", "__B__ 1. Which rusts?\na. Gold\nb. Iron\n", "line 1: .* may begin with its key"),
        ("a.txt", PLAIN.replace("Gold", "Gold\nIncorrect. It is inert."), "line 6, .*'Incorrect. It is"),
        ("a.txt", BLANK.replace("Iron", "Iron\nHint: it is grey"), "line 5, .*If it is an option"),
        ("a.txt", PLAIN.replace("Answer: B", "Answer: B or C"), "'B or C' is no label"),
        ("a.txt", f"1. {RISES}\n2. Name a gas\n2. Name a metal\nAnswer: tin\n", "2 is followed by number 2"),
        ("a.txt", "1. Who?\nAnswer: Ada\n2 When?\n", "line 3, .*give that a number"),
        ("a.txt", "1. Who?\nAnswer: Ada\n2. Which?\n(1) tin (2) iron\nAns. (2)\n", "may be the options"),
        ("a.md", "1. Capital of France?\n   Paris\n", "question 1: 'Paris' may be its key"),
        ("a.txt", "1. Which rusts? (B)\nA. Gold\nB. Iron\n", "line 2, .*move it above the key"),
        ("a.txt", "1. Which?\n(1) tin (2) iron\nAns. (2)\n", "may be the options"),
        ("a.txt", BLANK.replace("Iron", "Iron*"), "a star may mark its key"),
        ("a.md", "| No | Question | Answer |\n|-|-|-|\n| 1 | Who? | Ada |\n", "a row of a table"),
        ("a.csv", "question,A,B,answer\nWho?,,,Ada\nWhich?,,,B\n", "line 3: .*options are missing"),
        (
            "a.json",
            '{"question": "Which?", "answers": ["tin", "iron"], "correctAnswerIndex": 1}',
            "may be the options",
        ),
        ("a.md", "1. Which rusts?\n   - Gold\n   - Iron\n", "its list may be the options"),
        ("a.md", "# Iron\n\n1. It rusts.\n2. It is grey.\n", "seems to be notes.*Moodle XML, GIFT"),
        ("a.txt", "question,A,B\nWhich?,tin,iron\n", "seems to be a table"),
        ("a.txt", b"%PDF-1.4", "seems to be a PDF"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "old format of Office"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary data, and its suffix says image/png"),
        ("a.csv", "question,A,B,answer\nWho?,,,Ada\nThe end\n", "line 3: .*options are missing"),
        ("a.xml", "<assessmentItem/>", "no export of Moodle"),
        ("a.xml", "<quiz><question></quiz>", "is not valid XML"),
        ("a.gift", "\n\nWhich? {=a ~b\n", "line 3: a question has one"),
        ("a.csv", "question,first,second,answer\nWhich?,tin,iron,B\n", "options are missing"),
        ("a.csv", "question,first,second,answer\nWhich?,tin,iron,iron\n", "options are missing"),
        ("a.json", '{"question": "Which?", "answers": ["tin", "iron"], "correct": 1}', "may be the options"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(name, text, message):
    with pytest.raises(UserError, match=message):
        read(name, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Capital of France? Answer: Paris", ("Capital of France?", [""], "Paris")),
        ("Q1: Capital of France?\nA1: Paris", ("Capital of France?", [""], "Paris")),
        ("1. Gold rusts.\nAnswer: False. It is noble.", ("Gold rusts.", ["True", "False"], "B")),
        ("Q: 2 + 2?\nA: 4", ("2 + 2?", [""], "4")),
        ("Q: Capital of France?\nA: Paris", ("Capital of France?", [""], "Paris")),
        ("1. Capital of France?\nThe answer is Paris.", ("Capital of France?", [""], "Paris")),
        ("1. Capital of France?\nAnswer: Paris (1 mark)", ("Capital of France?", [""], "Paris")),
        ("1. Name a dinosaur.\nAnswer: T. rex", ("Name a dinosaur.", [""], "T. rex")),
        ("1. How far?\nAnswer: ______ km", ("How far?", [""], None)),
        ("1. How far?\nAnswer:\n[2 marks]", ("How far?", [""], None)),
        ("1. Iron rusts. True", ("Iron rusts.", ["True", "False"], "A")),
        ("1. Gold rusts. (F)", ("Gold rusts.", ["True", "False"], "B")),
        ("1. Iron rusts.\nANS: T PTS: 1", ("Iron rusts.", ["True", "False"], "A")),
        ("1. Which?\n[ ] a: int\n[x] ||\n[ ] []", ("Which?", ["a: int", "||", "[]"], "B")),
        ("1. Which?\nA. tin C. neon\nB. iron D. zinc", ("Which?", ["tin", "iron", "neon", "zinc"], None)),
        ("1. Which?\nA.3  B.4  C.5", ("Which?", ["3", "4", "5"], None)),
        ("1. End it.\nA. Give up\nB. Give in\nAnswer: A", ("End it.", ["Give up", "Give in"], "A")),
        (f"1. {RISES}\n100. Why?\nAnswer: lime", (f"{RISES}\n100. Why?", [""], "lime")),
        (
            "1. Which?\nA. if x:\n     y\nB. if x:\n   y\nC. z",
            ("Which?", ["if x:\n  y", "if x:\ny", "z"], None),
        ),
        ("1. Iron rusts. (True)", ("Iron rusts.", ["True", "False"], "A")),
        (
            "1. Which?\nA. S. aureus\nB. C. difficile\nC. E. coli\nAnswer: C. difficile",
            ("Which?", ["S. aureus", "C. difficile", "E. coli"], "B"),
        ),
        ("1. What is {F}?\nkey = 1\nA. x\nB. y\nAnswer: A", ("What is {F}?\nkey = 1", ["x", "y"], "A")),
    ],
)
def test_a_key_is_told_from_the_text_around_it(text, expected):
    assert read("exam.txt", text) == [expected]


@pytest.mark.parametrize("number", [2, 12])
def test_a_line_that_is_wrapped_before_a_number_starts_no_question(number):
    text = f"1. {RISES}\n{number}. What is it then?\nA. acid\nB. base\n2. Who?\nAnswer: Ada\n"
    assert read("exam.txt", text) == [
        (f"{RISES}\n{number}. What is it then?", ["acid", "base"], None),
        ("Who?", [""], "Ada"),
    ]


def test_long_questions_need_no_full_stop():
    asked = "Name the organ that pumps the blood through all the human body"
    assert read("exam.txt", f"1. {asked}\n2. {asked} again\n3. {asked} twice\n") == [
        (asked + end, [""], None) for end in ("", " again", " twice")
    ]


@pytest.mark.parametrize(
    "question", ["Which can be tested?", "Choose the best start.", "A scientist should first"]
)
def test_options_may_be_questions_or_commands(question):
    options = ["Does ice float?", "Define the problem."]
    assert read("exam.txt", f"1. {question}\nA. {options[0]}\nB. {options[1]}\n") == [
        (question, options, None)
    ]


def test_keys_may_all_stand_below_the_word_answer():
    assert [row[2] for row in read("a.md", "1. Who?\n\nAnswer:\n\nAda\n\n2. When?\n\nAnswer:\nMay\n")] == [
        "Ada",
        "May",
    ]


def test_code_in_plain_text_keeps_its_indentation():
    text = "1. What is printed?\n   for x in (1, 2):\n       y = x\n   print(y)\n   A. 1\n   B. 2\n"
    assert read("a.txt", text) == [
        ("What is printed?\nfor x in (1, 2):\n    y = x\nprint(y)", ["1", "2"], None)
    ]


def test_a_sheet_of_keys_beside_the_questions_adds_no_question():
    book = openpyxl.Workbook()
    for sheet, table in [
        (book.active, ["question A B", "Which? tin iron"]),
        (book.create_sheet(), ["question answer", "1 B"]),
    ]:
        for cells in table:
            sheet.append(cells.split())
    book.save("quiz.xlsx")
    assert read("quiz.xlsx") == [("Which?", ["tin", "iron"], None)]


def test_moodles_two_formats_agree_and_other_types_are_named():
    def question(kind, text, *answers, single="true"):
        listed = "".join(
            f'<answer fraction="{share}"><text>{it}</text><feedback><text>So!</text></feedback></answer>'
            for it, share in answers
        )
        asked = f'<questiontext format="html"><text><![CDATA[<p>{text}</p>]]></text></questiontext>'
        return f'<question type="{kind}">{asked}<single>{single}</single>{listed}</question>'

    xml = '<?xml version="1.0"?><quiz><question type="category">'
    xml += "<category><text>$course$/top/Maths</text></category></question>"
    xml += question("multichoice", "1 &lt; 2 = _____ here.", ("{yes}", 100), ("half", 50), ("no", 0))
    xml += question("essay", "Discuss.") + question("truefalse", "Ice sinks.", ("true", 0), ("false", 100))
    xml += question("shortanswer", "Who?", ("Ada Byron", 100), ("*Lovelace", 100), ("Byron", 50)) + "</quiz>"
    gift = "$CATEGORY: Maths\n\n1 < 2 \\= {=\\{yes\\} ~%50%half ~no} here.\n\nDiscuss. {}\n\n"
    gift += "Ice sinks.{F#So!}\n\nWho?{=Ada Byron =*Lovelace =%50%Byron}"
    counts = Counter()
    assert rows("quiz.xml", xml, counts) == rows("quiz.gift", gift, counts)
    assert read("quiz.xml") == [
        ("1 < 2 = _____ here.", ["{yes}", "half", "no"], "A"),
        ("Ice sinks.", ["True", "False"], "B"),
        ("Who?", [""], "Ada Byron"),
    ]
    assert (rows("quiz.xml")[2]["answers"], rows("quiz.xml")[2]["group"]) == (
        ["Ada Byron", "Lovelace"],
        "Maths",
    )
    assert counts == {"left out: questions of the type 'essay'": 2}


def test_a_list_in_a_question_of_moodle_keeps_its_numerals():
    gift = '[html]Which rusts?<ol type\\="I"><li>Iron</li><li>Gold</li></ol>{=I only ~II only}'
    assert read("quiz.gift", gift) == [("Which rusts?\n(i) Iron\n(ii) Gold", ["I only", "II only"], "A")]


def test_kahoots_template_is_read_with_its_empty_numbered_rows():
    book = openpyxl.Workbook()
    answers = [f"Answer {number} - max 75 characters" for number in range(1, 5)]
    header = [
        "Question - max 120 characters",
        *answers,
        "Time limit (sec) – 5, 10, 20, 30, 60, 90, 120, or 240 secs",
    ]
    for cells in ([], [None, "Quiz template"], [None, *header, "Correct answer(s) - choose at least one"]):
        book.active.append(cells)
    for number, ((text, options, _), key) in enumerate(zip(EXPECTED, [2, "1,3"], strict=True), 1):
        book.active.append([number, text, *options, None, 20, key])
    book.active.append([3])
    book.save("kahoot.xlsx")
    assert read("kahoot.xlsx") == [(*row[:2], key) for row, key in zip(EXPECTED, ["2", "1;3"], strict=True)]


@pytest.mark.parametrize(
    ("question", "key", "choose"),
    [
        ("Which? Select TWO.", "", 2),
        ("Which? (select all that apply)", "A", ANY_NUMBER),
        ("Which TWO are gases?", "", 2),
        ("Ctrl+A means: select all", "", None),
        ("Which?", "BC", ANY_NUMBER),
        ("Which two are gases?", "BC", 2),
        ("Which two are gases?", "", None),
        ("In how many ways can you choose two?", "", None),
        ("Which? (Choose two)", "A", None),
    ],
)
def test_the_number_to_choose_comes_from_the_question_and_never_from_the_key(question, key, choose):
    assert rows("a.csv", f"question,A,B,C,answer\n{question},x,y,z,{key}\n")[0].get("choose") == choose


def test_an_option_that_looks_like_two_letters_is_one_key():
    assert read("a.csv", "question,A,B,C,answer\nWhich current?,DC,AC,none,AC\n")[0][2] == "B"


def test_one_file_may_mix_options_short_answers_and_true_or_false():
    text = "question,A,B,answer\nWhich?,tin,iron,B\nWho?,,,Ada\nIce floats.,,,TRUE\nWhy?,,,\n"
    assert [row[1:] for row in read("a.csv", text)] == [
        (["tin", "iron"], "B"),
        ([""], "Ada"),
        (["True", "False"], "A"),
        ([""], None),
    ]
    assert read("b.csv", "question\nWho, or what?\n") == [("Who, or what?", [""], None)]
    assert rows("c.jsonl", '{"question": "Which vitamin?", "answers": ["C", "vitamin C"]}')[0]["answers"] == [
        "C",
        "vitamin C",
    ]


def test_the_real_cloud_exams_are_read_whole(shared_data):
    exams = read_questions(shared_data / "cloud-exam/exams")
    assert Counter((row["answer"].count(";") + 1, row.get("choose")) for row in exams) == {
        (1, None): 220,
        (2, 2): 80,
    }
    assert not any("orrect answer" in text for row in exams for text in (row["question"], *row["options"]))
