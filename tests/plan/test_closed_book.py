"""NAME_closed needs no entry in the config."""

import json

import pytest
from planning import planned


def members_of(plan, name):
    return [(predictor.entry, weight) for predictor, weight in plan.ensembles.voters(name)]


@pytest.mark.parametrize("name", ["sample", "arc_challenge", "arc_easy", "openbookqa_trained"])
def test_a_closed_book_baseline_reads_no_evidence_and_is_trained_and_fitted_apart(name):
    plan = planned()
    recipe = plan.ensembles.recipe(f"{name}_closed", "")
    assert not any(entry.searches or entry.linker for entry in recipe.evidence.values())
    whole, baseline = (json.loads(plan.ensembles.settings(it, "")) for it in (name, f"{name}_closed"))
    trained, trained_apart = ([it for it in run["members"] if it["trained_on"]] for run in (whole, baseline))
    assert [it["trained_on"] for it in trained] == [it["trained_on"] for it in trained_apart]
    assert len({it["checkpoint"] for it in trained + trained_apart}) == 2 * len(trained)
    assert (baseline["corpora"], baseline["wiki"], bool(baseline["logit"])) == (
        [],
        None,
        bool(whole["logit"]),
    )


def test_members_that_differ_only_in_their_evidence_become_one_and_bm25_is_left_out():
    readers = {"second": {"kind": "nli", "unsure": {"reader": "default_near"}}}
    members = [{"reader": name} for name in ("default_near", "default_support", "second", "bm25")]
    ensembles = {
        "mine": {"dataset": "sample", "members": members},
        "words": {"dataset": "sample", "members": members[3:]},
    }
    plan = planned({"readers": readers, "ensembles": ensembles})
    assert members_of(plan, "mine_closed") == [("default_near", 3)]
    assert "words_closed" not in plan.config.ensembles


def test_an_entry_of_that_name_wins_and_a_borrower_borrows_from_the_baseline():
    entry = {"dataset": "sample", "members": [{"reader": "default_support"}]}
    own = {"dataset": "sample", "members": [{"reader": "default_closed"}]}
    plan = planned(
        {"ensembles": {"sample_closed": own, "first": entry, "second": entry | {"borrow": "first"}}}
    )
    assert members_of(plan, "sample_closed") == [("default_closed", 1)]
    assert plan.config.ensembles["second_closed"].borrow == "first_closed"


def test_a_member_that_counts_twice_does_so_in_the_baseline():
    members = [{"reader": "strong_checking", "count": 2}]
    plan = planned({"ensembles": {"mine": {"dataset": "sample", "members": members}}})
    assert members_of(plan, "mine_closed") == [("strong_closed", 2)]


@pytest.mark.parametrize(
    ("name", "is_needed"), [("sample", True), ("sample_closed", False), ("stories_closed", True)]
)
def test_the_verifier_is_fetched_only_where_there_is_text_to_cite(name, is_needed):
    overlay = {
        "ensembles": {"stories": {"dataset": "sample_passages", "members": [{"reader": "quick_reading"}]}}
    }
    assert bool(planned(overlay).ensembles.verifier_models(name, "")) == is_needed
    assert not planned(overlay | {"verifier": None}).ensembles.verifier_models(name, "")
