"""The commands that remove or write files, on results that are made without Snakemake."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from typer.testing import CliRunner

from anchorqa.cli import app
from anchorqa.commands.init import initialise
from anchorqa.commands.launch import unlock
from anchorqa.runtime import provenance
from anchorqa.runtime.digests import files_in
from anchorqa.runtime.files import write_json, write_text
from anchorqa.runtime.store import Work
from anchorqa.runtime.tables import declare, write_rows

ENSEMBLE = "results/ensemble/quiz.json"
QUESTIONS = "results/questions/quiz/test.parquet"
ANSWERS = "results/answers/quiz.csv"
CHECKPOINT = "results/checkpoints/bert.seed0"
RUN = {ENSEMBLE, QUESTIONS, ANSWERS, f"{CHECKPOINT}/training.json"}


def make(name, task="task", seconds=1):
    """As a job makes an output."""
    path = Path(name)
    work = Work(task, [], [path])
    provenance.begin_job("anchorqa.stage", {}, "code", work.key)
    if path.suffix == ".parquet":
        write_rows(path, declare(1, task=pa.string()), [{"task": task}])
    elif path.suffix == ".csv":
        write_text(path, task)
    elif path.suffix == ".json":
        write_json(path, {"task": task}, version=2)
    else:
        write_json(path / "training.json", {"seconds": seconds}, version=1)
        (path / ".snakemake_timestamp").touch()
    work.save()


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(provenance, "_job", {})
    for name in (ENSEMBLE, QUESTIONS, ANSWERS, CHECKPOINT):
        make(name)
    note = {"format_version": 1, "files": [ENSEMBLE, QUESTIONS, CHECKPOINT]}
    write_text(Path("results/.runs/ensemble/quiz.json.note"), json.dumps(note))


def clean(*arguments):
    done = CliRunner().invoke(app, ["clean", "--yes", *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def left():
    """The files under results/, but for anchorqa's hidden records."""
    return {str(file) for file in files_in(Path("results")) if "/." not in str(file)}


def test_a_run_goes_with_its_finished_work():
    make(QUESTIONS, "later")
    clean("quiz")
    assert sorted(path.name for path in Path("results").iterdir()) == [".finished", ".manifest"]
    assert [path.name for path in Path("results/.manifest").iterdir()] == ["complete"]
    assert [path.name for path in Path("results/.finished").iterdir()] == ["digests"]


def test_without_names_what_no_run_uses_goes_with_earlier_versions():
    make(QUESTIONS, "later")
    make("results/contexts/old/test.parquet")
    make("results/wikipedia/old/shards/1-of-2.parquet")
    make("results/checkpoints/long", seconds=36000)
    assert "add --protected" in clean()
    assert left() == RUN | {"results/checkpoints/long/training.json"}
    assert [Work(task, [], [Path(QUESTIONS)]).is_finished() for task in ("task", "later")] == [False, True]
    clean("--protected")
    assert left() == RUN and not Path("results/.finished/checkpoints/long").exists()


@pytest.mark.parametrize("names", [[], ["quiz"]])
def test_the_users_files_stay_also_where_they_are_copies_of_a_jobs(names):
    texts = ["report/mine.html", "report/quiz.html", "ensemble/quiz.txt", "questions/mine.csv", "replies/a/b"]
    for name in texts:
        write_text(Path("results", name), "Mine")
    shutil.copy(QUESTIONS, "results/questions/quiz/dev.parquet")
    shutil.copytree(CHECKPOINT, "results/checkpoints/best")
    before = left()
    clean(*names)
    assert left() == before - (RUN if names else set())


@pytest.mark.parametrize("added", ["model.onnx", ".git/HEAD"])
def test_an_output_that_was_edited_or_added_to_stays(added):
    Path(ANSWERS).write_text("with my remarks")
    write_text(Path(CHECKPOINT, added), "Mine")
    assert clean("quiz").count("stays, since no record") == 2
    assert Path(ANSWERS).read_text() == "with my remarks" and Path(CHECKPOINT, added).exists()


@pytest.mark.parametrize("linked", ["results/questions", QUESTIONS, CHECKPOINT, "results/.finished/answers"])
def test_no_link_is_followed(linked):
    Path("elsewhere").mkdir()
    moved = Path(linked).rename("elsewhere/moved")
    Path(linked).symlink_to(moved.absolute())
    before = files_in(Path("elsewhere"))
    clean("quiz")
    clean()
    assert files_in(Path("elsewhere")) == before and Path(linked).exists()


@pytest.mark.parametrize("is_in_the_config", [True, False])
def test_an_output_that_is_also_a_source_stays(is_in_the_config):
    if is_in_the_config:
        Path("anchorqa.yaml").write_text(f"datasets: {{again: {{test: {QUESTIONS}}}}}")
    else:
        write_json(Path("results/sources/again.json"), {"file": "results/questions"}, version=1)
    assert "it is a source" in clean("quiz")
    assert Path(QUESTIONS).exists() and not Path(ENSEMBLE).exists()


def test_an_earlier_release_without_its_store_counts_where_a_note_or_a_log_has_the_path():
    for name in ("logged", "copied"):
        make(f"results/hits/{name}.parquet")
    write_text(Path("logs/hits/logged.log"), "")
    shutil.rmtree("results/.finished")
    shutil.rmtree("results/.manifest")
    clean()
    clean("quiz")
    assert left() == {ANSWERS, "results/hits/copied.parquet"}


def test_the_manifest_of_an_earlier_release_is_made_from_its_store_and_notes():
    shutil.rmtree("results/.manifest")
    Path(ANSWERS).write_text("with my remarks")
    clean("quiz")
    assert left() == {ANSWERS} and not Path("results/.runs").exists()


def test_init_writes_through_no_link():
    Path("anchorqa.yaml").symlink_to("elsewhere.yaml")
    assert "Kept your anchorqa.yaml" in initialise(Path())
    assert not Path("elsewhere.yaml").exists()


def test_resume_removes_only_locks():
    for name in ("0.input.lock", "0.output.lock", "mine.txt"):
        write_text(Path(".snakemake/locks", name), "")
    unlock([])
    assert [file.name for file in Path(".snakemake/locks").iterdir()] == ["mine.txt"]


def test_the_converted_text_of_documents_goes():
    write_text(converted := Path("results/.converted/0123.json"), "A note that was deleted.")
    assert CliRunner().invoke(app, ["clean", "--yes"]).exit_code == 0
    assert not converted.exists() and Path(ENSEMBLE).exists()
