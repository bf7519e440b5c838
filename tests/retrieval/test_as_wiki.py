"""A user's documents as a wiki."""

import json
from collections import Counter

import pytest
from note_files import read

from anchorqa.linking.matching import Matcher, is_whole_name
from anchorqa.retrieval.as_wiki import AMBIGUOUS, MISSING, pages
from anchorqa.retrieval.outline import Outline
from anchorqa.retrieval.schema import SENTENCES
from anchorqa.runtime.tables import write_rows


@pytest.fixture
def wiki(tmp_path):
    """Each article's anchors as (text or None, target), the redirects, and the counts."""

    def make(files, source="notes"):
        for name, text in files.items():
            (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "notes" / name).write_text(text)
        write_rows(tmp_path / "rows.parquet", SENTENCES, read(tmp_path / source)[0])
        counts, anchors, redirects = Counter(), {}, {}
        for page in pages(tmp_path / "rows.parquet", counts):
            if page["kind"] == "redirect":
                redirects[page["title"]] = page["redirect"]
            else:
                spans = zip(page["starts"], page["ends"], page["targets"], strict=True)
                anchors[page["title"]] = [(end and page["text"][start:end], to) for start, end, to in spans]
        return anchors, redirects, counts

    return make


ANN = "---\naliases: [The Boss]\n---\n# Ann Lee\n\nShe leads.\n\n## Early life\n\nShe grew up in Oslo.\n"


@pytest.mark.parametrize(
    ("name", "link", "target"),
    [
        ("a/lab.md", "[her](../people/ann%20lee.md)", "people/ann lee.md"),
        ("a/lab.md", "[her](/people/Ann%20Lee)", "people/ann lee.md"),
        ("a/lab.md", "[[Ann Lee|her]]", "people/ann lee.md"),
        ("a/lab.md", "[[the boss|her]]", "people/ann lee.md"),
        ("a/lab.md", "[[ann lee#Early life|her]]", "people/ann lee.md > Ann Lee > Early life"),
        ("a/lab.md", "[[ann lee#No such heading|her]]", "people/ann lee.md"),
        (
            "lab.html",
            '<a href="people/ann lee.html#early-life">her</a>',
            "people/ann lee.md > Ann Lee > Early life",
        ),
    ],
)
def test_each_form_of_link_reaches_its_document_or_section(wiki, name, link, target):
    anchors, _, _ = wiki({"people/ann lee.md": ANN, name: f"The lab is run by {link} now."})
    assert anchors[name] == [("her", target)]


def test_titles_file_names_headings_and_aliases_are_names(wiki):
    _, redirects, _ = wiki({"people/a1.md": ANN})
    assert redirects == {
        "a1": "people/a1.md",
        "the boss": "people/a1.md",
        "ann lee": "people/a1.md",
        "early life": "people/a1.md > Ann Lee > Early life",
    }


def test_missing_circular_and_ambiguous_links(wiki):
    files = {
        "a.md": "See [[b]], [[gone]], [the web](https://b.example/b.md) and [[mercury]].",
        "b.md": "See [[a]].",
    }
    files |= {"planets/mercury.md": "It is hot.", "metals/mercury.md": "It is liquid."}
    anchors, redirects, counts = wiki(files)
    assert anchors["a.md"] == [
        ("b", "b.md"),
        ("mercury", "metals/mercury.md"),
        ("mercury", "planets/mercury.md"),
    ]
    assert anchors["b.md"] == [("a", "a.md")]
    assert (counts[MISSING], counts[AMBIGUOUS]) == (1, 1)
    assert {redirects["mercury (1)"], redirects["mercury (2)"]} == {"metals/mercury.md", "planets/mercury.md"}


def test_without_links_the_mentions_of_titles_are_anchors(wiki):
    records = [
        {"title": "Dusk (film)", "text": "Dusk is a film by José Ruiz, who likes sailing."},
        {"title": "Jose Ruiz", "contents": "He made the film Dusk."},
        {"title": "Sailing", "text": "It needs wind.", "aliases": ["yachting"]},
    ]
    anchors, redirects, _ = wiki({"all.jsonl": "\n".join(map(json.dumps, records))})
    assert anchors["Dusk (film)"] == [("José Ruiz", "Jose Ruiz"), (None, "Sailing")]
    assert anchors["Jose Ruiz"] == [("Dusk", "Dusk (film)")]
    assert redirects == {"dusk film": "Dusk (film)", "yachting": "Sailing"}


def test_a_list_of_sentences_is_no_article(wiki):
    assert wiki({"lines.txt": "Ice melts.\nIron rusts."}, "notes/lines.txt")[:2] == ({}, {})


def test_a_section_holds_its_subsections(wiki, tmp_path):
    wiki({"all.md": "## Ann\n\n### Work\n\nShe leads.\n\n### Home\n\nShe sings.\n\n## Bo\n\nHe cooks."})
    outline = Outline(tmp_path / "rows.parquet")
    assert outline.rows["all.md > Ann"] == [range(1), range(1, 2)]
    assert list(map(outline.title_of, range(3))) == [
        "all.md > Ann > Work",
        "all.md > Ann > Home",
        "all.md > Bo",
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("by Jean- Luc GODARD today", ["Jean- Luc GODARD"]),
        ("in New York City and New York", ["New York City", "New York"]),
        ("C++ is not C#", ["C++"]),
        ("two blue loops", ["blue loops"]),
        ("the who and what of The Who", ["The Who"]),
    ],
)
def test_the_longest_names_are_matched_by_their_words(text, found):
    matcher = Matcher(["jean-luc godard", "new york", "new york city", "c++", "blue loop", "the who"])
    assert [text[span.start : span.end] for span in matcher.spans(text)] == found


def test_a_part_of_a_name_is_no_whole_name():
    text = "We met John Smith and Ann in town."
    spans = [(text.index(word), text.index(word) + len(word)) for word in ("John", "Smith", "Ann", "town")]
    assert [is_whole_name(text, *span) for span in spans] == [False, False, True, False]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        (
            "An environment. Use [iron](fe.txt). Go [here](fe.md). Or [here](C%23.md).",
            ["fe.txt", "fe.md", "C#.md"],
        ),
        ("It is in the safe. ~~See the [safe](fe.md).~~", []),
        ("[Top](#top) of the page. It was built by Mira Ortel.", ["Mira Ortel.md"]),
        ("See [it](fe.md?x=1).", ["fe.md"]),
        ('---\ntitle: "Party \\ud83c\\udf89"\naliases: null\n---\nSee [[C]].', ["C.md"]),
        ('---\ntitle: "C:\\UFFFFFFFF"\n---\nSee [[C]].', ["C.md"]),
    ],
)
def test_each_visible_link_is_one_anchor(wiki, text, targets):
    others = dict.fromkeys(["fe.md", "fe.txt", "C.md", "C#.md", "Mira Ortel.md"], "It is short.")
    anchors, redirects, _ = wiki({"a.md": text, **others})
    assert [target for _, target in anchors["a.md"]] == targets and "null" not in redirects


def test_a_note_that_is_named_by_itself_is_an_article(wiki):
    assert wiki({"Kiln.md": "It is hot."}, "notes/Kiln.md")[:2] == ({"Kiln.md": []}, {"kiln": "Kiln.md"})
