"""Citations and `covered`, with the real judge. The notes and questions of coverage.csv are model-written."""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorqa.answering.claims import LONGEST_QUOTE, Case, sentences_of
from anchorqa.answering.judge import Judge
from anchorqa.answering.readings import case_of
from anchorqa.contexts.schema import quotation
from anchorqa.evaluation.settings import Judging


@pytest.fixture(scope="module")
def cite(judge_model):
    judge = Judge(judge_model, Judging().threshold, 1)

    def quoted(question, options, *texts):
        """The first option is the one that was chosen."""
        passages = [text if isinstance(text, dict) else {"text": text} for text in texts]
        (passage,) = judge.cite([Case({"question": question, "options": options}, 0, passages)])
        return passage and quotation(passage)

    return quoted


with Path(__file__).with_name("coverage.csv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))
NOTES = [row["note"] for row in ROWS]


def test_the_note_that_settles_a_question_is_cited(cite):
    assert [cite(row["settled"], [row["answer"], row["other option"]], *NOTES) for row in ROWS] == NOTES


def test_a_right_guess_is_not_dressed_with_a_note_on_the_same_subject(cite):
    assert not any(cite(row["unsettled"], [row["other option"], row["answer"]], row["note"]) for row in ROWS)


def test_a_note_that_names_another_option_does_not_cover_the_chosen_one(cite):
    assert not any(cite(row["settled"], [row["other option"], row["answer"]], row["note"]) for row in ROWS)


def test_a_sentence_that_only_names_the_answer_is_not_cited(cite):
    assert (
        cite("Who proposed natural selection?", ["Darwin", "Mendel"], "Darwin is a city in Australia.")
        is None
    )


def test_one_sentence_of_a_passage_is_quoted_without_its_context(cite):
    passage = {
        "text": "Metals: Tin is soft. Iron is grey. It rusts in wet air. Gold shines.",
        "quote_start": 8,
    }
    assert cite("Which metal rusts?", ["iron", "tin"], passage) == "It rusts in wet air."


def test_all_of_these_needs_two_true_options(cite):
    asked = "Which metal does a magnet attract?", ["All of these", "iron", "nickel", "cobalt"]
    assert cite(*asked, "A magnet attracts iron.") is None
    assert cite(*asked, "A magnet attracts iron.", "A magnet attracts the metal nickel.")


def test_a_yes_or_no_need_not_stand_in_the_notes(cite):
    notes = "Ice is cold.", "A magnet attracts iron."
    assert cite("Does a magnet attract iron?", ["Yes", "No"], *notes) == notes[1]
    assert cite("Do whales lay eggs?", ["No", "Yes"], *notes) is None


@pytest.mark.parametrize(
    ("question", "note", "right", "wrong"),
    [
        ("What is an AA cell's voltage?", "The voltage of an AA cell is 1.5 V.", "1.5 V", "5.1 V"),
        ("What is the charge of a nitride ion?", "The charge of a nitride ion is -3.", "-3", "3"),
        ("How fast does light travel?", "Light travels at 300,000 km/s.", "300000 km/s", "300 km/s"),
        ("Which language did Stroustrup create?", "Stroustrup created the language C++.", "C++", "C#"),
        ("Does a magnet attract iron?", "A magnet attracts iron.", "Yes", "No"),
        ("A magnet attracts copper.", "A magnet does not attract copper.", "False", "True"),
        (
            "Which metal does a magnet attract?",
            "A magnet attracts iron, a metal of many uses.",
            "iron",
            "None of these",
        ),
        (
            "What is the capital of France?",
            {"text": "Lyon trip: The capital of France is Paris.", "quote_start": 11},
            "Paris",
            "Lyon",
        ),
    ],
)
def test_a_note_covers_the_answer_that_it_gives_and_not_a_like_one(cite, question, note, right, wrong):
    assert cite(question, [right, wrong], note)
    assert cite(question, [wrong, right], note) is None


def test_which_is_not_needs_a_sentence_that_denies(cite):
    notes = "A magnet attracts the metal iron.", "A magnet does not attract the metal copper."
    assert cite("Which metal is not attracted by a magnet?", ["iron", "copper"], *notes) is None
    assert cite("Which metal is not attracted by a magnet?", ["copper", "iron"], *notes) == notes[1]


def test_only_text_that_was_read_for_a_sole_winner_is_judged():
    read = [{"text": "Iron is grey. It rusts.", "kept": 13}, {"text": "Tin is soft.", "kept": 0}]
    assert [it["text"] for it in case_of({}, [0, 1], [[[], read]]).passages] == ["Iron is grey."]
    assert case_of({}, [1, 1], [[read, read]]).passages == []


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(["Iron", "rusts.", "It", "\n", "10^3", "x" * 450, "word " * 120]), max_size=12)
)
def test_a_quotation_is_exact_and_fits_a_cell(words):
    text = " ".join(words)
    quotes = [quotation(it) for it in sentences_of({"text": f"Notes: {text}", "quote_start": 7})]
    assert all(quote in text and len(quote) <= LONGEST_QUOTE for quote in quotes)
    assert "".join("".join(quotes).split()) == "".join(text.split())
