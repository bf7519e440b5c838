"""One run of the whole workflow, with its pretrained model, and what reruns after a change."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import anchorqa
from anchorqa.plan.job import digest
from anchorqa.runtime.tables import read_record

pytestmark = pytest.mark.workflow

TARGET = "results/ensemble/sample.json"
SAMPLE = Path(__file__).parents[2] / "workflow" / "sample"
MEMBERS = [{"reader": "sample_retrieved"}, {"reader": "sample_linked"}]
AFTER_LINKS = {"link": 3, "contexts": 3, "train": 1, "predict": 1, "ensemble": 1}


def test_the_sample_is_answered_well_above_chance(finished):
    result = json.loads((finished / TARGET).read_text())
    assert (result["dataset"], result["split"], result["questions"]) == ("sample", "test", 50)
    assert (result["corpora"], result["wiki"]) == (["sample"], "sample")
    assert result["chance"] < result["ci95"][0] < result["accuracy"] < result["ci95"][1]
    assert result["baseline"]["accuracy"] > result["chance"]
    assert [(member["used"], len(member["revision"])) for member in result["members"]] == [(True, 40)] * 2
    assert len((finished / TARGET).with_suffix(".csv").read_text().splitlines()) == 50


def test_both_members_share_one_first_stage(finished):
    names = [folder.name for folder in (finished / "results/checkpoints").glob("ms-marco*")]
    assert sorted(name.split(".")[2] for name in names) == ["sample", "sample", "sample_passages"]


def test_the_magnets_abstract_reaches_the_context(finished):
    rows = pq.read_table(finished / "results/contexts/linked/sample/test.parquet").to_pylist()
    row = next(row for row in rows if "magnet" in row["question"] and "door" in row["question"])
    assert all("Magnet" in [piece["source"] for piece in pieces] for pieces in row["evidence"])


def test_every_table_records_its_version_settings_and_code(finished):
    tables = list((finished / "results").rglob("*.parquet"))
    assert len(tables) > 30
    for table in tables:
        assert pq.read_metadata(table).metadata[b"format_version"] == b"1", table
        assert read_record(table).keys() >= {"stage", "settings", "code", "libraries"}, table


def members(*entries):
    return {"ensembles": {"sample": {"members": list(entries)}}}


@pytest.mark.parametrize(
    ("config", "jobs"),
    [
        ({}, {}),
        ({"hardware": {"micro_batch": 1}, "evidence": {"linked": {"linker": "default", "k": 1}}}, {}),
        (members(MEMBERS[0], MEMBERS[1] | {"weight": 2}), {"ensemble": 1}),
        (members(MEMBERS[0], MEMBERS[1] | {"seed": 1}), {"train": 1, "predict": 1, "ensemble": 1}),
        (members(*MEMBERS, {"reader": "bm25"}), {"ensemble": 1}),
        ({"evidence": {"retrieved": {"k": 5}}}, {"contexts": 3, "train": 1, "predict": 1, "ensemble": 1}),
        ({"linkers": {"default": {"weights": {"coherence": 0.3}}}}, AFTER_LINKS),
        ({"wikis": {"sample": {"line": {"negatives": 3}}}}, {"line": 1, **AFTER_LINKS}),
    ],
    ids=["nothing", "hardware and key order", "weight", "seed", "member", "k", "linker weight", "LINE"],
)
def test_a_changed_setting_reruns_exactly_what_it_touches(run_workflow, finished, config, jobs):
    assert run_workflow(finished, TARGET, "--dry-run", config=config).jobs == jobs


def test_another_test_question_retrains_nothing(run_workflow, finished, tmp_path):
    (tmp_path / "test.jsonl").write_text((SAMPLE / "test.jsonl").read_text().replace("door", "gate"))
    config = {"datasets": {"sample": {"test": str(tmp_path / "test.jsonl")}}}
    once = dict.fromkeys(["checksum", "questions", "search", "bm25", "mentions", "link", "ensemble"], 1)
    assert run_workflow(finished, TARGET, "--dry-run", config=config).jobs == once | {
        "contexts": 2,
        "predict": 2,
    }


@pytest.mark.parametrize(
    ("module", "line", "jobs"),
    [("reader/loop.py", "# A comment.", {}), ("linking/signals.py", "ANOTHER = 1", AFTER_LINKS)],
)
def test_edited_code_reruns_exactly_its_stages(
    run_workflow, finished, tmp_path, monkeypatch, module, line, jobs
):
    package = shutil.copytree(Path(anchorqa.__file__).parent, tmp_path / "anchorqa")
    (package / module).write_text(f"{(package / module).read_text()}\n{line}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert run_workflow(finished, TARGET, "--dry-run").jobs == jobs


def test_another_java_reruns_nothing_and_hides_no_change(run_workflow, finished, tmp_path):
    config = {"java_home": str(tmp_path)}
    assert run_workflow(finished, TARGET, "--dry-run", config=config).jobs == {}
    changed = config | members(MEMBERS[0])
    assert run_workflow(finished, TARGET, "--dry-run", config=changed).jobs == {"ensemble": 1}


@pytest.mark.parametrize("source", ["quiz", "quiz/1.csv"])
def test_an_edited_source_is_read_again(run_workflow, tmp_path, source):
    config = {"datasets": {"mine": {"test": source}}}
    targets = [
        "results/questions/mine/test.parquet",
        f"results/sources/{digest(source)}-{Path(source).name}.json",
    ]
    (tmp_path / "quiz").mkdir()
    (tmp_path / "quiz/1.csv").write_text("question,A,B\nHot?,yes,no\n")
    run_workflow(tmp_path, *targets, config=config)
    assert (
        run_workflow(tmp_path, *targets, "--dry-run", config=config | {"data_dir": str(tmp_path)}).jobs == {}
    )
    (tmp_path / "quiz/1.csv").write_text("question,A,B\nCold?,yes,no\n")
    assert run_workflow(tmp_path, *targets, "--dry-run", config=config).jobs == {
        "checksum": 1,
        "questions": 1,
    }


def test_the_dev_target_never_reads_test(run_workflow, tmp_path):
    config = {"datasets": {"sample": {"test": "absent.jsonl"}}}
    plan = run_workflow(tmp_path, "results/ensemble/dev/sample.json", "--dry-run", config=config)
    assert plan.jobs["predict"] == 2
    assert "test.parquet" not in plan.text


def test_a_reader_without_linking_needs_no_wikipedia(run_workflow, tmp_path):
    plan = run_workflow(tmp_path, TARGET, "--dry-run", config=members(MEMBERS[0]))
    assert plan.jobs["train"] == 2
    assert "wiki.xml" not in plan.text
