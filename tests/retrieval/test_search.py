"""The stages run as programs, so that this process, which forks, never starts a JVM."""

import json
import math
import random

import pytest
from search_stages import search_in, stage

from anchorqa.linking.schema import LINKS
from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.kinds.bm25 import best_hit
from anchorqa.retrieval import corpus
from anchorqa.retrieval.bulk import is_worthwhile
from anchorqa.retrieval.letters import with_spelt_signs
from anchorqa.retrieval.lexical import query_terms
from anchorqa.retrieval.schema import HITS
from anchorqa.retrieval.schema import SENTENCES as CORPUS
from anchorqa.runtime.tables import read_record, read_rows, write_rows

AWKWARD = 'Is H₂O (water) ice at -5 °C? 🧊 a/b AND "x'
METALS = ["copper wire", "copper copper pipe wall", "iron wire mesh", "tin roof"]
SENTENCES = [*METALS, AWKWARD, "what of it", *(f"tie n{number}" for number in range(200))]
ASKED = {
    "plain": ("wire", "copper"),
    "long": (" ".join(f"w{number}" for number in range(1500)), "copper"),
    "awkward": (AWKWARD, "NOT (ice"),
    "empty": ("What is it?", "the"),
    **{f"tie{number}": ("tie", "tie") for number in range(20)},
}
UNFOLDED = "import anchorqa.retrieval.lucene as lucene; lucene.folded = str"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, java_home):
    folder = tmp_path_factory.mktemp("retrieval")
    (folder / "c.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    corpus.main(corpus.Settings([None]), [folder / "c.txt"], folder / "sentences")
    rows = [{"id": name, "question": q, "options": [o], "labels": ["A"]} for name, (q, o) in ASKED.items()]
    write_rows(folder / "questions", QUESTIONS, rows)
    runs = [stage("index", sentences=folder / "sentences", java=java_home, output=folder / "index")]
    shared = {"search": json.dumps(search_in(folder)), "questions": folder / "questions", "java": java_home}
    runs += [stage("retrieve", **shared, output=folder / f"hits{count}", threads=count) for count in (1, 8)]
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]
    return folder


@pytest.fixture(scope="module")
def hits(folder):
    return {row["id"]: row for row in read_rows(folder / "hits1", HITS)}


def test_an_index_is_written_without_a_lock(folder):
    names = {file.name for file in (folder / "index").iterdir()}
    assert "segments_1" in names and "write.lock" not in names


def test_scores_are_those_of_bm25(hits):
    # The awkward sentence has eight terms (h2o water ice 5 c 🧊 b x), and "what of it" one.
    documents = [text.split() for text in METALS] + [["?"] * 8, ["what"]] + [["tie", "n"]] * 200
    mean = sum(map(len, documents)) / len(documents)

    def weight(term, words):
        having = sum(term in other for other in documents)
        idf = math.log(1 + (len(documents) - having + 0.5) / (having + 0.5))
        return idf * words.count(term) / (words.count(term) + 1.2 * (0.25 + 0.75 * len(words) / mean))

    assert hits["plain"]["sentences"] == METALS[:3]
    expected = [weight("wire", words) + weight("copper", words) for words in documents[:3]]
    assert hits["plain"]["scores"] == pytest.approx(expected, rel=1e-5)


def test_a_query_past_lucenes_limit_keeps_its_option_and_is_counted(folder, hits):
    assert set(hits["long"]["sentences"]) == set(METALS[:2])
    counts = read_record(folder / "hits1")["counts"]
    assert (counts["queries cut"], counts["terms cut"]) == (1, 1501 - 1024)


def test_the_start_of_a_long_question_is_what_is_cut():
    terms, cut = query_terms([f"w{number}" for number in range(1030)], ["copper", "copper"])
    assert (terms[0], terms[-3:], cut) == ("w7", ["w1029", "copper", "copper"], 7)


def test_query_syntax_is_plain_words_and_text_comes_back_unchanged(hits):
    assert hits["awkward"]["sentences"] == [AWKWARD]


def test_stop_words_alone_give_a_row_without_hits(hits):
    assert hits["empty"]["sentences"] == []


