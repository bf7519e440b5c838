"""What is cited and recorded of a reader with `unsure`, and of the one that answers first."""

import json
from types import SimpleNamespace

from planning import planned

from anchorqa.answering.answerer import as_row
from anchorqa.answering.voting import Round
from anchorqa.evaluation.training_data import models_behind
from anchorqa.reader.score import ScorerStep


def plan_of(readers, members):
    ensemble = {"dataset": "sample", "members": [{"reader": name} for name in members]}
    return planned({"readers": readers, "ensembles": {"mine": ensemble}})


def test_evidence_is_cited_only_where_the_second_reader_was_asked():
    def contexts(_, rows):
        return [row | {"evidence": [[{"text": "Iron rusts."}]] * 2} for row in rows], {}

    def predict(_, rows):
        return [{"id": row["id"], "scores": [9 if row["question"] == "Sure?" else 0, 0]} for row in rows]

    scorers = SimpleNamespace(gatherer=SimpleNamespace(contexts=contexts), predict=predict)
    asked = Round(scorers, [as_row(1, "Sure?", ["a", "b"]), as_row(2, "Unsure?", ["a", "b"])])
    asked.predictions(ScorerStep(kind="m:C", evidence="notes", first=ScorerStep(kind="m:D"), below=0.95))
    assert {name: len(given) for name, given in asked.given.items()} == {"1": 0, "2": 1}


def test_the_first_readers_corpus_and_wiki_are_behind_the_result():
    second = {"kind": "nli", "evidence": "default_none", "unsure": {"reader": "first"}}
    plan = plan_of({"first": {"kind": "similarity", "evidence": "linked"}, "second": second}, ["second"])
    settings = json.loads(plan.ensembles.settings("mine", ""))
    assert (settings["corpora"], settings["wiki"]) == (["sample"], "sample")


def test_readers_after_bm25_on_other_corpora_do_not_share_predictions():
    readers = {"wider": {"kind": "bm25", "evidence": "default_articles"}}
    readers |= {f"after_{it}": {"kind": "nli", "unsure": {"reader": it}} for it in ("bm25", "wider")}
    voters = plan_of(readers, ["after_bm25", "after_wider"]).ensembles.voters("mine")
    assert len({predictor.name for predictor, _ in voters}) == 2


def test_the_first_readers_model_gets_its_note_on_training_data(tmp_path):
    (tmp_path / "origin.json").write_text('{"model": "google/flan-t5-base"}')
    step = ScorerStep(kind="m:C", first=ScorerStep(kind="prompted", files={"model": str(tmp_path)}))
    recipe = SimpleNamespace(members=[step])
    summary = SimpleNamespace(members=[], evidence_models=[], training_data={}, recipe=recipe)
    summary.sources, summary.dataset = [], "my_quiz"
    assert "google/flan-t5-base" not in models_behind(summary)  # its note is about ARC and two other sets
    summary.dataset = "arc_easy"
    assert models_behind(summary)["google/flan-t5-base"].startswith("HAS SEEN THE TEST")
