"""Evidence and members beyond the paper, through the whole workflow."""

import csv
import json

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.workflow


def summary(folder, name):
    return json.loads((folder / f"results/ensemble/{name}.json").read_text())


def test_dev_is_cross_validated_and_a_set_without_dev_borrows_its_weights(mixed):
    dev, quiz = summary(mixed, "dev/mixed"), summary(mixed, "quiz")
    assert (dev["calibration"], quiz["calibration"]) == ("cross-validated", "borrowed")
    assert quiz["fitted_on"] == "sample/dev"
    weights = [[member["voting_weight"] for member in found["members"]] for found in (dev, quiz)]
    assert weights[0] == weights[1]
    assert max(weights[0]) == weights[0][2]  # BM25, since the others are random
    assert [member["order_changes"] is None for member in dev["members"]] == [False, True, True]


def test_the_second_search_stays_within_the_linked_articles(mixed):
    titles = pq.read_table(mixed / "results/corpora/wiki/sentences.parquet")["title"].to_pylist()
    links = pq.read_table(mixed / "results/links/default/sample/dev.parquet").to_pylist()
    hits = pq.read_table(mixed / "results/hits/wiki/linked/default/top50/sample/dev.parquet").to_pylist()
    for row in hits:
        own = (it for it in links if it["id"] == row["id"] and it["option"] in (None, row["option"]))
        assert {titles[number] for number in row["rows"]} <= {it["title"] for it in own if it["linked"]}
    assert sum(bool(row["rows"]) for row in hits) > len(hits) / 2


def test_the_ablation_pairs_each_row_with_the_one_above(mixed):
    first, second = csv.DictReader((mixed / "results/tables/dev/small/ablation.csv").read_text().splitlines())
    assert float(second["accuracy"]) == summary(mixed, "dev/mixed")["members"][0]["accuracy"]
    gain = float(second["accuracy"]) - float(first["accuracy"])
    assert float(second["low"]) <= gain <= float(second["high"])
    assert (second["against"], float(second["gain"])) == ("No context", pytest.approx(gain))


def test_the_best_preset_plans_without_training_and_keeps_the_open_book_to_its_own_questions(
    run_workflow, presets, tmp_path
):
    targets = [f"results/ensemble/best_{name}.json" for name in ("arc_easy", "arc_challenge", "openbookqa")]
    plan = run_workflow(tmp_path, *targets, "--dry-run", configfiles=[presets / "best.yaml"])
    assert plan.jobs["ensemble"] == 3
    assert "train" not in plan.jobs
    assert "dev_complete" not in plan.text
    assert "hits/openbook/top50/openbookqa" in plan.text
    assert "hits/openbook/top50/arc" not in plan.text


def test_the_trained_recipe_shares_its_checkpoints_and_needs_no_flan(run_workflow, presets, tmp_path):
    names = ("arc_easy", "arc_challenge", "openbookqa")
    targets = [f"results/ensemble/best_trained_{name}.json" for name in names]
    plan = run_workflow(tmp_path, *targets, "--dry-run", configfiles=[presets / "best.yaml"])
    assert plan.jobs["train"] == 5  # RACE, then two evidences on ARC-Easy and on all three
    assert "flan" not in plan.text
