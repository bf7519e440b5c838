"""Citations and doubtful keys, with the real NLI model. All notes and questions here are model-written."""

import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from note_files import read

from anchorqa.answering.checking import check_answers
from anchorqa.answering.readings import Case, case_of
from anchorqa.contexts.schema import quotation
from anchorqa.questions.question import Draft, check
from anchorqa.reader.score import score
from anchorqa.reader.verification.claims import Label
from anchorqa.reader.verification.options import with_labels
from anchorqa.reader.verification.sentences import LONGEST_QUOTE, sentences_of
from anchorqa.reader.verification.settings import VerifierStep, Verifying
from anchorqa.reader.verification.verifier import Verifier

pytestmark = pytest.mark.xdist_group("verifier")

YES, NO, UNSAID = Label
SHOP = "The shop sells nails, glue and rope."
GOODS = ["Nails", "Glue", "Rope", "All of these"]
with Path(__file__).with_name("coverage.csv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))


@pytest.fixture(scope="module")
def verifier(verifier_config):
    return Verifier(VerifierStep.of(Verifying(**verifier_config)), None, 1)


def asked(question, options, key=None):
    return check(Draft("here", None, question, options, answer=key), 1)


def passages(*notes):
    return [
        {"kind": "sentence", "source": "notes", "share": None} | ({"text": it} if isinstance(it, str) else it)
        for it in notes
    ]


def checked(verifier, row, answers, *notes):
    """The answer's label and sentences, and the sentences against the key."""
    ((answer, against_key),) = check_answers(verifier, [Case(row, answers, passages(*notes))])
    return answer.label, list(map(quotation, answer.sentences)), list(map(quotation, against_key))


def label(verifier, question, answer, *notes):
    return checked(verifier, asked(question, [answer, "Another"]), [answer], *notes)[0]


def of_markdown(tmp_path, text):
    (tmp_path / "note.md").write_text(text)
    return read(tmp_path / "note.md")[0]


def test_a_note_on_another_thing_covers_nothing(verifier):
    note = "The east gate opens at 7."
    assert label(verifier, "When does the east gate open?", "At 7", note) == YES
    assert label(verifier, "When does the west gate open?", "At 7", note) != YES


@pytest.mark.parametrize(
    ("note", "question", "answer", "expected"),
    [
        ("The pump must not run dry.", "How should the pump be run?", "Dry", NO),
        ("Warm water holds less oxygen.", "True or false: warm water holds more oxygen.", "True", NO),
        ("Warm water holds less oxygen.", "True or false: warm water holds more oxygen.", "False", YES),
        ("A magnet attracts iron.", "Does a magnet attract iron?", "Yes", YES),
        ("A magnet attracts iron.", "Does a magnet attract iron?", "No", NO),
        ("The voltage of an AA cell is 1.5 V.", "What is an AA cell's voltage?", "5.1 V", NO),
        ("Darwin is a city in Australia.", "Who proposed natural selection?", "Darwin", UNSAID),
    ],
)
def test_a_claim_gets_its_label(verifier, note, question, answer, expected):
    assert label(verifier, question, answer, note) == expected


def test_an_item_is_read_under_the_head_of_its_list(verifier, tmp_path):
    notes = of_markdown(tmp_path, "## The student's duties\n\n- book the room\n")
    assert label(verifier, "What must the student do?", "Book the room", *notes) == YES
    assert label(verifier, "What must the tutor do?", "Book the room", *notes) != YES


@pytest.mark.parametrize(
    ("text", "is_covered"),
    [
        ("# Contents\n\n1. The pancreas makes insulin\n2. The liver\n", False),
        ("The pancreas makes insulin ........ 14\n", False),
        ("1. Which organ makes insulin?\n   - A. The liver\n   - B. The pancreas\n", False),
        ("1. Which organ makes insulin?\n   - The liver\n   - The pancreas\n", False),
        ("Which organ makes insulin? a) The liver b) The pancreas\n", False),
        ("Which organ makes insulin?\nA. The liver\nB. The pancreas\n", False),
        ("## Which organ makes insulin?\n\nThe pancreas.\n", True),
    ],
)
def test_contents_and_a_blank_exam_state_nothing(verifier, tmp_path, text, is_covered):
    row = asked("Which organ makes insulin?", ["The liver", "The pancreas"])
    assert (checked(verifier, row, ["The pancreas"], *of_markdown(tmp_path, text))[0] == YES) == is_covered


def test_notes_cover_the_answers_that_they_give_and_no_others(verifier):
    cases = [
        Case(asked(row[question], [row["answer"], row["other option"]]), [row[answer]], passages(row["note"]))
        for question, answer in [
            ("settled", "answer"),
            ("settled", "other option"),
            ("unsettled", "other option"),
        ]
        for row in ROWS
    ]
    covered = np.reshape([it.answer.label == YES for it in check_answers(verifier, cases)], (3, -1))
    assert covered[0].mean() >= 0.9 and not covered[1:].any()


def test_the_fewest_sentences_are_quoted_without_their_context(verifier):
    note = {"text": "Metals: Tin is soft. Iron rusts in wet air. Gold shines.", "quote_start": 8}
    row = asked("Which metal rusts?", ["iron", "tin"])
    assert checked(verifier, row, ["iron"], note) == (YES, ["Iron rusts in wet air."], [])


def test_a_chain_of_links_is_one_citation(verifier):
    first, second = "The old mill was built by Edda Varn.", "Edda Varn was born in Tolbeck."
    notes = "Tolbeck is a port.", first, {"text": second, "via": {"quote": first, "mention": "Edda Varn"}}
    row = asked("Where was the builder of the old mill born?", [])
    assert checked(verifier, row, ["Tolbeck"], *notes) == (YES, [first, second], [])


def test_all_of_these_is_chosen_and_covered_where_each_option_is_stated(verifier):
    class PrefersTheFirst:
        def score(self, rows):
            return [[0, -1, -1, -3] for _ in rows]

    row = asked("What does the shop sell?", GOODS) | {"evidence": [passages(SHOP)] * 4}
    (prediction,) = score(PrefersTheFirst(), [row], verifier=verifier)
    assert np.argmax(prediction["scores"]) == 3
    assert checked(verifier, row, ["All of these"], SHOP) == (YES, [SHOP], [])
    assert checked(verifier, row, ["All of these"], "The shop sells nails.")[0] != YES


@pytest.mark.parametrize(
    ("last", "labels", "scores", "winner"),
    [
        ("All of these", [YES, UNSAID, NO], [-9, -8, -7, 0], 2),
        ("All of these", [YES, YES, UNSAID], [-2, -3, -3, -1], 3),
        ("All of these", [YES, YES, UNSAID], [-1, -3, -3, -2], 0),
        ("All of these", [YES, UNSAID, UNSAID], [-4, -9, -9, 0], 0),
        ("None of these", [NO, NO, NO], [0, -1, -1, -9], 3),
        ("None of these", [NO, YES, NO], [-5, -4, -5, 0], 1),
        ("None of these", [UNSAID, UNSAID, NO], [-5, -4, -5, 0], 3),
        ("All of them died", [YES, YES, YES, UNSAID], [0, -1, -1, -1], 0),
    ],
)
def test_an_option_about_the_others_follows_from_their_labels(last, labels, scores, winner):
    assert (
        with_labels(asked("Which?", [*GOODS[:3], last]), np.array(scores, float), labels).argmax() == winner
    )


def test_any_number_of_options_are_chosen_by_their_labels():
    row = asked("What is sold? Select all that apply.", ["a", "b", "c", "d"])
    scores = with_labels(row, np.array([0, -0.1, -9, -9]), [NO, UNSAID, YES, UNSAID])
    assert (scores == scores.max()).tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("question", "options", "key", "answers", "is_doubtful"),
    [
        ("When does the east gate open?", ["At 7", "At 9"], "B", ["At 7"], True),
        ("When does the east gate open?", ["At 7", "At 9"], "B", ["At 9"], True),
        ("When does the east gate open?", ["At 7", "At 9"], "A", ["At 9"], False),
        ("When does the east gate open?", [], "At 9", ["At 7"], True),
        ("Who holds the key?", ["The warden", "The cook"], "B", ["The warden"], False),
        ("What does the shop sell?", GOODS, "D", ["Nails"], False),
        ("What does the shop sell?", GOODS, "A", ["Glue"], False),
        (
            "What does the shop sell? (Choose two.)",
            ["Nails", "Milk", "Rope"],
            "A, B",
            ["Nails", "Rope"],
            True,
        ),
    ],
)
def test_a_key_is_doubtful_only_where_the_notes_speak_against_it(
    verifier, question, options, key, answers, is_doubtful
):
    notes = "The east gate opens at 7.", SHOP
    against_key = checked(verifier, asked(question, options, key), answers, *notes)[2]
    assert against_key == [notes["shop" in question]] * is_doubtful


