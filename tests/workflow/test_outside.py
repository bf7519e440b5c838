"""A model behind a server, and other people's predictions, through the whole workflow."""

import json
import re
from pathlib import Path

import pytest
from stand_in import questions_asked, serving

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("outside")]

KEY = "sk-not-a-real-key"
QUIZ = "id,question,A,B,answer\nq1,What does a magnet attract?,wood,iron,B\nq2,What is ice?,water,stone,A\n"
CONFIG = """
corpora: {notes: {files: [notes.txt]}}
datasets:
  quiz: {test: quiz.csv, corpora: [notes]}
  solved: {dev: solved.csv}
readers:
  served:
    {kind: server, url: URL, model: "mine:7b", key_env: MY_KEY, prompt: {shots: {count: 1, dataset: solved}}}
  theirs: {kind: table, predictions: theirs.csv}
ensembles:
  served: {dataset: quiz, members: [{reader: served}]}
  theirs: {dataset: quiz, members: [{reader: theirs}]}
"""


@pytest.fixture(scope="module")
def server():
    with serving() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MY_KEY", KEY)
        yield server


@pytest.fixture(scope="module")
def folder(server, run_workflow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "quiz.csv").write_text(QUIZ)
    (folder / "solved.csv").write_text("question,A,B,answer\nWhat is hot?,snow,fire,B\n")
    (folder / "notes.txt").write_text("A magnet attracts iron.\nIce is frozen water.\n")
    (folder / "theirs.csv").write_text("id,prediction\nq1,B\nq2,B\n")
    (folder / "anchorqa.yaml").write_text(CONFIG.replace("URL", server.url))
    outcome = run_workflow(folder, "results/report/served.html", "results/ensemble/theirs.json", "-p")
    (folder / "terminal.txt").write_text(outcome.text)
    return folder


def test_a_server_answers_from_the_evidence_and_the_result_names_its_model(folder, anchorqa_command):
    result = json.loads((folder / "results/ensemble/served.json").read_text())
    assert result["accuracy"] == 1
    assert result["members"][0]["server"]["models"] == ["stand-in-7b"]
    shown = anchorqa_command(folder, "show", "served").stdout
    assert "prompts scored by the letters' probabilities: 2" in shown
    assert "stand-in-7b" in shown and "stand-in-7b" in (folder / "results/report/served.html").read_text()


def test_the_key_reaches_the_server_and_no_file(folder, server):
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    assert not [file for file in files if KEY.encode() in file.read_bytes()]


def test_ask_and_explain_work_with_a_server(folder, server, anchorqa_command):
    before = len(questions_asked(server))
    asked = ["ask", "What is frozen?", "-o", "fire", "-o", "water", "--ensemble", "served"]
    assert anchorqa_command(folder, *asked).stdout.startswith("B. water")
    prompts = [request["body"]["messages"][-1]["content"] for request in questions_asked(server)[before:]]
    assert [prompt.startswith("Text: ") for prompt in prompts] == [
        False,
        True,
    ]  # the verifier asks too
    explained = anchorqa_command(folder, "explain", "served", "q1").stdout
    assert re.search(
        r"user: Question: What is hot\?.*assistant: A\nuser: A magnet attracts iron", explained, re.S
    )
    assert re.search(r"-\d+\.\d .*A magnet attracts iron", explained.partition("What mattered")[2])


def test_ready_predictions_are_compared_explained_and_asked(folder, anchorqa_command):
    assert "B - A: +50.0 points" in anchorqa_command(folder, "compare", "theirs", "served").stdout
    assert re.search(r"theirs +1\.00 +B", anchorqa_command(folder, "explain", "theirs", "q2").stdout)
    options = ["-o", "water", "-o", "stone", "--ensemble", "theirs"]
    assert anchorqa_command(folder, "ask", "What is ice?", *options).stdout.startswith("B. stone")
    assert "ready predictions, which lack" in anchorqa_command(folder, "ask", "New?", *options, code=1).stderr
