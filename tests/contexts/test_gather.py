from collections import Counter

from anchorqa.contexts.abstracts import AbstractChoice, LinkedAbstracts, chosen_abstracts
from anchorqa.contexts.gather import Findings
from anchorqa.linking.schema import linked_titles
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


def test_the_first_abstracts_are_shown_under_their_titles():
    shown = chosen_abstracts(
        {"Iron": "A metal.", "Door": "It opens."}, "q", "o", AbstractChoice(max_abstracts=1)
    )
    assert shown == [{"source": "Iron", "text": "A metal."}]


def test_the_sentence_that_joins_question_and_option_is_kept_and_its_entity_comes_first():
    settings = AbstractChoice(abstract_order="use", abstract_sentences=1)
    passages = chosen_abstracts(ARTICLES, "Why do magnets stick to doors?", "They contain iron", settings)
    assert [passage["text"] for passage in passages] == [
        "A magnet attracts iron.",
        "A door closes an opening.",
    ]


def test_the_control_has_as_many_abstracts_of_other_articles(tmp_path):
    articles = {"A stub": "", **ARTICLES, **{f"Other {n}": f"Text {n}." for n in range(100, 400)}}
    write_rows(tmp_path / "a", ABSTRACTS, [{"title": t, "abstract": text} for t, text in articles.items()])
    question = {"id": "q", "question": "?", "labels": ["A"], "options": ["x"]}
    links = [{"option": None, "title": title, "score": 1} for title in ("A stub", *ARTICLES)]

    def shown(random):
        source = LinkedAbstracts(AbstractChoice(random_abstracts=random), tmp_path / "a", Counter())
        ((passages,),) = source.gather([Findings(question, [[]], links)])
        return {passage["source"]: passage["text"] for passage in passages}

    assert shown(False) == ARTICLES
    assert [title.split()[0] for title in shown(True)] == ["Other", "Other"]
    assert shown(True).items() <= articles.items()
