"""`anchorqa answer` up to the config that it writes, and `ask` with one question after another."""

import io
import json
import runpy
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from stand_in import chat_reply, serving
from typer.testing import CliRunner

from anchorqa import UserError
from anchorqa.answering.answerer import Answer, Answerer, as_row
from anchorqa.cli import app
from anchorqa.commands.answer import Options, write_config
from anchorqa.commands.frames import answers_frame
from anchorqa.commands.live import View
from anchorqa.commands.watching import watch
from anchorqa.config.load import load_for_run
from anchorqa.installation import home
from anchorqa.plan.sources import Sources
from anchorqa.questions.read import read_questions
from anchorqa.runtime import code

QUIZ = "question,A,B,answer\nWhich metal does a magnet attract?,gold,iron,B\n"
RECORD = '{"question": "Why?", "choices": ["rust", "rain"]}'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("quiz.csv", QUIZ)
    put("notes/iron.txt", "A magnet attracts iron.")


def put(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def written(questions="quiz.csv", **options):
    name = write_config(questions, Options(**options))
    config = load_for_run(Path(), [])
    member = config.ensembles[name].members[0]
    return SimpleNamespace(
        name=name,
        config=config,
        dataset=config.datasets[name],
        member=member,
        reader=config.readers[member.reader],
        path=Sources(config, home()).path,
    )


def test_every_command_knows_the_run_and_runs_on_the_same_documents_share_a_corpus():
    first = written(documents=["notes/"])
    second = written(documents=[Path("notes").absolute()], name="other", quick=True)
    assert (first.member.reader, second.member.reader) == ("default_reading", "quick_reading")
    assert first.dataset.corpora == second.dataset.corpora != []
    assert {"quiz", "quiz_closed", "other"} <= second.config.ensembles.keys()
    closed = written()
    assert (closed.dataset.corpora, closed.member.evidence) == ([], "default_none")


@pytest.mark.parametrize("name", ["a: {b} #c", "bundled:x", "null", "-x", "$(x) 'y'", "测验"])
def test_any_name_of_a_file_stays_that_name(name):
    put(f"{name}1.csv", QUIZ)
    put(f"{name}/note.txt", "Iron is a metal.")
    run = written(f"{name}1.csv", documents=[name])
    assert run.path(run.dataset.test).samefile(f"{name}1.csv")
    assert run.path(run.config.corpora[run.dataset.corpora[0]].files[0]).samefile(name)


def test_paths_start_here_whatever_data_dir_is():
    put("anchorqa.yaml", "data_dir: elsewhere")
    run = written()
    assert run.path(run.dataset.test).samefile("quiz.csv")


@pytest.mark.parametrize(
    ("files", "questions", "options", "message"),
    [
        ({}, "qiz.csv", {}, "qiz.csv does not exist"),
        ({}, "notes/quiz", {}, "notes/quiz does not exist"),
        ({"bad.xlsx": "no workbook"}, "bad.xlsx", {}, "bad.xlsx"),
        ({}, "quiz.csv", {"documents": ["nots"]}, "nots does not exist"),
        ({"empty/.keep": ""}, "quiz.csv", {"documents": ["empty"]}, "empty holds no documents"),
        ({"art/a.png": "PNG\0"}, "quiz.csv", {"documents": ["art"]}, "art holds no documents"),
        ({}, "quiz.csv", {"documents": ["."]}, "holds this run's own results"),
        ({"notes/q.txt": RECORD}, "notes/q.txt", {"documents": ["notes"]}, "would be read as a document"),
        ({}, "quiz.csv", {"documents": ["quiz.csv"]}, "would be read as a document"),
        ({"keys/a.env": "KEY=1"}, "quiz.csv", {"documents": ["keys"]}, "keys holds no documents"),
        ({}, "quiz.csv", {"model": "./notes"}, "holds no config.json"),
        ({}, "quiz.csv", {"limit": 0}, "--limit is 0"),
        ({}, "quiz.csv", {"subset": "a"}, "for a data set on the Hub"),
        ({}, "quiz.csv", {"server": "http://127.0.0.1/v1"}, "Add --model"),
        ({}, "quiz.csv", {"name": "../x"}, "a name holds"),
        ({}, "quiz.csv", {"name": "quiz_closed"}, "is taken"),
        ({"arc_easy.csv": QUIZ}, "arc_easy.csv", {}, "taken by datasets.arc_easy"),
        ({"anchorqa.yaml": "datasets: {quiz: {test: a.csv}}"}, "quiz.csv", {}, "in anchorqa.yaml"),
        ({"results/x": "", "results/ensemble/quiz.json": "{}"}, "quiz.csv", {}, "another config made"),
        ({}, [{"question": "Why?", "choices": ["only one"]}], {}, "^row 1"),
        ({}, ["Why?"], {}, "Give a DataFrame"),
        ({}, [], {}, "holds no questions"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(files, questions, options, message):
    for name, text in files.items():
        put(name, text)
    with pytest.raises(UserError, match=message):
        written(questions, **options)
    assert not Path("anchorqa.d").exists()


def test_an_edited_config_is_read_and_never_replaced():
    written()
    file = Path("anchorqa.d/quiz.yaml")
    file.write_text(edited := file.read_text().replace("default_reading", "quick_reading"))
    with pytest.raises(UserError, match="your own anchorqa"):
        written()
    assert file.read_text() == edited
    assert load_for_run(Path(), []).ensembles["quiz"].members[0].reader == "quick_reading"


def test_a_users_later_data_set_of_that_name_inherits_no_documents():
    corpora = written(documents=["notes"]).dataset.corpora
    put("more.yaml", "datasets: {quiz: {dev: dev.csv}}")
    put("own.yaml", "datasets: {quiz: {test: own.csv}}")
    assert load_for_run(Path(), ["more.yaml"]).datasets["quiz"].corpora == corpora
    assert load_for_run(Path(), ["own.yaml"]).datasets["quiz"].corpora == []


def test_a_chat_model_is_asked_by_letter_and_a_base_model_by_likelihood():
    put("model/config.json", "{}")
    base = written(model="model").reader
    assert (base.model, base.prompt.score, base.prompt.chat) == ("model", "likelihood", False)
    put("model/tokenizer_config.json", '{"chat_template": "{{ messages }}"}')
    chat = written(model="model").reader
    assert (chat.prompt.score, chat.prompt.chat, chat.precision) == ("letter", True, "auto")


def test_a_server_is_asked_first_and_no_key_is_stored(monkeypatch):
    monkeypatch.setenv("MY_KEY", "a-long-secret")
    with serving(lambda _: (401, {}, "Who is it?")) as server, pytest.raises(UserError, match="--key-env"):
        written(server=server.url, model="m")
    with pytest.raises(UserError, match="Start the server, or correct --server"):
        written(server=server.url, model="m")
    with pytest.raises(UserError, match="a key in the address") as refusal:
        written(server=server.url.replace("//", "//me:a-long-secret@"), model="m")
    with serving(lambda _: chat_reply("A")) as server:
        assert written(server=server.url, model="m", key_env="MY_KEY").reader.url == server.url
    assert server.requests[0]["key"] == "Bearer a-long-secret"
    assert "a-long-secret" not in Path("anchorqa.d/quiz.yaml").read_text() + str(refusal.value)


def test_a_data_frame_with_gaps_and_its_records_are_read_alike():
    columns = {"question": ["How many?", "Which é?"], "A": [1, 2], "B": ["NA", "=x"], "C": [3, None]}
    frame = pd.DataFrame(columns | {"answer": ["C", None]}, index=pd.Index(["p", "q"], name="id"))
    records = [
        {"id": "p", "question": "How many?", "choices": ["1", "NA", "3"], "answer": "C"},
        {"id": "q", "question": "Which é?", "choices": ["2", "=x"]},
    ]
    for questions in (frame, records):
        run = written(questions)
        rows = read_questions(run.path(run.dataset.test))
        assert [(row["id"], row["options"], row["answer"]) for row in rows] == [
            ("p", ["1", "NA", "3"], "C"),
            ("q", ["2", "=x"], None),
        ]


def test_the_python_interface_is_no_part_of_a_stages_code():
    assert list(code._files(("anchorqa",))) == ["anchorqa"]


def test_a_failed_run_raises_and_leaves_ctrl_c_as_it_was():
    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(UserError, match=r"^it broke\n"):
        watch([sys.executable, "-c", "raise SystemExit('Error: it broke')"], Path())
    assert signal.getsignal(signal.SIGINT) == before


def test_a_notebook_is_shown_progress_on_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setenv("TERM", "xterm-color")
    monkeypatch.setattr(sys, "stderr", shown := io.StringIO())
    job = {"id": 1, "rule": "predict", "output": "a", "log": "a.log"}
    with View(Path()) as view:
        view.take({"kind": "plan", "jobs": [job], "downloads": []})
        view.take({"kind": "started", "job": 1})
    assert [line for line in shown.getvalue().split("\n") if "Jobs: 0 of 1" in line and "Scoring" in line]


def test_ask_loads_once_and_goes_on_after_a_bad_question(monkeypatch):
    def answer(question, options, passage, document):
        return Answer(as_row(1, question, options)["options"][1], "B", options, None, [0, 1], [], [])

    loads = []
    answerer = SimpleNamespace(run=SimpleNamespace(results=Path(), name="e"), answer=answer)
    monkeypatch.setattr(Answerer, "load", lambda *place: loads.append(place) or answerer)
    typed = "Which metal?\nwood\niron\n\n\nWhy?\nno other option\n\nWhich gas?\nsand\nair"
    done = CliRunner().invoke(app, ["ask", "--json"], input=typed)
    assert [json.loads(line)["answer"] for line in done.stdout.splitlines()] == ["iron", "air"]
    assert (len(loads), done.stderr.count("Error: "), done.exit_code) == (1, 1, 1)


def test_a_quiz_that_is_linked_into_the_documents_is_refused():
    Path("notes/link.txt").symlink_to("../quiz.csv")
    with pytest.raises(UserError, match="keys and all"):
        written(documents=["notes"])


def test_a_damaged_document_is_left_to_the_corpus():
    put("notes/a.txt.gz", "not compressed")
    assert written(documents=["notes"]).dataset.corpora


def test_saved_questions_that_were_edited_are_neither_answered_nor_replaced():
    records = [{"question": "Why?", "choices": ["rust", "rain"]}]
    file = Path(written(records).dataset.test.location)
    assert written(records).name == "questions"
    file.write_text(edited := file.read_text().replace("rust", "dust"))
    with pytest.raises(UserError, match="was edited"):
        written(records)
    assert file.read_text() == edited


def test_a_sheet_may_lie_among_the_notes_since_it_is_no_document():
    put("notes/week1.csv", QUIZ)
    assert written("notes/week1.csv", documents=["notes"]).dataset.corpora


def test_a_second_file_of_the_same_name_replaces_nothing_unless_it_is_named():
    put("week2/quiz.csv", QUIZ)
    written()
    with pytest.raises(UserError, match=r"holds the results of .*quiz.csv.*--name"):
        written("week2/quiz.csv")
    assert written(Path("quiz.csv").absolute()).name == "quiz"
    assert written("week2/quiz.csv", name="quiz").dataset.test.location == "week2/quiz.csv"


def questions_of(given):
    run = written(given, name="any")
    return read_questions(run.path(run.dataset.test))


@pytest.mark.parametrize("dtype", ["float64", "float32", object])
def test_the_numbers_of_a_data_frame_keep_their_digits(dtype):
    frame = pd.DataFrame({"A": [19.99], "B": [1.2e-15], "C": [1.4e-15], "D": [2.0]}, dtype=dtype)
    assert questions_of(frame.assign(question="Which?"))[0]["options"] == [
        "19.99",
        "1.2e-15",
        "1.4e-15",
        "2.0",
    ]


def test_answers_have_the_callers_index_and_booleans():
    asked = pd.DataFrame({"question": ["Why?", None, "How?", "Who?"]}, index=[7, 1, 3, 5])
    common = {"covered": "true", "confidence": None, "doubtful_key": "false"}
    rows = [{"right": right, **common} for right in ("yes", "tied", None)]
    answers = answers_frame(rows, asked)
    assert answers["right"].to_dict() == {7: True, 3: False, 5: None}
    assert (answers["right"].dtype, answers["covered"].dtype) == ("boolean", bool)


def every_way_in(sheet):
    put("a.csv", sheet)
    frame = pd.read_csv("a.csv")
    frame.to_json("a.json", orient="records")
    return ["a.csv", frame, frame.to_dict("records"), "a.json"]


THIRTY = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AA", "AB", "AC", "AD"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("question,A,B,answer,key\nWhy?,rust,rain,A,B", "'answer' and 'key' mean the same"),
        ("question,A,B,C (new),answer\nWhy?,rust,rain,ice,A", "headed 'C .new.', may be an option"),
        ("question,A,B,C,answer\nWhy?,rust,rain,ice,A\nHow?,rust,rain,B", "its option 'B' looks like one"),
        (f"question,{','.join(THIRTY)}\nWhy?,{','.join(f'x{it}' for it in THIRTY)}", "more than 26 options"),
    ],
)
def test_every_way_in_refuses_what_a_sheet_is_refused_for(sheet, message):
    for given in every_way_in(sheet):
        with pytest.raises(UserError, match=message):
            questions_of(given)


def test_a_heading_or_a_key_that_comes_twice_is_refused():
    put("a.csv", "question,A,B,B\nWhy?,rust,rain,ice")
    put("a.json", '{"question": "Why?", "A": "rust", "B": "rain", "B": "ice"}')
    for given in ("a.csv", pd.read_csv("a.csv"), "a.json"):
        with pytest.raises(UserError, match="'B' and 'B' mean the same"):
            questions_of(given)


@pytest.mark.parametrize("column", ["premise", "narrative", "hint", "flores_passage"])
def test_every_way_in_reads_what_a_sheet_gives(column):
    cells = '"Why\rnot\xa0now?","' + str(["rust", "rain"]) + '",It is wet.,It is old.'
    sheet = f"question,choices,context,{column}\n{cells}\n,,,\n"
    for given in every_way_in(sheet):
        (row,) = questions_of(given)
        assert (row["question"], row["options"]) == ("Why\nnot now?", ["rust", "rain"])
        assert row["passage"] == "It is wet.\n\nIt is old."


def test_a_column_of_long_text_that_is_not_read_is_named_before_the_run(capsys):
    for given in every_way_in(
        "question,A,B,case,level\nWhy?,rust,rain,An old bicycle stood in the yard all winter.,hard"
    ):
        written(given, name="any")
        warnings = capsys.readouterr().err
        assert "the column 'case' holds long text" in warnings and "level" not in warnings


def test_another_system_than_linux_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match="runs on Linux alone"):
        written()
    hook = runpy.run_path(str(Path(__file__).parents[2] / "hatch_build.py"))["LinuxOnly"]
    with pytest.raises(SystemExit, match="runs on Linux alone"):
        hook.initialize(None, "standard", {})
