"""Sets of options and short answers are scored as such."""

import numpy as np
import pytest
from finished import Finished

from anchorqa.evaluation.compare import Result, describe
from anchorqa.evaluation.scoring import credits
from anchorqa.evaluation.short_answers import exact_match, f1
from anchorqa.questions.schema import ANY_NUMBER


@pytest.mark.parametrize(
    ("text", "accepted", "match", "overlap"),
    [
        ("The Blue-Loop!", ["blueloop"], 1, 1),
        ("Hoboken, New Jersey", ["Paris", "Hoboken"], 0, 0.5),
        ("New New York", ["New York"], 0, 0.8),
        ("", ["The"], 0, 0),
    ],
)
def test_short_answers_are_scored_as_in_squad(text, accepted, match, overlap):
    assert (exact_match(text, accepted), f1(text, accepted)) == (match, pytest.approx(overlap))


@pytest.mark.parametrize(
    ("choose", "scores", "credit"),
    [
        (2, [3, 1, 2], 1),
        (2, [3, 2, 1], 0),
        (2, [1, 1, 1], 0),
        (ANY_NUMBER, [0, -5, -0.5], 1),
        (ANY_NUMBER, [0, -5, -1], 0),
    ],
)
def test_several_options_are_right_only_as_a_whole_set(choose, scores, credit):
    assert credits([np.array(scores)], [{"labels": list("ABC"), "answer": "A;C", "choose": choose}]) == [
        credit
    ]


def test_a_set_has_its_own_chance_and_is_written_with_all_its_labels(tmp_path):
    run = Finished(tmp_path, ["A;C"], labels="ABCD", choose=2)
    result, written = run.ensemble([run.member([[3, 0, 2, 1]])])
    assert (result["accuracy"], result["chance"], written) == (1, 1 / 6, "q0,A;C\n")


def test_members_vote_on_a_short_answer_and_runs_are_paired_by_f1(tmp_path):
    run = Finished(tmp_path, ["Ada Byron"] * 2, labels="A", options=[""], answers=["Ada Byron"])

    def writing(*texts, weight=1):
        return run.member([{"scores": [0], "text": text, "is_bare": True} for text in texts], weight)

    members = [writing("Bob", "Ada", weight=1.5), writing("Ada Byron", "Eve"), writing("ada byron.", "Max")]
    result, written = run.ensemble(members, "b")
    assert written == "q0,Ada Byron\nq1,Ada\n"
    assert (result["accuracy"], result["short_answers"]["f1"]["accuracy"]) == (0.5, pytest.approx(5 / 6))
    assert [member["accuracy"] for member in result["members"]] == [0, 0.5, 0.5]
    run.ensemble(members[:1], "a")
    assert "A 33.3%, B 83.3%, B - A +50.0" in describe(
        *(Result.read(tmp_path / "ensemble" / it) for it in "ab")
    )
