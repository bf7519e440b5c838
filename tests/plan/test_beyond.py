"""Ablations and borrowed weights on data sets that lack a split."""

import json
from pathlib import Path

import pytest

from anchorqa.comparisons import ablation
from anchorqa.config.layers import Layer
from anchorqa.config.load import load
from anchorqa.plan.ablations import Ablations
from anchorqa.plan.ensembles import Ensembles
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.readers import Readers
from anchorqa.plan.retrieval import Retrieval
from anchorqa.plan.sources import Sources
from anchorqa.runtime.stage import build

ROOT = Path(__file__).parents[2]
DEFAULTS = Layer.read(ROOT / "config.yaml")
DATASETS = {
    "quiz": {"dev": "quiz.csv", "corpora": ["arc"], "wiki": "default"},
    "exam": {"test": "exam.csv", "corpora": ["arc"]},
}


def configured(**sections):
    return load([DEFAULTS, Layer("mine.yaml", {"datasets": DATASETS, **sections})])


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
    config = configured(ablations={"mine": {"reader": reader, "datasets": datasets, "rows": rows}})
    settings = Ablations(Contexts(Retrieval(config)), Readers(config)).settings("mine")
    assert ablation.training_note(build(ablation.Settings, json.loads(settings))) == note


def test_borrowing_from_an_ensemble_without_dev_names_the_key():
    members = [{"reader": "bm25"}]
    config = configured(
        ensembles={
            "lender": {"dataset": "exam", "members": members},
            "mine": {"dataset": "quiz", "members": members, "borrow": "lender"},
        }
    )
    plan = Ensembles(config, Sources(config, ROOT), Contexts(Retrieval(config)), Readers(config))
    with pytest.raises(SystemExit, match=r"mine\.borrow: lender answers exam, which has no dev set"):
        plan.inputs("mine", "")


def planned(config):
    return Ensembles(config, Sources(config, ROOT), Contexts(Retrieval(config)), Readers(config))


def test_seeds_of_a_reader_that_does_not_train_make_one_run():
    rows = [{"label": name, "evidence": name} for name in ("retrieved", "linked")]
    config = configured(
        readers={"nli": {"kind": "nli"}},
        ensembles={"mine": {"dataset": "quiz", "members": [{"reader": "nli", "count": 3}]}},
        ablations={"mine": {"reader": "nli", "datasets": ["quiz"], "rows": rows, "seeds": 3}},
    )
    plan = planned(config)
    (member,) = json.loads(plan.settings("mine", ""))["members"]
    assert (member["weight"], member["seed"]) == (3, None)
    table = json.loads(Ablations(plan.contexts, plan.readers).settings("mine"))
    assert [len(row["predictions"]["quiz"]) for row in table["rows"]] == [1, 1]


def test_dense_retrieval_alone_needs_no_lucene():
    config = configured(
        evidence={"dense": {"bm25": False, "dense": {}}},
        readers={"nli": {"kind": "nli", "evidence": "dense"}},
        ensembles={"mine": {"dataset": "quiz", "members": [{"reader": "nli"}]}},
    )
    plan = planned(config)
    (hits,) = plan.contexts.inputs("dense", "quiz", "dev")["hits"]
    assert hits.startswith("results/hits/arc/dense/")
    assert plan.inputs("mine", "")["baseline"] == []
    assert "results/corpora/arc/index" not in plan.inputs("mine", "")["recipe"]


def test_the_trained_readers_alone_may_still_borrow_from_a_default_ensemble():
    members = [{"reader": "pooled_retrieved"}, {"reader": "pooled_linked"}]
    config = configured(
        ensembles={"mine": {"dataset": "exam", "members": members, "borrow": "arc_challenge"}}
    )
    calibration, fitted_on = planned(config).calibration("mine", "test")
    assert (calibration, fitted_on["dataset"]) == ("borrowed", "arc_challenge")


def test_a_borrowed_logit_is_passed_on():
    members = [{"reader": "default_near"}]
    config = configured(
        ensembles={
            "first": {"dataset": "arc_easy", "members": members, "logit": {}},
            "second": {"dataset": "quiz", "members": members, "borrow": "first"},
            "third": {"dataset": "exam", "members": members, "borrow": "second"},
        }
    )
    settings = json.loads(planned(config).settings("third", ""))
    assert [fitting["dataset"] for fitting in settings["logit"]["sets"]] == ["arc_easy"]
