import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from tiny_models import make_model

pytestmark = pytest.mark.workflow

ROOT = Path(__file__).parents[2]


def test_a_dry_run_plans_the_whole_experiment_with_a_gpu_for_each_reader_job(run_workflow, presets, tmp_path):
    profile = ("--profile", ROOT / "profiles" / "slurm")
    plan = run_workflow(tmp_path, "paper", "--dry-run", *profile, configfiles=[presets / "paper.yaml"])
    # First stages: 6 orders of BERT, and 2 of GPT with their practice. Then 28 + 11 + 5 members, 7 more of
    # ARC-Easy's being ARC-Challenge's, and 21 single models, of which 5 are members.
    assert plan.jobs["train"] == 10 + 44 + 16
    assert (plan.jobs["ensemble"], plan.jobs["table1"], plan.jobs["table3"]) == (3 + 3 * 3, 1, 1)
    jobs = re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources: (.*)", plan.text)
    with_gpu = Counter(rule for rule, resources in jobs if "gpu=1" in resources)
    assert with_gpu == {rule: plan.jobs[rule] for rule in ("train", "predict")}


@pytest.mark.slow
def test_the_small_overlay_runs_every_kind_of_member_and_writes_both_tables(
    run_workflow, finished, presets, sample_words, tmp_path
):
    bert, gpt = (
        {"model": str(make_model(tmp_path / family, family, sample_words))}
        for family in ("bert", "openai-gpt")
    )
    readers = dict.fromkeys(["paper_bert", "paper_linked", "paper_pooled", "paper_linked_pooled"], bert)
    side_by_side = ("--resources", "gpu=2", "--set-threads", "train=1", "predict=1")
    overlays = [presets / "paper.yaml", presets / "paper-small.yaml"]
    run_workflow(
        finished,
        "paper",
        *side_by_side,
        config={"readers": readers | {"paper_gpt": gpt}},
        configfiles=overlays,
    )

    members = json.loads((finished / "results/ensemble/paper_small.json").read_text())["members"]
    assert [member["order"] for member in members] == ["d|qo", "d|qo", "dq|o", "o|qd", "q|od"]
    assert (
        len(list(finished.glob("results/checkpoints/openai-gpt.*.practice+*/choice-head.safetensors"))) == 2
    )
    tables = finished / "results/tables/paper"
    assert {file.name for file in tables.iterdir()} == {
        f"table{n}.{e}" for n in (1, 3) for e in ("md", "tex", "csv")
    }
    first, third = (list(csv.DictReader((tables / f"table{n}.csv").read_text().splitlines())) for n in (1, 3))
    assert [row["column"] for row in first if row["seeds"] == "2"] == [
        *("Reader", "linking", "linking + pooled"),
        *("Gain from linking", "Gain from pooling"),
    ]
    assert [(row["level"], row["questions"]) for row in third] == [
        ("middle", "8"),
        ("high", "8"),
        ("all", "16"),
    ]
