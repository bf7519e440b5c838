"""Texts that are longer than a reader has room for."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_models import passage, question

from anchorqa.contexts.schema import POOLED, citation, quotation
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.sequences import Encoder
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.reader.tokens.words import WordTokenizer

EARLY = "The miller owned a brass lantern."
LATE = "Then the miller hid the lantern in the well."


def filler(first, sentences):
    return " ".join(
        f"Rain fell on day d{day} and nobody went out." for day in range(first, first + sentences)
    )


STORY = f"{filler(0, 200)} {EARLY}\n\n{filler(200, 300)} {LATE} {filler(500, 55)}"  # 5,000 words


def asked(passage=None, evidence=()):
    row = question(["barn", "well"], evidence=list(evidence), text="Where did the miller hide the lantern?")
    return row | {"passage": passage}


def prompted(max_length=100, **prompt):
    form = Format(kind="prompted", max_length=max_length, prompt=Prompt(**prompt))
    return PromptEncoder(WordTokenizer(), form)


def prompt_of(encoder, row):
    return next(encoder.conversations([row]))[0].asked


def read_by(encoder, row):
    return [it for it in next(encoder.readings([row]))[0] if it["kept"]]


def encoder_with_room(room):
    encoder = Encoder(WordTokenizer(), Format())
    encoder.room = room
    return encoder


@pytest.mark.parametrize("prompt", [{}, {"best_last": True}, {"score": "letter"}, {"pieces": 1}])
def test_a_long_passage_is_read_by_its_best_parts_in_their_order(prompt):
    row = asked(STORY, [passage("Wells hold water.", POOLED)])
    encoder = prompted(**prompt)
    text = prompt_of(encoder, row)
    assert text.index(EARLY) < text.index(LATE) and "Wells hold water." in text
    parts = [it["text"] for it in read_by(encoder, row) if it["kind"] == "passage"]
    assert " ".join(parts) in text and LATE in " ".join(parts)
    assert encoder.counts["passage tokens cut"] > 5000


def test_a_passage_that_fits_is_read_as_it_is_written():
    assert prompt_of(prompted(), asked(f"{EARLY}\n\n{filler(0, 5)}")).startswith(
        f"{EARLY}\n\n{filler(0, 5)}\n"
    )


def test_a_reader_without_a_prompt_reads_the_start_of_a_passage():
    (passage,) = read_by(encoder_with_room(29), asked(STORY))
    assert passage["text"][: passage["kept"]] == filler(0, 2)


def test_a_prompt_that_does_not_search_has_the_start_of_a_passage():
    encoder = prompted()
    encoder.searches_passages = False
    assert prompt_of(encoder, asked(STORY)).startswith(filler(0, 8))


@pytest.mark.parametrize("encoder", [prompted(best_last=True), encoder_with_room(100)])
def test_a_pooled_passage_that_is_longer_than_the_room_is_read_and_cited(encoder):
    place = {"document": "mill.md", "section": "Night", "quote_start": 7}
    texts = [f"Night: {filler(0, 40)}", f"Night: {filler(40, 30)} {LATE} {filler(70, 9)}", "Night: The end."]
    read = read_by(encoder, asked(evidence=[passage(text, POOLED) | place for text in texts]))
    (best,) = (it for it in read if LATE in it["text"])
    assert citation(best) == "mill.md, Night" and best["text"].startswith("Night: ")
    assert quotation(best) in texts[1] and best["kept"] == len(best["text"])


def test_with_no_room_for_a_whole_part_the_start_of_the_best_is_read():
    row = asked(f"{filler(0, 3)} {LATE} {filler(3, 30)}")
    assert prompt_of(prompted(19), row).startswith("Then the miller hid the lantern\n")


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(["Well. ", "well ", "氷" * 90, "\n", "It hid! "]), max_size=200),
    st.integers(16, 90),
)
def test_any_passage_fills_no_more_than_the_room(words, max_length):
    text = prompt_of(prompted(max_length), asked("Mill " + "".join(words)))
    assert len(WordTokenizer()(text)["input_ids"]) < max_length


@pytest.mark.parametrize("best_last", [False, True])
def test_passages_of_one_section_share_their_headings(best_last):
    texts = ["Iron: It rusts.", "Tin: It is soft.", "Iron: It is grey."]
    passages = [passage(text, POOLED) | {"quote_start": text.index(":") + 2} for text in texts]
    lines = prompt_of(prompted(best_last=best_last), asked(evidence=passages)).splitlines()[:2]
    assert lines == ["Iron: It rusts. It is grey.", "Tin: It is soft."][:: -1 if best_last else 1]


def test_the_items_of_a_list_do_not_run_together():
    items = [passage(f"Soft metals: {name}") | {"quote_start": 13} for name in ("tin", "lead")]
    assert prompt_of(prompted(), asked(evidence=items)).startswith("Soft metals: tin. lead.")
