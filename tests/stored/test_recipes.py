"""What the releases aca1385 and 7398287 planned keeps its names, and their recipes still open."""

import json
from pathlib import Path

import pytest
from planning import ROOT, planned

from anchorqa.answering.finished import Finished
from anchorqa.evaluation.migration import migrated
from anchorqa.runtime.errors import UserError

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def in_a_runs_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.csv").touch()


def stored_and_planned(release):
    text = (HERE / f"{release}.json").read_text().replace("workflow/sample/", f"{ROOT}/workflow/sample/")
    return json.loads(text), planned(HERE / f"{release}.yaml")


def recipe_of(stored):
    checkpoints = [member["checkpoint"] for member in stored["members"]]
    return migrated(stored["recipe"], stored["format_version"], checkpoints)


def without_users_code(recipe):
    """A user's code is hashed in another way now."""
    return json.loads(recipe.model_dump_json(), object_hook=lambda part: part | {"code": None})


@pytest.mark.parametrize(
    ("release", "reranked", "searched"),
    [("aca1385", "all", ["dense"]), ("7398287", "own", ["own", "joined"])],
)
def test_checkpoints_predictions_and_hits_keep_their_names(release, reranked, searched):
    stored, plan = stored_and_planned(release)
    members = json.loads(plan.ensembles.settings("everything", ""))["members"]
    for key in ("checkpoint", "predictions"):
        assert [member[key] for member in members] == [member[key] for member in stored["members"]]
    evidence = plan.config.evidence
    assert plan.retrieval.reranked(evidence[reranked], "sample", "test") == [stored["reranked"]]
    hits = {name: plan.retrieval.all_hits(evidence[name], "sample", "test") for name in searched}
    assert stored["hits"] in (hits, hits[searched[0]])


def test_a_recipe_of_version_2_migrates_to_the_one_that_is_planned_today():
    stored, plan = stored_and_planned("7398287")
    assert without_users_code(recipe_of(stored)) == without_users_code(
        plan.ensembles.recipe("everything", "")
    )


def test_a_recipe_of_version_1_migrates_to_the_one_that_is_planned_today():
    stored, plan = stored_and_planned("aca1385")
    today = without_users_code(plan.ensembles.recipe("everything", ""))
    for name in ("all", "linked"):
        # Without a table of names these settings do nothing, so an old run is asked with its own links.
        linker = today["evidence"][name]["linker"]
        del linker["files"]["names"]
        for key in ("title_anchors", "title_floor_share", "letter_case"):
            del linker["settings"][key]
    # A table cannot link a new question, so only its links were recorded.
    today["evidence"]["ready"]["linker"] |= {"files": {"code": None}, "settings": {"code": None}}
    assert without_users_code(recipe_of(stored)) == today


@pytest.mark.parametrize("judge", [None, {"model": "mine", "threshold": 9.0}])
def test_a_recipe_of_version_3_loses_its_judge_and_doubt_all(judge):
    today = planned({"verifier": judge and {"ranker": {"model": "./mine"}}}).ensembles.recipe(
        "arc_challenge", ""
    )
    old = json.loads(today.model_dump_json(exclude={"verifier"})) | {
        "judge": judge and judge | {"model": today.verifier.ranker}
    }
    old["members"][1]["settings"]["form"]["prompt"]["doubt_all"] = True
    assert migrated(old, 3, []) == today


def test_a_config_with_a_judge_and_doubt_all_still_loads():
    reader = {"extends": "strong_closed", "prompt": {"doubt_all": True}}
    config = planned({"judge": {"model": "my/ranker", "threshold": 9}, "readers": {"mine": reader}}).config
    assert (config.verifier.ranker.model, config.verifier.threshold) == ("my/ranker", 0.5)
    assert config.readers["mine"].verify_options
    assert planned({"judge": None}).config.verifier is None


def test_a_result_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "ensemble").mkdir()
    (tmp_path / "ensemble/next.json").write_text('{"format_version": 5}')
    with pytest.raises(UserError, match="format version 5"):
        Finished.load(tmp_path, "next")
