"""Evidence and members beyond the paper, through the whole workflow."""

import csv
import json
import os
import shutil

import pyarrow.parquet as pq
import pytest
from scipy.special import softmax

from anchorqa.entities.nearest import nearest_keys
from anchorqa.evaluation.training_data import UNKNOWN
from anchorqa.linking.schema import linked_titles, read_links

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


def test_a_joining_sentence_is_in_a_linked_article_or_its_neighbour(mixed):
    titles = pq.read_table(mixed / "results/corpora/wiki/sentences.parquet")["title"].to_pylist()
    links = read_links(mixed / "results/links/default/sample/dev.parquet")
    hits = pq.read_table(mixed / "results/hits/wiki/linked/default/joining1/top50/sample/dev.parquet")
    nearest = nearest_keys(mixed / "results/entities/sample/line.parquet", titles, 1)
    in_neighbours = 0
    for row in hits.to_pylist():
        linked = set(linked_titles(links[row["id"]], row["option"]))
        beyond = {titles[number] for number in row["rows"]} - linked
        assert beyond <= {near for title in linked for near in nearest.get(title, [])}
        in_neighbours += len(beyond)
    assert in_neighbours


def test_questions_without_dev_borrow_a_logit_that_was_fitted_on_train_and_dev(mixed):
    dev, quiz = summary(mixed, "dev/views"), summary(mixed, "quiz_views")
    assert (dev["calibration"], quiz["calibration"]) == ("cross-validated", "borrowed")
    assert quiz["fitted_on"] == "sample/dev and sample/train"
    assert quiz["logit"] == dev["logit"]


def test_ask_gives_the_scores_of_the_run_with_pooled_evidence_and_a_logit(mixed, quiz, anchorqa_command):
    options = [word for option in quiz[1]["options"] for word in ("-o", option)]
    asked = anchorqa_command(
        mixed, "ask", quiz[1]["question"], *options, "--ensemble", "quiz_views", "--json"
    )
    stored = pq.read_table(mixed / "results/ensemble/quiz_views.parquet")["scores"][1].as_py()
    assert json.loads(asked.stdout)["probabilities"] == pytest.approx(softmax(stored), abs=1e-3)


def test_ask_gives_the_scores_of_an_unsure_reader_of_joining_sentences_alone(
    mixed, quiz, run_workflow, anchorqa_command, tmp_path
):
    """The first reader's best probability is at least 0.5 of two options, and near 0.33 of three."""
    copy = shutil.copytree(mixed, tmp_path / "copy", symlinks=True)
    alone = {"k": 1, "bm25": False, "linker": "default", "max_abstracts": 0, "linked_articles": "wiki"}
    second = {"kind": "similarity", "model": "bert", "evidence": "alone", "precision": "fp32"}
    config = {
        "evidence": {"alone": alone | {"joining": {"neighbours": 1}}},
        "readers": {"second": second | {"unsure": {"reader": "near", "below": 0.49}}},
        "ensembles": {"alone": {"dataset": "quiz", "members": [{"reader": "second"}]}},
    }
    run_workflow(copy, "results/ensemble/alone.json", config=config)
    first, last = (
        pq.read_table(copy / summary(copy, name)["members"][0]["predictions"])["scores"].to_pylist()
        for name in ("quiz_views", "alone")
    )
    assert last[0] == first[0] and last[1] != first[1]
    options = [word for option in quiz[1]["options"] for word in ("-o", option)]
    asked = anchorqa_command(copy, "ask", quiz[1]["question"], *options, "--ensemble", "alone", "--json")
    assert json.loads(asked.stdout)["probabilities"] == pytest.approx(softmax(last[1]), abs=1e-5)


def test_weights_that_older_ones_replace_are_noticed_by_all_that_read_them(mixed, run_workflow, tmp_path):
    copy = shutil.copytree(mixed, tmp_path / "copy", symlinks=True)
    targets = ("results/ensemble/quiz.json", "results/ensemble/quiz_views.json", "--dry-run")
    assert run_workflow(copy, *targets).jobs == {}
    weights = copy / "bert/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\x00\x00\x80\x3e")
    os.utime(weights, (10**9, 10**9))
    planned = run_workflow(copy, *targets).jobs
    assert planned.keys() >= {"embed", "dense_search", "rerank", "contexts", "predict"}


def test_show_and_the_report_say_what_is_known_of_the_training_data(mixed, anchorqa_command):
    assert set(summary(mixed, "quiz_views")["training_data"].values()) == {UNKNOWN}
    assert UNKNOWN in anchorqa_command(mixed, "show", "quiz_views").stdout
    assert UNKNOWN in (mixed / "results/report/quiz_views.html").read_text()


