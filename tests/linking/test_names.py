"""Titles, redirects and letter case, from a dump to the links."""

import numpy as np
import pytest
from wikipedia.exports import Built, export, page, write

from anchorqa.entities.lookup import PROJECTION, VECTORS
from anchorqa.linking.linker import Linker, Tables
from anchorqa.linking.settings import CandidateRanking
from anchorqa.runtime.tables import write_rows
from anchorqa.wikipedia import names
from anchorqa.wikipedia.letter_case import letter_case

UNLINKED = ["Fungus", "Alga", "Larva", "Genus", "Sodium chloride", "Mercury (planet)", "Water"]
PAGES = [
    page("HIV/AIDS", "A disease."),
    page("Turkey", "A country."),
    page("Turkey (bird)", "A bird."),
    page("News", "He has [[HIV/AIDS|AIDS]]. We saw [[Turkey]] and ate [[Turkey (bird)|turkey]]. " * 9),
    page("Table salt", redirect="Sodium chloride"),
    page("SUN", redirect="Sun"),
    page("Sun", "A star."),
    page("Hot water (band)", "A band."),
    *(page(title, "Text.") for title in UNLINKED),
]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    built = Built(folder, [write(folder / "dump.xml", export(PAGES))])
    names.main(*map(built.path, ["pages", "articles", "anchors", "names"]), threads=1, memory_mb=1000)
    write_rows(built.path("vectors"), VECTORS, [])
    write_rows(
        built.path("projection"), PROJECTION, [{"weights": row, "bias": 0} for row in np.eye(2).tolist()]
    )
    return built


def linked(wiki, nlp, text, **settings):
    tables = Tables(*map(wiki.path, ["anchors", "vectors", "vectors", "projection", "vectors", "names"]))
    (links,) = Linker(CandidateRanking(**settings), tables).link_texts(nlp, [text])
    return [link.title for link in links if link.linked]


@pytest.mark.parametrize(
    ("text", "title"),
    [("fungi", "Fungus"), ("algae", "Alga"), ("larvae", "Larva"), ("genera", "Genus"), ("Fungi", "Fungus")],
)
def test_an_irregular_plural_is_a_mention_of_its_singular(wiki, nlp, text, title):
    assert linked(wiki, nlp, text) == [title]


def test_a_title_and_a_redirect_link_to_an_article_that_has_no_anchors(wiki, nlp):
    text = "Is table salt the same as sodium chloride?"
    assert linked(wiki, nlp, text) == ["Sodium chloride"] * 2
    assert linked(wiki, nlp, text, title_anchors=0) == []


def test_a_title_less_its_brackets_is_a_candidate(wiki, nlp):
    assert linked(wiki, nlp, "We saw Mercury.", floor=0) == ["Mercury (planet)"]


def test_a_word_is_not_the_acronym_that_is_spelled_like_it(wiki, nlp):
    assert linked(wiki, nlp, "Hearing aids make sounds louder.", floor=0) == []
    assert linked(wiki, nlp, "Hearing aids make sounds louder.", floor=0, letter_case=False) == ["HIV/AIDS"]
    assert linked(wiki, nlp, "What causes AIDS?", floor=0) == ["HIV/AIDS"]


def test_letter_case_picks_among_the_anchors(wiki, nlp):
    assert linked(wiki, nlp, "They like the turkey.", floor=0) == ["Turkey (bird)"]
    assert linked(wiki, nlp, "They like Turkey.", floor=0) == ["Turkey"]


def test_a_phrase_that_is_ruled_out_does_not_hide_the_word_within_it(wiki, nlp):
    assert linked(wiki, nlp, "She boiled the hot water.") == ["Water"]


@pytest.mark.parametrize(
    ("before", "phrase", "case"),
    [
        ("We saw ", "Mercury", "capital"),
        ("", "Mercury", None),
        ('It is hot. "', "Mercury", None),
        ("", "mercury", "lower"),
        ("", "LEDs", "upper"),
        ("in ", "1990", None),
    ],
)
def test_only_a_telling_letter_case_counts(before, phrase, case):
    assert letter_case(before + phrase, len(before), len(before + phrase)) == case


def test_a_title_has_a_lower_floor_than_an_anchor(wiki, nlp):
    assert linked(wiki, nlp, "She boiled the water.") == ["Water"]
    assert linked(wiki, nlp, "She boiled the water.", title_floor_share=1) == []
    assert linked(wiki, nlp, "What causes AIDS?") == []


def test_a_redirect_in_capitals_makes_no_acronym_of_an_ordinary_word(wiki, nlp):
    assert linked(wiki, nlp, "They lay in the sun.") == ["Sun"]
