"""Ablations and borrowed weights on data sets that lack a split."""

import json
from pathlib import Path

import pytest

from anchorqa.config.layers import Layer
from anchorqa.config.load import load
from anchorqa.plan.ablations import Ablations
from anchorqa.plan.ensembles import Ensembles
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.readers import Readers
from anchorqa.plan.retrieval import Retrieval
from anchorqa.plan.sources import Sources
from anchorqa.runtime.stage import build
from anchorqa.tables import ablation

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
