"""A question's `document`, and letters that name something. Java runs in programs of its own."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
from finished import Finished
from search_stages import search_in, stage

from anchorqa.answering.answerer import Answerer
from anchorqa.answering.passages import OwnQuestions
from anchorqa.contexts import gather
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.linking.schema import LINKS
from anchorqa.questions.read import read_questions
from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval import dense, dense_index
from anchorqa.retrieval.letters import with_naming_letters
from anchorqa.retrieval.schema import EMBEDDINGS, HITS, SENTENCES
from anchorqa.retrieval.scope import Documents, check_documents
from anchorqa.retrieval.settings import PrefixedEncoding
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import read_rows, write_rows

NOTES = [
    *[("kim.txt", "The dog ran.")] * 60,  # more than a search returns
    ("tales/sam.txt", "The dog of the old miller ran to the river."),
    ("diet.txt", "Vitamin A helps sight."),
    ("diet.txt", "Vitamin C prevents scurvy."),
    ("diet.txt", "Type II cells store fat."),
    ("diet.txt", "Type I cells store fat."),
    ("tales/sam.txt", "The dog slept."),
    ("cafe\u0301.txt", "The dog drank."),
]


def asked(name, document=None, question="Who ran?", options=("dog",)):
    labels = list("AB"[: len(options)])
    return {"id": name, "question": question, "options": options, "labels": labels, "document": document}


ASKED = [
    asked("free"),
    asked("sam", "tales/sam.txt"),
    asked("windows", "tales\\sam.txt"),
    asked("accent", "café.txt"),
    asked("elsewhere", "other.txt"),
    asked("long", "tales/sam.txt", " ".join(f"w{number}" for number in range(1500))),
    asked("vitamin", question="Which vitamin?", options=["vitamin A", "vitamin C"]),
    asked("type", question="Which cells?", options=["type I", "type II"]),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scope")
    rows = [{"document": document, "text": text, "title": "Dog"} for document, text in NOTES]
    write_rows(folder / "sentences", SENTENCES, rows)
    write_rows(folder / "questions", QUESTIONS, ASKED)
    return folder


@pytest.fixture(scope="module")
def search(folder, java_home):
    stage("index", sentences=folder / "sentences", java=java_home, output=folder / "index")

    def search(changes, first="", **files):
        files |= {"questions": folder / "questions", "java": java_home, "output": folder / "hits"}
        done = stage("retrieve", first, search=json.dumps(search_in(folder) | changes), **files)
        assert done.returncode == 0, done.stderr
        return {(row["id"], row["option"]): row for row in read_rows(folder / "hits", HITS)}

    return search


@pytest.fixture(scope="module")
def hits(search):
    return search({}, "import anchorqa.retrieval.bulk as bulk; bulk.MIN_SENTENCES = bulk.MIN_PAIRS = 0")


def test_bm25_stays_within_the_document_however_large_the_search(hits):
    assert hits["free", "A"]["rows"] == list(range(50))
    found = {
        name: sorted(hits[name, "A"]["rows"]) for name in ("sam", "windows", "long", "accent", "elsewhere")
    }
    assert found == {"sam": [60, 65], "windows": [60, 65], "long": [60, 65], "accent": [66], "elsewhere": []}


def test_joining_sentences_stay_within_the_document(folder, search):
    write_rows(folder / "links", LINKS, [{"id": "sam", "mention": "who", "title": "Dog", "linked": True}])
    found = search({"kind": "joining", "within_links": True}, links=folder / "links")
    assert sorted(found["sam", "A"]["rows"]) == [60, 65]


@pytest.mark.parametrize(("name", "rows"), [("vitamin", [61, 62]), ("type", [64, 63])])
def test_a_letter_that_names_something_counts(hits, name, rows):
    for label, row in zip("AB", rows, strict=True):
        best, second, *_ = hits[name, label]["scores"]
        assert hits[name, label]["rows"][0] == row and best > second


@pytest.mark.parametrize(
    "text",
    ["A", "A and B", "Hepatitis A spreads.", "an A-type star", "in group A.", "World War I began", "I or II"],
)
def test_a_letter_names_something(text):
    assert with_naming_letters(text) != text


def test_ordinary_text_is_searched_as_it_is_written():
    ordinary = "A magnet. Metals: A bar, so I saw. How A Magnet Works in the U.S.A. in A.D. 5? A _ is a"
    assert with_naming_letters(ordinary) == ordinary
    sample = Path(__file__).parents[2] / "workflow/sample"
    texts = (sample / "corpus.txt").read_text(encoding="utf-8").splitlines()
    for file in sample.glob("*.jsonl"):
        texts += [text for row in read_questions(file) for text in (row["question"], *row["options"])]
    assert list(map(with_naming_letters, texts)) == texts


@pytest.mark.parametrize("factory", ["Flat", "IVF2,SQ8", "HNSW4"])
def test_dense_search_stays_within_the_document(folder, tmp_path, monkeypatch, factory):
    angles = np.linspace(0, 3, len(NOTES))  # the earlier, the nearer to every query
    write_rows(tmp_path / "vectors", EMBEDDINGS, [{"vector": [np.cos(it), np.sin(it)]} for it in angles])
    dense_index.main(dense_index.Settings(factory), [tmp_path / "vectors"], tmp_path / "index", 1)
    encoder = SimpleNamespace(encode=lambda texts, **_: np.array([[1, 0]] * len(texts), np.float32))
    monkeypatch.setattr("anchorqa.models.encoders.SentenceEncoder", lambda *_, **__: encoder)
    query = dense.DenseQuery(encoder=PrefixedEncoding(prefix=""), depth=3, probes=1)
    retriever = dense.DenseRetriever(query, None, tmp_path / "index", folder / "sentences", 1)
    found = [hits for (hits,) in retriever.retrieve(ASKED[:5], {})]
    assert max(found[0]["rows"]) < 60
    assert [hits["rows"] for hits in found[1:]] == [[60, 65], [60, 65], [66], []]
    assert found[1]["scores"] == pytest.approx(np.cos(angles[[60, 65]]), abs=0.01)


@pytest.mark.parametrize(
    ("document", "advice"),
    [
        ("Sam", "Did you mean 'tales/sam.txt'"),
        ("notes/kim.txt", "Did you mean 'kim.txt'"),
        ("deit.txt", "Did you mean 'diet.txt'"),
        ("Once upon a time. " * 20, "rename its column to 'passage'"),
    ],
)
def test_an_unknown_document_is_refused_with_the_near_names(folder, tmp_path, document, advice):
    write_rows(tmp_path / "q", QUESTIONS, [asked("1", "kim.txt"), asked("2", document)])
    gathering = gather.Gathering(corpora=[], k=1, sources=[])
    with pytest.raises(UserError, match=f"question 2: .*{advice}"):
        gather.main(gathering, tmp_path / "q", [], tmp_path / "out", 1, sentences=[folder / "sentences"])


def test_an_ensemble_that_gathers_no_contexts_refuses_an_unknown_document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"text": "The dog ran.", "document": "kim.txt"}]
    write_rows(Path("results/corpora/notes/sentences.parquet"), SENTENCES, rows)
    run = Finished(tmp_path, "A", document="kim")
    with pytest.raises(UserError, match=r"Did you mean 'kim\.txt'"):
        run.ensemble([run.member("A")], corpora=["notes"])


def test_one_corpus_that_has_the_document_is_enough(folder, tmp_path):
    write_rows(tmp_path / "other", SENTENCES, [{"text": "Ice melts.", "document": "other.txt"}])
    corpora = [Documents(folder / "sentences"), Documents(tmp_path / "other")]
    check_documents(ASKED, corpora)
    with pytest.raises(UserError, match="question elsewhere"):
        check_documents(ASKED, corpora[:1])


def test_a_table_without_the_column_opens(folder, tmp_path):
    pq.write_table(pq.read_table(folder / "questions").drop_columns("document"), tmp_path / "q")
    gathering = gather.Gathering(corpora=[], k=1, sources=[])
    gather.main(gathering, tmp_path / "q", [], tmp_path / "out", 1, sentences=[folder / "sentences"])
    assert [row["document"] for row in read_rows(tmp_path / "out", CONTEXTS)] == [None] * len(ASKED)


def test_a_data_sets_own_question_is_asked_within_its_document(tmp_path):
    (tmp_path / "quiz.csv").write_text(
        "question,A,B,Document,passage\nWho?,x,y,kim.txt,Kim.\nWho?,x,y,sam.txt,Sam.\nWhy?,x,y,kim.txt,\n"
    )
    write_rows(tmp_path / "q", QUESTIONS, read_questions(tmp_path / "quiz.csv"))
    summary = SimpleNamespace(split="dev", dataset="quiz")
    own = OwnQuestions(SimpleNamespace(summary=summary, place_of=lambda _: tmp_path / "q"))
    who = {"question": "Who?", "options": ["x", "y"]}
    assert own.document_of(who | {"question": "Why?"}) == "kim.txt"
    assert own.passage_of(who | {"document": "sam.txt"}) == "Sam."
    with pytest.raises(UserError, match="of 2 different documents"):
        own.document_of(who)


def test_an_answerer_refuses_an_unknown_document(folder):
    search = SimpleNamespace(searches=[SimpleNamespace(sentences="sentences")])
    run = SimpleNamespace(
        summary=SimpleNamespace(split="dev", dataset="quiz"),
        place_of=folder.joinpath,
        recipe=SimpleNamespace(evidence={"notes": search}, verifier=None),
        voters=[],
    )
    with pytest.raises(UserError, match=r"Did you mean 'kim\.txt'"):
        Answerer(run, 1).answer("Who ran?", ["dog", "cat"], document="kim")