def test_ties_break_by_corpus_order_on_any_number_of_threads(folder, hits):
    assert hits["tie0"]["rows"] == list(range(6, 56))
    assert (folder / "hits1").read_bytes() == (folder / "hits8").read_bytes()


def test_an_old_java_is_refused_with_the_key_to_set(folder, tmp_path):
    (tmp_path / "release").write_text('JAVA_VERSION="17.0.2"')
    run = stage("index", sentences=folder / "sentences", java=tmp_path, output=tmp_path / "index")
    assert "holds Java 17, and Pyserini needs 21 or later. Correct java_home" in run.stderr
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize(("option", "expected"), [("iron", 3.0), ("tin", 0.0)])
def test_bm25_alone_takes_the_best_hit_that_shares_a_word_with_both(option, expected):
    found = {"sentences": ["magnet pole", "iron tin", "magnet iron", "iron magnet"], "scores": [9, 5, 3, 2]}
    place = best_hit("magnet door", option, found, lambda text: frozenset(text.split()))
    assert (0 if place is None else found["scores"][place]) == expected


def test_a_joining_sentence_is_in_one_sides_article_and_has_a_word_of_the_other(tmp_path, java_home):
    sentences = [
        ("Magnet", "A magnet attracts things."),
        ("Magnet", "It pulls iron."),
        ("Iron", "Iron rusts."),
        ("Iron", "It sticks to magnets."),
        ("Door", "A magnet attracts an iron door."),
    ]
    write_rows(tmp_path / "sentences", CORPUS, [{"title": title, "text": text} for title, text in sentences])
    asked = {"id": "q", "question": "What pulls or sticks to a magnet?", "options": ["iron", "wood"]}
    write_rows(tmp_path / "questions", QUESTIONS, [asked | {"labels": ["A", "B"]}])
    links = [(None, "magnet", "Magnet"), ("A", "iron", "Iron")]
    rows = [
        dict(zip(["option", "mention", "title"], link, strict=True), id="q", linked=True) for link in links
    ]
    write_rows(tmp_path / "links", LINKS, rows)
    stage("index", sentences=tmp_path / "sentences", java=java_home, output=tmp_path / "index")
    search = {
        "kind": "joining",
        "settings": {"depth": 50},
        "files": {"index": str(tmp_path / "index")},
        "depth": 50,
        "within_links": True,
        "sentences": str(tmp_path / "sentences"),
    }
    files = {name: tmp_path / name for name in ("questions", "links", "output")}
    done = stage("retrieve", search=json.dumps(search), java=java_home, threads=1, **files)
    assert done.returncode == 0, done.stderr
    assert [sorted(row["rows"]) for row in read_rows(tmp_path / "output", HITS)] == [[1, 3], []]


@pytest.mark.parametrize("is_of_the_release", [False, True])
def test_a_word_is_found_as_it_is_typed_and_stored_as_it_was_written(tmp_path, java_home, is_of_the_release):
    written = ["ﬂuoride helps", "El Niño warms", "CO₂ traps"]
    write_rows(tmp_path / "sentences", CORPUS, [{"text": text} for text in written])
    index = {"sentences": tmp_path / "sentences", "java": java_home, "output": tmp_path / "index"}
    # The release indexed words as they were written, and its index is searched for them so.
    stage("index", UNFOLDED * is_of_the_release, **index)
    if is_of_the_release:
        (tmp_path / "index/anchorqa.json").write_text('{"format_version": 1, "sentences": 3}')
    options = ["ﬂuoride", "Niño", "CO₂"] if is_of_the_release else ["fluoride", "Nino", "CO2"]
    write_rows(
        tmp_path / "q", QUESTIONS, [{"id": "1", "question": "?", "options": options, "labels": list("ABC")}]
    )
    search = json.dumps(search_in(tmp_path))
    stage("retrieve", search=search, questions=tmp_path / "q", java=java_home, output=tmp_path / "hits")
    assert [row["sentences"] for row in read_rows(tmp_path / "hits", HITS)] == [[text] for text in written]


