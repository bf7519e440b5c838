"""Users' classes at the three seams, and what is said when they go wrong."""

import math
import re

import numpy as np
import pytest

from anchorqa.contexts.gather import Gathering, LoadedSources, SourceStep
from anchorqa.reader.score import ScorerStep, score, where_unsure
from anchorqa.retrieval.retrieve import SearchStep, retrieve
from anchorqa.runtime.errors import UserError

QUESTION = {"id": "q", "question": "?", "labels": ["A", "B"], "options": ["tin", "iron"], "answer": "B"}
MODULE = """
class Returns:
    def __init__(self, value, threads):
        self.value, self.threads = value, threads

    def gather(self, batch):
        return self.value
"""


class Returns:
    def __init__(self, value):
        self.value = value

    def retrieve(self, questions, links):
        self.seen = questions
        return self.value

    def score(self, contexts):
        self.seen = contexts
        return self.value


@pytest.fixture(autouse=True)
def users_module(tmp_path, monkeypatch):
    (tmp_path / "users_steps.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)


def retrieved(retriever):
    return list(
        retrieve(
            retriever, SearchStep(kind="m:C", depth=1, within_links=False, sentences=None), [QUESTION], {}
        )
    )


def gathered(value):
    step = SourceStep(kind="users_steps:Returns", settings={"value": value}, piece_kind="fact", share=2.0)
    (row,) = LoadedSources(Gathering(corpora=[], k=0, sources=[step])).contexts(
        [QUESTION], iter([[], []]), {}
    )
    return row


def test_hits_are_cut_to_the_depth_and_the_key_is_hidden():
    retriever = Returns(
        [[{"sentences": ["a", "b"], "scores": np.array([2, 1])}, {"sentences": [], "scores": []}]]
    )
    assert [(row["option"], row["sentences"], row["scores"]) for row in retrieved(retriever)] == [
        ("A", ["a"], [2.0]),
        ("B", [], []),
    ]
    assert retriever.seen[0]["answer"] is None


def test_passages_get_their_kind_and_share_and_the_table_keeps_the_key():
    row = gathered([[[], [{"text": "Iron rusts."}]]])
    assert row["evidence"] == [[], [{"kind": "fact", "source": "fact", "text": "Iron rusts.", "share": 2.0}]]
    assert row["answer"] == "B"


def test_an_array_will_do_for_scores():
    scorer = Returns(np.array([[0, 1]]))
    assert list(score(scorer, [QUESTION])) == [{"id": "q", "scores": [0.0, 1.0]}]
    assert scorer.seen[0]["answer"] is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: retrieved(Returns(None)), "each of 1 questions, and got None"),
        (lambda: retrieved(Returns([[["a"], ["b"]]])), 'question q, option A: expected {"sentences"'),
        (
            lambda: retrieved(Returns([[{"sentences": ["a"], "scores": []}] * 2])),
            "each of 1 sentences, and got 0",
        ),
        (lambda: gathered([[[]]]), "question q: expected a list with an item for each of 2 options"),
        (lambda: gathered([[["a"], []]]), 'expected a list of {"text"'),
        (lambda: list(score(Returns([[1]]), [QUESTION])), "each of 2 options, and got 1"),
        (
            lambda: list(score(Returns([[1, math.nan]]), [QUESTION])),
            "question q: every score must be a finite",
        ),
        (lambda: list(score(Returns([[1, None]]), [QUESTION])), "question q: every score must be a finite"),
    ],
)
def test_a_result_of_the_wrong_shape_is_refused_with_its_place(call, message):
    with pytest.raises(UserError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    ("kind", "method", "settings", "message"),
    [
        ("Return", "gather", {}, "has no class 'Return'"),
        ("Returns", "score", {}, "has no method 'score'"),
        ("Returns", "gather", {}, "missing a required argument: 'value'"),
        ("Returns", "gather", {"value": 1, "vlaue": 1}, "unexpected keyword argument 'vlaue'"),
    ],
)
def test_a_class_that_cannot_be_made_is_named(kind, method, settings, message):
    given = {"kind": f"users_steps:{kind}", "settings": settings}
    step = ScorerStep(**given) if method == "score" else SourceStep(**given, piece_kind="fact", share=1)
    with pytest.raises(UserError, match=message):
        step.load(threads=1)


def test_a_second_reader_is_asked_only_where_the_first_is_unsure():
    """The first reader's probabilities are 0.953, 0.948, 0.5, and none."""
    first = [
        {"id": "sure", "scores": [3.0, 0]},
        {"id": "less", "scores": [0, 2.9]},
        {"id": "tied", "scores": [0, 0]},
    ]
    first.append({"id": "bare", "scores": [0, -5.0], "is_bare": True})
    contexts = [QUESTION | {"id": row["id"]} for row in first]
    second = Returns([[7, 0]] * 3)
    both = where_unsure(ScorerStep(kind="m:C", below=0.95), contexts, first, lambda rows: score(second, rows))
    assert [row["id"] for row in second.seen] == ["less", "tied", "bare"]
    assert [row["scores"][0] for row in both] == [3, 7, 7, 7]
