"""The paper's preset as the planner resolves it."""

import json
from collections import Counter
from pathlib import Path

import pytest
from planning import planned

from anchorqa.config.layers import Layer
from anchorqa.config.merging import extended
from anchorqa.config.schema import Wiki
from anchorqa.linking.settings import CandidateRanking

ROOT = Path(__file__).parents[2]
DEFAULTS, PRESET = Layer.read(ROOT / "config.yaml"), Layer.read(ROOT / "workflow/presets/paper.yaml")
C, E, B = "arc_challenge", "arc_easy", "openbookqa"


@pytest.fixture(scope="module")
def plan():
    return planned(ROOT / "workflow/presets/paper.yaml")


def predictors(plan, name):
    return [voter.predictor for voter in plan.ensembles.voters(name)]


def chain(plan, checkpoint):
    """The training jobs that lead to a checkpoint, the first one first."""
    if not checkpoint.startswith("results/checkpoints/"):
        return []
    job = plan.readers.trainings.named(Path(checkpoint).name)
    return [*chain(plan, job.start), job]


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        (
            C,
            {
                ("encoder", (C,), 1): 7,
                ("gpt", (C,), 1): 8,
                ("encoder", (C, E, B), 3): 12,
                ("encoder", (C, E), 3): 1,
            },
        ),
        (E, {("encoder", (E,), 1): 11, ("encoder", (C, E, B), 1): 7}),
        (B, {("encoder", (C, E, B), 1): 5}),
    ],
)
def test_members_counts_and_weights(plan, dataset, expected):
    voters = plan.ensembles.voters(f"paper_{dataset}")
    members = predictors(plan, f"paper_{dataset}")
    assert Counter((m.reader.kind, m.trained_on[1:], weight) for m, weight in voters) == expected
    assert len({member.model for member in members}) == len(members) == {C: 28, E: 18, B: 5}[dataset]
    assert {json.loads(chain(plan, m.model)[-1].settings)["drop"][-1] for m in members} == {
        0.546 * (dataset == B)
    }
    assert plan.ensembles.wikis(voters, dataset) == []


def test_nothing_is_trained_twice(plan):
    challenge, easy = ({m.model for m in predictors(plan, f"paper_{name}")} for name in (C, E))
    assert len(challenge & easy) == 7
    runs = [[predictors(plan, f"paper-row{number}-{name}") for name in (C, E, B)] for number in (1, 2, 3)]
    columns = [{member.model for run in column for member in run} for column in runs]
    assert [len(column) for column in columns] == [9, 9, 3]
    assert {tuple(it.reader.seed for it in run) for column in runs for run in column} == {(0, 1, 2)}
    (first,) = {chain(plan, checkpoint)[0].train for column in columns for checkpoint in column}
    assert first == ("results/questions/race/train.parquet",)
    assert len({plan.readers.trainings.chain(it)[-1] for column in columns for it in column}) == 1


def test_no_laptop_cap_reaches_the_preset(plan):
    for member in (member for name in (C, E, B) for member in predictors(plan, f"paper_{name}")):
        jobs = [json.loads(job.settings) for job in chain(plan, member.model)]
        is_gpt = member.reader.kind == "gpt"
        assert [job["schedule"]["epochs"] for job in jobs] == [*[1] * is_gpt, 5, 8]
        for job in jobs:
            assert (job["max_questions"], job["max_dev_questions"], job["form"]["max_length"]) == (
                None,
                None,
                512,
            )
            assert (job["schedule"]["batch_size"], job["schedule"]["learning_rate"]) == (
                (8, 6.25e-5) if is_gpt else (24, 2e-5)
            )
    for name, reader in extended(PRESET.content, ["readers"])["readers"].items():
        inherited = DEFAULTS.content["reader_defaults"].keys() & dict(plan.config.readers[name]).keys()
        assert reader.keys() >= inherited, name
        assert reader["first_stage"].keys() >= DEFAULTS.content["reader_defaults"]["first_stage"].keys(), name
    wiki = plan.config.wikis["enwiki"]
    assert wiki == Wiki(
        dump=wiki.dump, date=wiki.date, shards=wiki.shards, vectors={"ntee": {"centre": False}}
    )


def test_the_preset_changes_no_default():
    for section, entries in PRESET.content.items():
        assert not entries.keys() & DEFAULTS.content[section].keys()


def test_the_papers_linker_ranks_by_its_three_signals_and_has_none_of_our_additions(plan):
    linker = plan.config.linkers["paper"]
    assert linker.weights.model_dump() == {"commonness": 0, "salience": 1, "similarity": 1, "coherence": 1}
    additions = linker.only(CandidateRanking).model_dump(
        exclude={"weights", "candidates", "pooling", "title_floor_share"}
    )
    assert len(additions) == 8 and not any(additions.values())
    skipgram = plan.config.wikis["enwiki"].vectors.skipgram
    assert (skipgram.dimensions, skipgram.window, skipgram.anchor_words) == (300, 10, False)
