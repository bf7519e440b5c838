"""Ablations and borrowed weights on data sets that lack a split."""

import json

import pytest
from planning import planned

from anchorqa.comparisons import ablation
from anchorqa.runtime.stage import build

DATASETS = {
    "quiz": {"dev": "quiz.csv", "corpora": ["arc"], "wiki": "default"},
    "exam": {"test": "exam.csv", "corpora": ["arc"], "wiki": "default"},
}


def configured(**sections):
    return planned({"datasets": DATASETS, **sections})


@pytest.mark.parametrize(
    ("reader", "datasets", "note"),
    [
        ("retrieved", ["quiz"], "with no training on these contexts"),
        ("pooled_retrieved", ["quiz"], "trained on each row's own contexts"),
        ("retrieved", ["arc_easy"], "trained on each row's own contexts"),
        (
            "retrieved",
            ["arc_easy", "quiz"],
            "trained on each row's own contexts, except for quiz (no train split)",
        ),
    ],
)
def test_an_ablation_claims_only_the_training_that_is_planned(reader, datasets, note):
    rows = [{"label": name, "evidence": name} for name in ("retrieved", "linked")]
    plan = configured(ablations={"mine": {"reader": reader, "datasets": datasets, "rows": rows}})
    settings = plan.comparisons.ablation("mine")
    assert ablation.training_note(build(ablation.Settings, settings)) == note


def test_borrowing_from_an_ensemble_without_dev_names_the_key():
    members = [{"reader": "bm25"}]
    plan = configured(
        ensembles={
            "lender": {"dataset": "exam", "members": members},
            "mine": {"dataset": "quiz", "members": members, "borrow": "lender"},
        }
    )
    with pytest.raises(SystemExit, match=r"mine\.borrow: lender answers exam, which has no dev set"):
        plan.ensembles.inputs("mine", "")


def test_seeds_of_a_reader_that_does_not_train_make_one_run():
    rows = [{"label": name, "evidence": name} for name in ("retrieved", "linked")]
    plan = configured(
        readers={"nli": {"kind": "nli"}},
        ensembles={"mine": {"dataset": "quiz", "members": [{"reader": "nli", "count": 3}]}},
        ablations={"mine": {"reader": "nli", "datasets": ["quiz"], "rows": rows, "seeds": 3}},
    )
    (member,) = json.loads(plan.ensembles.settings("mine", ""))["members"]
    assert (member["weight"], member["seed"]) == (3, None)
    assert [len(plan.ensembles.voters(f"mine-row{number}-quiz")) for number in (1, 2)] == [1, 1]


def test_dense_retrieval_alone_needs_no_lucene():
    plan = configured(
        evidence={"dense": {"bm25": False, "dense": {}}},
        readers={"nli": {"kind": "nli", "evidence": "dense"}},
        ensembles={"mine": {"dataset": "quiz", "members": [{"reader": "nli"}]}},
    )
    (hits,) = plan.retrieval.all_hits(plan.contexts.entry("dense"), "quiz", "dev")
    assert hits.startswith("results/hits/arc/dense/")
    assert plan.ensembles.inputs("mine", "")["baseline"] == []
    assert "results/corpora/arc/index" not in plan.ensembles.inputs("mine", "")["recipe"]


def test_borrowing_from_an_ensemble_with_other_members_is_refused():
    members = [{"reader": "pooled_retrieved"}, {"reader": "pooled_linked"}]
    lenders = ("arc_challenge", "arc_challenge_trained")
    plan = configured(
        ensembles={f"by_{it}": {"dataset": "exam", "members": members, "borrow": it} for it in lenders}
    )
    with pytest.raises(SystemExit, match="arc_challenge has other members"):
        plan.ensembles.settings("by_arc_challenge", "")
    settings = json.loads(plan.ensembles.settings("by_arc_challenge_trained", ""))
    assert (settings["calibration"], settings["fit_on"]["dataset"]) == ("borrowed", "arc_challenge")


def test_a_borrowed_logit_is_passed_on():
    members = [{"reader": "default_near"}]
    plan = configured(
        ensembles={
            "first": {"dataset": "arc_easy", "members": members, "logit": {}},
            "second": {"dataset": "quiz", "members": members, "borrow": "first"},
            "third": {"dataset": "exam", "members": members, "borrow": "second"},
        }
    )
    settings = json.loads(plan.ensembles.settings("third", ""))
    assert [fitting["dataset"] for fitting in settings["logit"]["sets"]] == ["arc_easy"]
