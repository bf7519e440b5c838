"""No run replaces a user's file, and readers that differ only in their names share their work."""

import json
import re
from pathlib import Path

import pytest

from anchorqa.runtime.memory import memory_mb

pytestmark = pytest.mark.workflow

INSTALLATION = Path(__file__).parents[2] / "docs/installation.md"
QUESTIONS = "results/questions/quiz/test.parquet"
CONFIG = {
    "datasets": {"quiz": {"test": "quiz.csv"}},
    "evidence": {"mine": {"k": 0}, "yours": {"k": 0}},
    "readers": {name: {"kind": "longest:Longest", "evidence": name} for name in ("mine", "yours")},
    "ensembles": {name: {"dataset": "quiz", "members": [{"reader": name}]} for name in ("mine", "yours")},
}
SCORER = """
class Longest:
    def score(self, contexts):
        return [list(map(len, row["options"])) for row in contexts]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "quiz.csv").write_text("question,A,B,answer\nHot?,yes,no,A\n")
    (tmp_path / "longest.py").write_text(SCORER)
    return tmp_path


@pytest.mark.parametrize(
    ("source", "message"), [("quiz.csv", "which no job wrote"), (QUESTIONS, "datasets.other.test reads from")]
)
def test_a_users_file_at_an_outputs_path_stops_the_run_before_any_job(run_workflow, folder, source, message):
    (mine := folder / QUESTIONS).parent.mkdir(parents=True)
    mine.write_text("Mine")
    config = {"datasets": CONFIG["datasets"] | {"other": {"test": source}}}
    outcome = run_workflow(folder, QUESTIONS, "--force", config=config, check=False)
    assert outcome.code and message in outcome.text and "Traceback" not in outcome.text
    assert mine.read_text() == "Mine" and not (folder / "results/sources").exists()
    assert re.search(rf"Provided resources: .*mem_mb\W+{memory_mb()}\b", outcome.text)


@pytest.mark.parametrize("ending", ["", "onstart:\n    anchorqa.onstart()\n"])
def test_a_users_file_is_as_safe_where_the_workflow_is_a_module(run_workflow, folder, ending):
    example = re.search(r"```snakemake\n(.*?)```", INSTALLATION.read_text(), re.DOTALL)[1]
    (folder / "Snakefile").write_text(example + ending)
    (mine := folder / QUESTIONS).parent.mkdir(parents=True)
    mine.write_text("Mine")
    arguments = (QUESTIONS, "--force", "--snakefile", folder / "Snakefile")
    outcome = run_workflow(folder, *arguments, config={"anchorqa": CONFIG}, check=False)
    assert outcome.code and "which no job wrote" in outcome.text
    assert mine.read_text() == "Mine"


def test_questions_among_the_documents_are_refused(run_workflow, folder):
    (folder / "notes").mkdir()
    (folder / "notes/quiz.jsonl").write_text('{"question": "Hot?", "options": ["yes", "no"], "answer": "A"}')
    config = {
        "corpora": {"notes": {"files": ["notes"]}},
        "datasets": {"quiz": {"test": "notes/quiz.jsonl", "corpora": ["notes"]}},
    }
    outcome = run_workflow(folder, "results/contexts/retrieved/quiz/test.parquet", config=config, check=False)
    assert outcome.code and "notes/quiz.jsonl would be read as a document, keys and all" in outcome.text


def test_names_share_work_and_an_edited_output_is_not_replaced(run_workflow, folder):
    run_workflow(folder, "results/ensemble/mine.json", config=CONFIG)
    run_workflow(folder, "results/ensemble/yours.json", config=CONFIG)
    stages = [json.loads(cost.read_text())["stage"] for cost in folder.glob("logs/**/*.cost.json")]
    assert [stages.count(name) for name in ("contexts.gather", "reader.score")] == [1, 1]
    assert json.loads((folder / "results/ensemble/yours.json").read_text())["accuracy"] == 1
    assert run_workflow(folder, "results/ensemble/mine.json", "--dry-run", config=CONFIG).jobs == {}

    (folder / "results/ensemble/mine.csv").write_text("with my remarks")
    (folder / "longest.py").write_text(f'"""A prompt."""{SCORER}')
    outcome = run_workflow(folder, "results/ensemble/mine.json", config=CONFIG, check=False)
    assert outcome.code and "mine.csv, which was changed after its job wrote it" in outcome.text
    assert (folder / "results/ensemble/mine.csv").read_text() == "with my remarks"