def test_no_question_of_the_sample_is_in_its_corpora(mixed):
    overlap = json.loads((mixed / "results/overlap/dev/views.json").read_text())
    assert {name: held["questions"] for name, held in overlap["corpora"].items()} == {"sample": 0, "wiki": 0}


def test_an_ablation_can_score_train_and_dev_together(mixed):
    first, _ = csv.DictReader((mixed / "results/tables/dev/both/ablation.csv").read_text().splitlines())
    tables = [mixed / f"results/questions/sample/{split}.parquet" for split in ("train", "dev")]
    assert int(first["questions"]) == sum(pq.read_metadata(table).num_rows for table in tables)


def test_the_ablation_pairs_each_row_with_the_one_above(mixed):
    first, second = csv.DictReader((mixed / "results/tables/dev/small/ablation.csv").read_text().splitlines())
    assert float(second["accuracy"]) == summary(mixed, "dev/mixed")["members"][0]["accuracy"]
    gain = float(second["accuracy"]) - float(first["accuracy"])
    assert float(second["low"]) <= gain <= float(second["high"])
    assert (second["against"], float(second["gain"])) == ("No context", pytest.approx(gain))


def plan_of_the_real_sets(run_workflow, folder, readers_by_dataset, **sections):
    """A dry run of an ensemble of the given readers for each data set."""
    ensembles = {
        f"mine_{dataset}": {"dataset": dataset, "members": [{"reader": reader} for reader in readers]}
        for dataset, readers in readers_by_dataset.items()
    }
    targets = [f"results/ensemble/{name}.json" for name in ensembles]
    return run_workflow(folder, *targets, "--dry-run", config={"ensembles": ensembles, **sections})


def test_an_untrained_reader_plans_no_training_and_keeps_the_open_book_to_its_own_questions(
    run_workflow, tmp_path
):
    plan = plan_of_the_real_sets(
        run_workflow,
        tmp_path,
        {"arc_easy": ["mine"], "arc_challenge": ["mine"], "openbookqa": ["mine"]},
        evidence={"mine": {"k": 3, "dense": {"skip": ["arc"]}, "rerank": {"shards": {"dev": 2, "test": 4}}}},
        readers={"mine": {"kind": "prompted", "model": "HuggingFaceTB/SmolLM2-135M", "evidence": "mine"}},
    )
    assert plan.jobs["ensemble"] == 3
    assert "train" not in plan.jobs
    assert "dev_complete" not in plan.text  # the gold facts
    assert "hits/openbook/top50/openbookqa" in plan.text
    assert "hits/openbook/top50/arc" not in plan.text


def test_ensembles_share_their_checkpoints_and_fetch_no_other_model(run_workflow, tmp_path):
    longer = {"evidence": "mine", "max_length": 128}
    pooled = ["pooled_retrieved", "pooled_longer"]
    plan = plan_of_the_real_sets(
        run_workflow,
        tmp_path,
        {"arc_easy": ["retrieved", "longer"], "arc_challenge": pooled, "openbookqa": pooled},
        evidence={"mine": {"k": 3}},
        readers={
            "longer": longer,
            "pooled_longer": longer | {"train_on": ["arc_challenge", "arc_easy", "openbookqa"]},
        },
    )
    assert plan.jobs["train"] == 5  # RACE, then two evidences on ARC-Easy and on all three
    assert plan.jobs["model"] == 1


def test_the_knowledge_preset_plans_alone_and_shares_its_closed_views(run_workflow, presets, tmp_path):
    names = ("arc_easy", "arc_easy_closed", "openbookqa", "openbookqa_closed")
    targets = [f"results/ensemble/knowledge_{name}.json" for name in names]
    targets.append("results/tables/dev/knowledge/ablation.md")
    plan = run_workflow(tmp_path, *targets, "--dry-run", configfiles=[presets / "knowledge.yaml"])
    assert plan.jobs["ensemble"] == 4 + 5 * 3 * 2  # the ablation's rows, on train and dev of three data sets
    assert plan.jobs["train"] == 2  # OpenBookQA's reader and its baseline
    assert "RACE" not in plan.text


def test_the_default_trains_one_reader_on_linked_evidence_and_needs_no_race(run_workflow, tmp_path):
    plan = run_workflow(tmp_path, "results/ensemble/arc_challenge.json", "--dry-run")
    assert plan.jobs["train"] == 1
    assert "contexts/linked/arc_challenge/train" in plan.text
    assert "RACE" not in plan.text
