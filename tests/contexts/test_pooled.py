from collections import Counter

import numpy as np
import pytest

from anchorqa.contexts.gather import Findings
from anchorqa.contexts.pooled import PoolChoice, PooledSentences
from anchorqa.models.encoders import SentenceEncoder

# The query's direction is 0 degrees.
DEGREES = {"best": 10, "the best.": 12, "second": -40, "third": 70, "Is it a question?": 0}


class Angles(SentenceEncoder):
    def __init__(self, *_, **__):
        pass

    def encode(self, texts, **_):
        angles = np.radians([DEGREES.get(text, 0) for text in texts])
        return np.array([np.cos(angles), np.sin(angles)]).T


def test_all_options_get_the_best_distinct_statements_of_any_corpus(monkeypatch):
    monkeypatch.setattr("anchorqa.models.encoders.SentenceEncoder", Angles)
    counts = Counter()
    source = PooledSentences(PoolChoice(sentences=2), None, 1, counts)
    rankings = [
        [("books", "third"), ("books", "the best.")],
        [("books", "Is it a question?")],
        [("books", "second"), ("wiki", "best")],
    ]
    (by_option,) = source.gather([Findings({"question": "Why?", "options": list("abc")}, rankings, [])])
    assert by_option == [[{"source": "wiki", "text": "best"}, {"source": "books", "text": "second"}]] * 3
    assert counts["dropped as a near repeat"] == 1


def test_shared_words_change_the_order_and_not_the_choice(monkeypatch):
    monkeypatch.setattr("anchorqa.models.encoders.SentenceEncoder", Angles)
    for text, degrees in {"iron": 0, "wood": 30, "magnets attract iron": 60, "magnets attract": 90}.items():
        monkeypatch.setitem(DEGREES, text, degrees)
    ranking = [("books", text) for text in ("wood", "magnets attract", "iron", "magnets attract iron")]
    findings = Findings({"question": "What do magnets attract?", "options": ["iron", "tin"]}, [ranking], [])
    source = PooledSentences(PoolChoice(sentences=3, by_words=True), None, 1, Counter())
    ((texts,),) = source.gather([findings])
    assert [it["text"] for it in texts] == ["iron", "magnets attract iron", "wood"]


@pytest.mark.parametrize(
    "pair",
    [
        ("Metals > Melting points: tin; 232", "Metals > Melting points: lead; 327"),
        ("Metals: tin; solid", "Metals: lead; solid"),
        ("It melts at 39.", "It melts at −39."),
        ("It weighs 1.5 g.", "It weighs 15 g."),
        ("Use C.", "Use C++."),
        ("Burn CO.", "Burn Co."),
        ("Ann beat Bo.", "Bo beat Ann."),
    ],
)
def test_sentences_that_an_encoder_finds_alike_stay_if_their_facts_differ(monkeypatch, pair):
    monkeypatch.setattr("anchorqa.models.encoders.SentenceEncoder", Angles)
    findings = Findings({"question": "Why?", "options": ["a"]}, [[("notes", text) for text in pair]], [])
    ((texts,),) = PooledSentences(PoolChoice(), None, 1, Counter()).gather([findings])
    assert {it["text"] for it in texts} == set(pair)
