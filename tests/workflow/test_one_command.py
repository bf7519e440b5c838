"""From questions and a folder to cited answers, with a stand-in server as the reader."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import yaml
from stand_in import chat_reply, picks_a_mentioned_option, serving
from typer.testing import CliRunner

import anchorqa
from anchorqa.cli import app
from anchorqa.runtime.files import write_text

pytestmark = pytest.mark.workflow

METALS = ["gold", "iron"]
QUIZ = pd.DataFrame({"question": ["=What does a magnet attract?"], "A": "gold", "B": "iron", "answer": "B"})


def reply(body):
    has_options = re.search(r"^A\. ", body["messages"][-1]["content"], re.MULTILINE)
    return picks_a_mentioned_option(body) if has_options else chat_reply("A")


def command(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture
def answered(tmp_path, monkeypatch, java_home, verifier_config):
    """The table that one call from Python gives, and the address of its server."""
    monkeypatch.chdir(tmp_path)
    Path("my notes").mkdir()
    Path("my notes/metals.txt").write_text("A magnet attracts iron.\n\nA door is made of wood.")
    Path("my notes/copy.txt").write_text("Quiz\n\nWhat does a magnet attract?")
    Path("my notes/passwords.csv").write_text("A magnet attracts iron with swordfish.")
    config = {"java_home": str(java_home), "readers": {"default_reading": {"evidence": "retrieved"}}}
    Path("anchorqa.yaml").write_text(yaml.safe_dump(config | {"verifier": verifier_config}))
    with serving(reply) as server:
        yield anchorqa.answer(QUIZ, "my notes", server=server.url, model="m"), server.url


def test_a_data_frame_gets_cited_answers(answered):
    answers, _ = answered
    assert answers[["question", "answer", "evidence", "document"]].to_numpy().tolist() == [
        ["=What does a magnet attract?", "iron", "A magnet attracts iron.", "metals.txt"]
    ]
    assert answers["confidence"][0] > 0.5
    assert answers["covered"].tolist() == answers["right"].tolist() == [True]
    shown = command("show", "questions")
    assert "Some documents hold the questions themselves (copy.txt: 1)" in shown
    report = Path("results/report/questions.html").read_text()
    assert "swordfish" not in report and "passwords.csv" in report
    assert "<b>my notes</b>" in report and "my_notes-" not in report.partition("<main>")[0]

    # An edited table is not returned, and the lock of a killed run is no obstacle.
    Path("results/answers/questions.csv").write_text("answer\ngold\n")
    write_text(Path(".snakemake/locks/0.output.lock"), "results/answers/questions.csv\n")
    again = anchorqa.answer(QUIZ.set_axis([9]), "my notes", server=answered[1], model="m")
    pd.testing.assert_frame_equal(again, answers.set_axis([9]))


def test_two_threads_each_get_their_own_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quizzes = [
        pd.DataFrame({"question": [f"Is {metal} a metal?"], "A": metal, "B": "wood"}) for metal in METALS
    ]
    with serving(reply) as server, ThreadPoolExecutor() as pool:
        tables = list(pool.map(lambda quiz: anchorqa.answer(quiz, server=server.url, model="m"), quizzes))
    assert [table["answer"][0] for table in tables] == METALS
    assert len(list(Path("results/answers").glob("*.csv"))) == 2


@pytest.mark.parametrize("options", [["-n"], []])
def test_a_run_ends_quietly_when_its_output_is_no_longer_read(tmp_path, options):
    (tmp_path / "anchorqa.yaml").write_text("{}")
    program = [
        Path(sys.executable).with_name("anchorqa"),
        "run",
        "results/questions/sample/dev.parquet",
        *options,
    ]
    reading, writing = os.pipe()
    os.close(reading)
    errors = subprocess.PIPE if options else writing
    done = subprocess.run(program, cwd=tmp_path, stdout=writing, stderr=errors, timeout=120)
    assert done.returncode == 128 + signal.SIGPIPE and b"Traceback" not in (done.stderr or b"")
    assert not list(tmp_path.glob(".snakemake/locks/*"))


@pytest.mark.slow
def test_a_second_run_reuses_the_index_and_its_baseline_reaches_its_report(answered):
    QUIZ.to_csv("quiz.csv", index=False)
    shown = command("answer", "quiz.csv", "--from", "my notes/", "--server", answered[1], "--model", "m")
    assert "Indexing" not in shown
    assert all(part in shown for part in ("A magnet attracts iron.", "quiz.csv", "report/quiz.html"))
    assert not Path("results/ensemble/quiz_closed.json").exists()

    command("run", "results/ensemble/quiz_closed.json")
    assert '"closedBook":"quiz_closed"' in Path("results/report/quiz.html").read_text()
    changes = command("compare", "quiz_closed", "quiz", "--format", "csv")
    assert changes.splitlines()[1].endswith(",gold / iron,iron,iron,A magnet attracts iron.,metals.txt,")
