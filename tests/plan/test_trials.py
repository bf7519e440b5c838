"""A trial is planned so that it gives the whole run's answers to its questions."""

import json
from pathlib import Path

import pytest
from planning import planned

from anchorqa.answering.finished import how_to_make

UNTRAINED = [{"reader": "default_near"}, {"reader": "bm25"}]
POOLED = [{"reader": "sample_retrieved", "train_on": ["sample"]}, {"reader": "bm25"}]
QUIZ = {"quiz": {"test": "bundled:sample/test.jsonl", "corpora": ["sample"]}}


def settings_of(plan, name, dev=""):
    return json.loads(plan.ensembles.settings(name, dev))


@pytest.mark.parametrize("dev", ["", "dev/"])
@pytest.mark.parametrize(
    "entry",
    [
        {"dataset": "sample", "members": UNTRAINED, "logit": {"fit_on": ["train", "dev"]}},
        {"dataset": "sample", "members": POOLED},
        {"dataset": "quiz", "members": POOLED, "borrow": "lender"},
    ],
)
def test_it_has_the_whole_runs_fit_and_checkpoints(entry, dev):
    lender = {
        "dataset": "sample",
        "members": [{"reader": "sample_retrieved"}, {"reader": "bm25"}],
        "logit": {},
    }
    plan = planned({"limit": 5, "datasets": QUIZ, "ensembles": {"lender": lender, "mine": entry}})
    whole, trial = (settings_of(plan, name, dev) for name in ("mine", "mine-first5"))
    assert trial["dataset"] == f"{entry['dataset']}-first5"
    assert trial["fit_on"]["dataset"] == "sample"
    assert (trial["fit_on"], trial["logit"]) == (whole["fit_on"], whole["logit"])
    assert [it["checkpoint"] for it in trial["members"]] == [it["checkpoint"] for it in whole["members"]]


def test_a_member_that_trains_on_the_trials_questions_drops_its_share_and_is_fitted_there():
    members = [{"reader": "sample_retrieved", "drop": {"sample": 0.5}}, {"reader": "bm25"}]
    ensembles = {"mine": {"dataset": "sample", "members": members}}
    ensembles["borrower"] = ensembles["mine"] | {"borrow": "mine"}
    plan = planned({"limit": 5, "ensembles": ensembles})
    checkpoint = plan.ensembles.voters("mine-first5")[0].predictor.model
    assert json.loads(plan.readers.trainings.named(checkpoint.rpartition("/")[2]).settings)["drop"] == [0.5]
    for name in ensembles:
        assert settings_of(plan, f"{name}-first5")["fit_on"]["dataset"] == "sample-first5"


def test_its_shots_are_those_of_the_whole_run():
    reader = {"kind": "prompted", "prompt": {"shots": 2}}
    ensemble = {"dataset": "sample", "members": [{"reader": "r"}]}
    plan = planned({"limit": 5, "readers": {"r": reader}, "ensembles": {"mine": ensemble}})
    (member,) = plan.ensembles.recipe("mine-first5", "").members
    assert member.files["shots"] == "results/questions/sample/train.parquet"


def test_a_trial_is_made_again_by_its_limit():
    assert how_to_make(Path("results"), ["dev/quiz-first8"]).endswith("anchorqa run dev/quiz --limit 8")
