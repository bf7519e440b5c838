"""One thing at a time is changed in a finished run of the sample, and exactly its jobs follow."""

import shutil
from pathlib import Path

import pytest

import anchorqa
from anchorqa.paths import digest

pytestmark = pytest.mark.workflow

TARGET = "results/ensemble/sample.json"
ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "workflow" / "sample"
MEMBERS = [{"reader": "sample_retrieved"}, {"reader": "sample_linked"}]
AFTER_LINKS = {"link": 3, "contexts": 3, "train": 1, "predict": 1, "ensemble": 1}
CALIBRATING = {"bm25": 1, "predict": 2, "ensemble": 1}  # the first two on dev


def members(*entries):
    return {"ensembles": {"sample": {"members": list(entries)}}}


@pytest.mark.parametrize(
    ("config", "jobs"),
    [
        ({}, {}),
        ({"hardware": {"micro_batch": 1}, "evidence": {"linked": {"linker": "default", "k": 1}}}, {}),
        (members(MEMBERS[0], MEMBERS[1] | {"weight": 2}), {"ensemble": 1}),
        (members(MEMBERS[0], MEMBERS[1] | {"seed": 1}), {"train": 1, "predict": 1, "ensemble": 1}),
        (members(*MEMBERS, MEMBERS[0] | {"seed": 5}), {"train": 1, "predict": 1, "ensemble": 1}),
        (members(*MEMBERS, {"reader": "bm25"}), CALIBRATING),
        ({"evidence": {"retrieved": {"k": 5}}}, {"contexts": 3, "train": 1, "predict": 1, "ensemble": 1}),
        ({"linkers": {"default": {"weights": {"coherence": 0.3}}}}, AFTER_LINKS),
        ({"wikis": {"sample": {"line": {"negatives": 3}}}}, {"line": 1, **AFTER_LINKS}),
    ],
    ids=["nothing", "hardware and key order", "weight", "seed", "member", "kind", "k", "linker", "LINE"],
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
    [
        ("reader/training/loop.py", "# A comment.", {}),
        ("reader/tokens/prompts.py", "ANOTHER = 1", {}),
        ("reader/local/bert.py", "ANOTHER = 1", {"train": 3, "predict": 2, "ensemble": 1}),
        ("linking/signals.py", "ANOTHER = 1", AFTER_LINKS),
    ],
)
def test_edited_code_reruns_exactly_its_stages(
    run_workflow, finished, tmp_path, monkeypatch, module, line, jobs
):
    package = shutil.copytree(Path(anchorqa.__file__).parent, tmp_path / "anchorqa")
    (package / module).write_text(f"{(package / module).read_text()}\n{line}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert run_workflow(finished, TARGET, "--dry-run").jobs == jobs


def test_another_number_of_threads_reruns_nothing(run_workflow, finished):
    assert run_workflow(finished, TARGET, "--dry-run", "--cores", "8", "--set-threads", "train=3").jobs == {}


def test_another_corpus_line_reruns_retrieval_but_neither_links_nor_the_first_stage(
    run_workflow, finished, tmp_path
):
    (tmp_path / "corpus.txt").write_text((SAMPLE / "corpus.txt").read_text() + "Tin is a soft metal.\n")
    config = {"corpora": {"sample": {"files": [str(tmp_path / "corpus.txt")]}}}
    once = dict.fromkeys(["checksum", "corpus", "index", "bm25", "ensemble"], 1)
    jobs = once | {"search": 3, "contexts": 6, "train": 2, "predict": 2}
    assert run_workflow(finished, TARGET, "--dry-run", config=config).jobs == jobs


def test_another_command_reruns_its_rule_and_what_follows(run_workflow, finished, tmp_path):
    shutil.copytree(ROOT / "rules", tmp_path / "rules")
    snakefile = (ROOT / "Snakefile").read_text().replace("str(workflow.current_basedir)", repr(str(ROOT)))
    (tmp_path / "Snakefile").write_text(snakefile)
    rules = tmp_path / "rules/reader.smk"
    rules.write_text(rules.read_text().replace('shard="wildcards.shard"', 'shard="wildcards.split"'))
    plan = run_workflow(finished, TARGET, "--dry-run", "--snakefile", tmp_path / "Snakefile")
    assert plan.jobs == {"predict": 2, "bm25": 1, "ensemble": 1}  # the two rules have one command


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
