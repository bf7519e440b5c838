from collections import Counter

from anchorqa.contexts.build import Settings, contexts, evidence
from anchorqa.linking.linked import linked_titles
from anchorqa.runtime.tables import write_rows
from anchorqa.wikipedia.schema import ABSTRACTS

ARTICLES = {
    "Door": "A door closes an opening. Doors may be of wood.",
    "Magnet": "The word is Greek. A magnet attracts iron. A magnet has two poles.",
}


def test_an_option_gets_its_own_and_the_questions_entities_best_first():
    found = [
        (None, "Door", 0.2),
        ("A", "Wood", 0.9),
        ("B", "Iron", 0.5),
        (None, "Magnet", 0.7),
        ("B", "Door", 0.3),
    ]
    links = [dict(zip(("option", "title", "score"), link, strict=True)) for link in found]
    links = [link | {"start": start} for start, link in enumerate(links)]
    assert linked_titles(links, "B", "score") == ["Magnet", "Iron", "Door"]
    assert linked_titles(links, "B", "text") == ["Door", "Magnet", "Iron"]


def test_each_piece_has_its_source_and_share():
    abstracts = {"Iron": "A metal.", "Door": "It opens."}
    assert evidence([("book", "s1")], abstracts, "q", "o", Settings(["book"], 1, 1, 0.25, "score")) == [
        {"kind": "sentence", "source": "book", "text": "s1", "share": 0.75},
        {"kind": "abstract", "source": "Iron", "text": "A metal.", "share": 0.25},
    ]


def test_the_sentence_that_joins_question_and_option_is_kept_and_its_entity_comes_first():
    settings = Settings([], 0, None, 0.5, "use", abstract_sentences=1)
    pieces = evidence([], ARTICLES, "Why do magnets stick to doors?", "They contain iron", settings)
    assert [piece["text"] for piece in pieces] == ["A magnet attracts iron.", "A door closes an opening."]


def test_the_control_has_as_many_abstracts_of_other_articles(tmp_path):
    articles = {"A stub": "", **ARTICLES, **{f"Other {n}": f"Text {n}." for n in range(100, 400)}}
    write_rows(tmp_path / "a", ABSTRACTS, [{"title": t, "abstract": text} for t, text in articles.items()])
    question = {"id": "q", "question": "?", "labels": ["A"], "options": ["x"]}
    links = {"q": [{"option": None, "title": title, "score": 1} for title in ("A stub", *ARTICLES)]}

    def shown(random):
        settings = Settings([], 0, None, 0.5, "score", random_abstracts=random)
        (row,) = contexts([question], iter([[]]), links, tmp_path / "a", settings, Counter())
        return {piece["source"]: piece["text"] for piece in row["evidence"][0]}

    assert shown(False) == ARTICLES
    assert [title.split()[0] for title in shown(True)] == ["Other", "Other"]
    assert shown(True).items() <= articles.items()