IN_BULK = """
import anchorqa.retrieval.bulk as bulk, anchorqa.retrieval.lucene as lucene
bulk.MIN_SENTENCES = bulk.MIN_PAIRS = 0
bulk.JVM_OPTIONS += ["-Xlog:gc"]  # which prints, as a warning would
lucene.Searcher.search_all = None
"""


def test_a_search_in_bulk_has_lucenes_own_hits_and_scores(tmp_path, java_home):
    draw = random.Random(0)
    words = ["the", "naïve", "氷", '"x', *(f"w{number}" for number in range(300))]

    def text(longest):
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        return " ".join(draw.choices(words, weights, k=draw.randint(1, longest)))

    # Three windows of sentences, with many ties, and some sentences of stop words alone.
    sentences = [*(text(draw.choice([3, 60])) for _ in range(9000)), "rare"]
    write_rows(tmp_path / "sentences", CORPUS, [{"text": sentence} for sentence in sentences])
    asked = [(text(15), [text(4) for _ in range(draw.randint(2, 5))]) for _ in range(400)]  # six blocks
    asked += [("What is it?", ["the", "unknown", "rare"]), ("w299", ["w299", "w299 w299", "the"])]
    rows = [
        {"id": str(number), "question": question, "options": options, "labels": list("ABCDE"[: len(options)])}
        for number, (question, options) in enumerate(asked)
    ]
    write_rows(tmp_path / "questions", QUESTIONS, rows)
    stage("index", sentences=tmp_path / "sentences", java=java_home, output=tmp_path / "index")
    shared = {"search": json.dumps(search_in(tmp_path)), "questions": tmp_path / "questions", "threads": 3}
    for name, first in {"single": "", "bulk": IN_BULK}.items():
        done = stage("retrieve", first, **shared, java=java_home, output=tmp_path / name)
        assert done.returncode == 0, done.stderr
    single, bulk = (list(read_rows(tmp_path / name, HITS)) for name in ("single", "bulk"))
    assert bulk == single
    assert {len(row["rows"]) for row in bulk} == {0, 1, 50}
    assert read_record(tmp_path / "bulk")["counts"] == read_record(tmp_path / "single")["counts"]


def test_only_a_large_search_with_a_jdk_runs_in_bulk(tmp_path, java_home):
    assert is_worthwhile(java_home, 14_600_000, 1200)
    assert not is_worthwhile(java_home, 14_600_000, 4)
    assert not is_worthwhile(tmp_path, 14_600_000, 1200)


def test_options_that_differ_in_a_sign_find_different_sentences(tmp_path, java_home):
    options = ["C", "C#", "C++", "39", "−39", "Na+", "Na", "O-", "O+"]
    (tmp_path / "c.txt").write_text("\n".join(f"It is {option.replace('−', '-')}." for option in options))
    corpus.main(corpus.Settings([None]), [tmp_path / "c.txt"], tmp_path / "sentences")
    asked = {"id": "1", "question": "Which?", "options": options, "labels": list("ABCDEFGHI")}
    write_rows(tmp_path / "questions", QUESTIONS, [asked])
    stage("index", sentences=tmp_path / "sentences", java=java_home, output=tmp_path / "index")
    files = {"questions": tmp_path / "questions", "java": java_home, "output": tmp_path / "hits"}
    stage("retrieve", search=json.dumps(search_in(tmp_path)), **files)
    assert [row["rows"] for row in read_rows(tmp_path / "hits", HITS)] == [[number] for number in range(9)]


@pytest.mark.parametrize(
    "text", ["5-10 m", "pre- and post-war", "X-ray", "A-level", "a+b", "H-1", "18+", "#1"]
)
def test_a_hyphen_or_an_operator_is_no_sign(text):
    assert with_spelt_signs(text) == text


@pytest.mark.parametrize(
    ("text", "spelt"),
    [("10^-3", "10^minus3"), ("NAD+", "NADplus"), ("NH4+", "NH4plus"), ("SO4^2- ion", "SO4^2minus ion")],
)
def test_the_sign_of_a_power_or_an_ion_is_kept(text, spelt):
    assert with_spelt_signs(text) == spelt
