import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchorqa.entities.lookup import Projection
from anchorqa.linking.candidates import Candidate, Mention
from anchorqa.linking.passages import Span
from anchorqa.linking.signals import coherences, max_coherences, similarities, unit

IDENTITY = Projection(np.eye(2), np.zeros(2))
UNITS = {"A": np.array([1.0, 0.0]), "B": np.array([0.0, 1.0]), "C": np.array([0.6, 0.8])}
WORDS = {"self": np.array([9.0, 0]), "x": np.array([3.0, 0]), "y": np.array([0, 4.0]), "not": -UNITS["A"]}


def mention(sentence=0, **commonness):
    candidates = [Candidate(title, share, 1.0) for title, share in commonness.items()]
    return Mention(Span(0, 4, sentence, ["self"]), candidates)


def test_similarity_leaves_the_mention_out_of_its_context():
    (found,) = similarities([mention(A=1, B=1, D=1)], ["self", "x", "y", "self"], WORDS, UNITS, IDENTITY, 0)
    assert found == pytest.approx([0.6, 0.8, 0])


def test_a_short_context_keeps_the_mention():
    found = [
        similarities([mention(A=1)], ["self", "y"], WORDS, UNITS, IDENTITY, least)[0][0] for least in (1, 2)
    ]
    assert found == pytest.approx([0, 9 / 97**0.5])


def test_similarity_goes_through_the_projection():
    swap = Projection(np.array([[0.0, 1], [1, 0]]), np.array([0.75, 0]))
    assert similarities([mention(A=1, B=1)], ["x"], WORDS, UNITS, swap, 0)[0] == pytest.approx([0.6, 0.8])


@pytest.mark.parametrize("context", [[], ["self"], ["unknown"], ["not"]])
def test_a_missing_or_negative_similarity_is_zero(context):
    assert similarities([mention(A=1)], context, WORDS, UNITS, IDENTITY, 0) == [[0]]


def test_coherence_stays_within_the_sentence():
    found = coherences([mention(A=0.75, B=0.25), mention(C=1), mention(1, B=1)], [], UNITS)
    assert found == [pytest.approx([0.6, 0.8]), pytest.approx([0.75 * 0.6 + 0.25 * 0.8]), [0]]


def test_a_repeated_mention_does_not_vote_for_itself():
    assert coherences([mention(A=1), mention(A=1)], [mention(A=1)], UNITS) == [[0], [0]]


MENTIONS = st.lists(
    st.builds(
        lambda sentence, shares: mention(sentence, **shares),
        st.integers(0, 1),
        st.dictionaries(st.sampled_from("ABCDE"), st.floats(0.01, 1), min_size=1),
    ),
    max_size=5,
)


@given(MENTIONS, MENTIONS)
def test_coherence_is_the_mean_over_all_pairs(mentions, around):
    line = dict(zip("ABCD", map(unit, np.random.default_rng(0).normal(size=(4, 3))), strict=True))
    for own, found in zip(mentions, coherences(mentions, around, line), strict=True):
        others = [*around, *(it for it in mentions if it.span.sentence == own.span.sentence)]
        others = [it for it in others if it.candidates[0].title != own.candidates[0].title]
        voters = [voter for it in others for voter in it.candidates if voter.title in line]
        for candidate, value in zip(own.candidates, found, strict=True):
            expected = 0
            if voters and candidate.title in line:
                cosines = [line[candidate.title] @ line[voter.title] for voter in voters]
                expected = max(np.average(cosines, weights=[voter.commonness for voter in voters]), 0)
            assert value == pytest.approx(expected, abs=1e-9)


def test_coherence_may_take_the_largest_cosine():
    line = {"A": np.array([1.0, 0]), "B": np.array([0.6, 0.8]), "C": np.array([0, 1.0])}
    found = max_coherences([mention(A=0.9, Unknown=0.1), mention(C=0.9, B=0.1)], [], line)
    assert found == [[0.6, 0], [0, 0.6]]