def test_the_reader_is_asked_only_in_doubt_and_can_overrule(verifier, monkeypatch):
    class SaysNo:
        def log_odds_of_yes(self, questions):
            prompts.extend(questions)
            return [-20.0] * len(questions)

    prompts = []
    doubtful = (
        "What may a court do with a forced contract?",
        "Cancel it",
        "A court can set a forced contract aside.",
    )
    assert label(verifier, *doubtful) == YES
    monkeypatch.setattr(verifier, "reader", SaysNo())
    assert label(verifier, "What does the shop sell?", "Nails", SHOP) == YES and not prompts
    assert label(verifier, *doubtful) == UNSAID and '"Cancel it"' in prompts[0]
    # It also tells a contradiction from a text about another thing.
    assert label(verifier, "When does the west gate open?", "At 7", "The east gate opens at 7.") == UNSAID


def test_only_text_that_was_read_for_a_sole_winner_is_verified():
    row = asked("Which?", ["tin", "iron"])
    read = [{"text": "Iron is grey. It rusts.", "kept": 13}, {"text": "Tin is soft.", "kept": 0}]
    assert [it["text"] for it in case_of(row, "B", [[[], read]]).passages] == ["Iron is grey."]
    assert case_of(row, "A;B", [[read, read]]).passages == []


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(["Iron", "rusts.", "It", "\n", "10^3", "x" * 450, "word " * 120]), max_size=12)
)
def test_a_quotation_is_exact_and_fits_a_cell(words):
    text = " ".join(words)
    quotes = [quotation(it) for it in sentences_of({"text": f"Notes: {text}", "quote_start": 7})]
    assert all(quote in text and len(quote) <= LONGEST_QUOTE for quote in quotes)
    assert "".join("".join(quotes).split()) == "".join(text.split())
