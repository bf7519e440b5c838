import pytest

from anchorqa.linking.phrases import MAX_CHARACTERS, load_parser, parse, span_at
from anchorqa.runtime.errors import UserError


def spans(nlp, text):
    (passage,) = parse(nlp, [text])
    return {text[span.start : span.end]: span for span in passage.spans}


def test_a_phrase_loses_its_article_and_pronouns_are_no_mentions(nlp):
    found = spans(nlp, "Which of these is true of the refrigerator door?")
    assert set(found) == {"refrigerator door", "door", "refrigerator"}


def test_a_phrase_reaches_across_of(nlp):
    assert "speed of light" in spans(nlp, "Nothing exceeds the speed of light.")


@pytest.mark.parametrize(
    ("text", "mention", "singular"),
    [
        ("Why do magnets stick?", "magnets", "magnet"),
        ("Magnets attract iron.", "Magnets", "magnet"),
        ("The leaves of a tree are green.", "leaves", "leaf"),
        ("These fungi are decomposers.", "fungi", "fungus"),
        ("Name the three states of matter.", "states of matter", "state of matter"),
    ],
)
def test_a_plural_is_also_looked_up_in_the_singular(nlp, text, mention, singular):
    forms = spans(nlp, text)[mention].forms
    assert forms[0] == mention.lower() and singular in forms[1:]


def test_the_first_half_of_a_hyphenated_word_is_no_span(nlp):
    found = spans(nlp, "The star is four light-years away.")
    assert "light-years" in found and "light" not in found


def test_an_option_of_one_word_is_a_span_whatever_its_tag(nlp):
    assert set(spans(nlp, "melting.")) == {"melting"}


@pytest.mark.parametrize("text", ["", " \n", "?", "42", "none of these"])
def test_a_text_without_content_has_no_spans(nlp, text):
    assert spans(nlp, text) == {}


def test_offsets_count_characters_and_sentences_are_numbered(nlp):
    found = spans(nlp, "The 🧊 ice is cold. The water is warm.")
    assert (found["water"].start, found["water"].end, found["water"].sentence) == (23, 28, 1)


def test_context_words_have_no_stop_words(nlp):
    (passage,) = parse(nlp, ["Why is the Sky blue?"])
    assert passage.words == ["sky", "blue"]


def test_a_marked_span_inside_a_token_keeps_its_own_text(nlp):
    span = span_at(nlp("It is cold. It is nonmagnetic."), 21, 29)
    assert (span.forms, span.sentence) == (["magnetic"], 1)


def test_an_overlong_text_is_refused(nlp):
    with pytest.raises(UserError, match="100,001 characters"):
        list(parse(nlp, ["a" * (MAX_CHARACTERS + 1)]))


def test_a_folder_without_a_model_is_refused(nlp, tmp_path):
    with pytest.raises(UserError, match="Correct spacy_model"):
        load_parser(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "Mama Told Me Not to Come",
        "Gone with the Wind",
        "Three Dog Night",
        "Ludwig van Beethoven",
        "Apollo 13",
    ],
)
def test_the_name_of_a_work_or_a_person_is_one_span(nlp, name):
    assert name in spans(nlp, f"When was {name} first heard of?")


def test_a_name_takes_in_no_sentences_first_article_and_no_other_sentence(nlp):
    assert not {"The Sun", "Mars. Venus"} & set(spans(nlp, "The Sun heats the planet Mars. Venus is hotter."))
