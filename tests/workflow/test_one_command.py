"""From questions and a folder to cited answers, with a stand-in server as the reader."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from stand_in import chat_reply, picks_a_mentioned_option, serving
from typer.testing import CliRunner

import anchorqa
from anchorqa.cli import app

pytestmark = pytest.mark.workflow

QUIZ = pd.DataFrame({"question": ["=What does a magnet attract?"], "A": "gold", "B": "iron", "answer": "B"})


def reply(body):
    has_options = re.search(r"^A\. ", body["messages"][-1]["content"], re.MULTILINE)
    return picks_a_mentioned_option(body) if has_options else chat_reply("A")


def command(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture
def answered(tmp_path, monkeypatch, java_home, judge_model):
    """The table that one call from Python gives, and the address of its server."""
    monkeypatch.chdir(tmp_path)
    Path("my notes").mkdir()
    Path("my notes/metals.txt").write_text("A magnet attracts iron.\n\nA door is made of wood.")
    config = {"java_home": str(java_home), "readers": {"default_reading": {"evidence": "retrieved"}}}
    Path("anchorqa.yaml").write_text(yaml.safe_dump(config | {"judge": {"model": str(judge_model)}}))
    with serving(reply) as server:
        yield anchorqa.answer(QUIZ, "my notes", server=server.url, model="m"), server.url


def test_a_data_frame_gets_cited_answers(answered):
    answers, _ = answered
    assert answers[["question", "answer", "evidence", "document"]].to_numpy().tolist() == [
        ["=What does a magnet attract?", "iron", "A magnet attracts iron.", "metals.txt"]
    ]
    assert answers["confidence"][0] > 0.5
    assert answers["covered"].tolist() == [True]


@pytest.mark.slow
def test_a_second_run_reuses_the_index_and_its_twin_reaches_its_report(answered):
    QUIZ.to_csv("quiz.csv", index=False)
    shown = command("answer", "quiz.csv", "--from", "my notes/", "--server", answered[1], "--model", "m")
    assert "Indexing" not in shown
    assert all(part in shown for part in ("A magnet attracts iron.", "quiz.csv", "report/quiz.html"))
    assert not Path("results/ensemble/quiz_closed.json").exists()

    command("run", "results/ensemble/quiz_closed.json")
    assert '"twin":"quiz_closed"' in Path("results/report/quiz.html").read_text()
    changes = command("compare", "quiz_closed", "quiz", "--format", "csv")
    assert changes.splitlines()[1].endswith(",gold / iron,iron,iron,A magnet attracts iron.,metals.txt,")
