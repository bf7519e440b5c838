"""The page on adding a retriever, a source and a scorer, followed to the letter."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from anchorqa import Answerer

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("extending")]

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text()
RUN, ASK, EXPLAIN, REPORT = (
    shlex.split(line)[1:] for line in re.findall(r"^anchorqa .*", PAGE, re.MULTILINE)
)


@pytest.fixture(scope="module")
def followed(anchorqa_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extending")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).write_text(text)
    (folder / "terms.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    anchorqa_command(folder, *RUN)
    return folder


@pytest.fixture
def copy(followed, tmp_path):
    return shutil.copytree(followed, tmp_path / "copy")


def planned(anchorqa_command, folder):
    text = anchorqa_command(folder, *RUN, "--dry-run").stdout
    return set(re.findall(r"^(?:local)?rule (\w+):", text, re.MULTILINE))


def test_the_three_answer_the_sample_without_java(followed):
    result = json.loads((followed / "results/ensemble/mine.json").read_text())
    assert result["ci95"][0] > result["chance"]
    assert "terms.csv" in [source["location"] for source in result["sources"]]
    assert not (followed / "resources").exists()


def test_ask_and_explain_show_the_new_kind_of_evidence(anchorqa_command, followed):
    answer = anchorqa_command(followed, *ASK).stdout
    assert answer.startswith("B. iron")
    assert re.search(r"definition +magnet +A magnet attracts objects", answer)
    explanation = anchorqa_command(followed, *EXPLAIN).stdout
    assert re.search(r"definition +magnet +A magnet attracts", explanation.partition("What mattered")[2])


def test_the_answerer_gives_the_workflows_scores(followed):
    rows = pq.read_table(followed / "results/questions/sample/test.parquet").to_pylist()
    answers = Answerer.load(followed / "results", "mine").answer_all(
        (row["question"], row["options"]) for row in rows
    )
    stored = pq.read_table(followed / "results/ensemble/mine.parquet")["scores"].to_pylist()
    assert [answer.scores for answer in answers] == stored


def test_the_report_holds_the_new_passages(anchorqa_command, copy):
    anchorqa_command(copy, *REPORT)
    assert "A mirror is a smooth surface" in (copy / "results/report/mine.html").read_text()


@pytest.mark.parametrize(
    ("file", "line", "rules"),
    [
        ("overlap.py", "X = 1", {"search", "contexts", "predict", "ensemble"}),
        ("terms.csv", "ice,Ice is frozen water.", {"checksum", "contexts", "predict", "ensemble"}),
        ("counting.py", "X = 1", {"predict", "ensemble"}),
    ],
)
def test_an_edit_reruns_what_follows_and_makes_the_result_stale(anchorqa_command, copy, file, line, rules):
    (copy / file).write_text(f"{(copy / file).read_text()}{line}\n")
    assert planned(anchorqa_command, copy) == rules
    assert "results/ensemble/mine.json is stale" in anchorqa_command(copy, *ASK, code=1).stderr


def test_a_file_that_is_replaced_by_an_older_one_is_read_again(anchorqa_command, copy):
    (copy / "terms.csv").write_text("term,definition\n")
    os.utime(copy / "terms.csv", (10**9, 10**9))
    assert planned(anchorqa_command, copy) == {"checksum", "contexts", "predict", "ensemble"}


def test_code_that_is_edited_after_planning_is_not_run(anchorqa_command, copy):
    (copy / "counting.py").write_text(f"{(copy / 'counting.py').read_text()}X = 1\n")
    plan = anchorqa_command(copy, *RUN, "--dry-run", "--printshellcmds").stdout
    command = re.search(r"python (-m anchorqa.runtime.job anchorqa.reader.score .*)", plan)[1]
    (copy / "counting.py").write_text(f"{(copy / 'counting.py').read_text()}X = 2\n")
    done = subprocess.run([sys.executable, *shlex.split(command)], cwd=copy, capture_output=True, text=True)
    assert done.returncode
    assert "was edited after this run began" in done.stderr


def test_a_file_that_another_target_remade_is_never_mixed_in(anchorqa_command, copy):
    config = copy / "mine.yaml"
    config.write_text(config.read_text().replace("k: 3", "k: 1"))
    anchorqa_command(copy, "run", "results/contexts/mine/sample/test.parquet", "--configfile", config)
    refusal = anchorqa_command(copy, *EXPLAIN, code=1).stderr
    assert "stale: results/contexts/mine/sample/test.parquet has changed" in refusal
    assert "anchorqa run results/ensemble/mine.json" in refusal
    anchorqa_command(copy, *RUN)
    anchorqa_command(copy, *EXPLAIN)


def test_a_data_sets_own_question_is_asked_with_its_passage(anchorqa_command, tmp_path):
    (tmp_path / "in_passage.py").write_text(
        "class Mentioned:\n"
        "    def score(self, contexts):\n"
        "        for row in contexts:\n"
        "            yield [option in (row['passage'] or '') for option in row['options']]\n"
    )
    (tmp_path / "quiz.csv").write_text("question,passage,A,B\nWho ran?,Sam ran.,Kim,Sam\n")
    (tmp_path / "anchorqa.yaml").write_text(
        "datasets: {quiz: {test: quiz.csv}}\n"
        "readers: {mine: {kind: 'in_passage:Mentioned'}}\n"
        "ensembles: {quiz: {dataset: quiz, members: [{reader: mine}]}}\n"
    )
    anchorqa_command(tmp_path, "run", "results/ensemble/quiz.json")
    answerer = Answerer.load(tmp_path / "results", "quiz")
    assert answerer.answer("Who ran?", ["Kim", "Sam"]).scores == [0, 1]
    assert answerer.answer("Who ran?", ["Kim", "Sam"], "Kim ran.").scores == [1, 0]
    assert answerer.answer("Who walked?", ["Kim", "Sam"]).scores == [0, 0]
