from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchorqa.retrieval.splitting import split_sentences
from anchorqa.retrieval.wiki import TOO_SHORT, article_passages, article_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ice melts at 0.5 °C.", "Water boils."],
        ["J. Dalton and Dr. Curie (see Fig. 2) agreed.", '"Why?"', "Nobody knows!"],
        ["Water boils at 373 K.", "Ice melts at 273 K.", "Nitrogen boils far lower."],
        ["In 1803 J. Dalton weighed 5 N.", "Nobody believed him."],
        ["Oranges have vitamin C.", "It is an acid, e.g. in lemons."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences


@given(st.text('aB. !?"(', max_size=40))
def test_splitting_loses_no_word(text):
    assert " ".join(split_sentences(text)).split() == text.split()


def test_a_wikis_passage_starts_with_its_title_and_heading_and_what_it_lacks_is_counted():
    counts = Counter()
    lead = "It is a grey metal.\nToo short.\nIt rusts in wet air.\n"
    article = {"title": "Iron", "text": f"{lead}Ships are made of it."}
    article["headings"] = [{"start": len(lead), "text": "Uses"}]
    rows = article_passages(article, "articles", counts, max_words=20)
    assert [(row["text"], row["section"], row["quote_start"]) for row in rows] == [
        ("Iron: It is a grey metal. It rusts in wet air.", None, 6),
        ("Iron > Uses: Ships are made of it.", "Uses", 13),
    ]
    assert counts[TOO_SHORT] == 1


@pytest.mark.parametrize(("part", "count"), [("articles", 2), ("abstracts", 1)])
def test_articles_that_were_stored_without_headings_give_their_sentences(part, count):
    lead, body = "Iron is a grey metal.", "It rusts in wet air."
    article = {"title": "Iron", "text": f"{lead}\nUses\n{body}", "abstract_end": len(lead)}
    expected = [{"text": text, "title": "Iron", "section": None} for text in (lead, body)]
    assert list(article_sentences(article, part, Counter())) == expected[:count]
