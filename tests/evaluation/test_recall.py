import json

import pytest

from anchorqa.evaluation import recall
from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval.schema import HITS, SENTENCES
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import wilson
from anchorqa.runtime.tables import write_rows


def test_only_the_right_options_ranking_counts(tmp_path):
    ranks = {"first": 0, "fifth": 4, "sixth": 5, "eleventh": 10}
    common = {"labels": ["A", "B"], "options": ["ice", "tin"], "answer": "B"}
    write_rows(tmp_path / "q", QUESTIONS, [{"id": name, "question": "Which?", **common} for name in ranks])
    hits = [[*map(str, range(rank)), "Ice melts."] for own in ranks.values() for rank in (0, own)]
    write_rows(tmp_path / "hits", HITS, [{"sentences": sentences} for sentences in hits])
    (tmp_path / "facts").write_text(
        "\n".join(json.dumps({"id": name, "fact1": "ice melts"}) for name in ranks)
    )
    files = (tmp_path / "q", tmp_path / "facts", [tmp_path / "hits"])
    recall.main(recall.Settings(["book"], None), *files, None, tmp_path / "out")
    found = json.loads((tmp_path / "out").read_text())["at"]
    assert {depth: entry["recall"] for depth, entry in found.items()} == {"1": 0.25, "5": 0.5, "10": 0.75}
    assert found["5"]["ci95"] == pytest.approx(wilson(0.5, 1))  # the four are copies of one question


@pytest.fixture
def recall_of(tmp_path):
    """Of one question, whose second hit stands under Metals > Iron in metals.md."""
    row = {"id": "1", "question": "Which?", "labels": ["A"], "options": ["iron"], "answer": "A"}
    write_rows(tmp_path / "q", QUESTIONS, [row])
    hits = {
        "sentences": ["Yes.", "Metals > Iron: In wet air, iron rusts quickly."],
        "documents": ["other.md", "metals.md"],
        "sections": [None, "Iron"],
        "quote_starts": [0, 15],
    }
    write_rows(tmp_path / "hits", HITS, [hits])
    write_rows(tmp_path / "s", SENTENCES, [{"document": name} for name in [*hits["documents"], "gases.md"]])

    def recall_of(*golds, scored="test"):
        (tmp_path / "gold").write_text(json.dumps([{"id": 1, **gold} for gold in golds]))
        files = (tmp_path / "q", tmp_path / "gold", [tmp_path / "hits"], None, tmp_path / "out")
        recall.main(recall.Settings(["notes"], None, scored, "test"), *files, [tmp_path / "s"])
        return recall.described(tmp_path / "out")

    return recall_of


@pytest.mark.parametrize(
    "golds",
    [
        [{"fact1": "Iron rusts"}],
        [{"fact1": "Is it a metal? Yes. In wet air, iron rusts quickly. Paint protects it."}],
        [{"section": "iron"}],
        [{"section": "Metals"}],
        [{"document": "metals.md", "section": "Iron", "fact1": None}],
        [{"document": "gases.md"}, {"document": "metals.md"}],
    ],
)
def test_gold_is_a_part_of_a_sentence_a_section_or_a_document(recall_of, golds):
    whole = "100.0%" if len(golds) == 1 else "0.0%"  # no hit is in gases.md
    assert recall_of(*golds) == (
        "Recall of the gold of 1 test questions: 0.0% at 1, 100.0% at 5, 100.0% at 10. "
        f"All of it, by documents: 0.0% at 1, {whole} at 5, {whole} at 10."
    )


@pytest.mark.parametrize(
    "gold",
    [
        {"fact1": "iron rust"},
        {"fact1": "yes it does"},
        {"section": "Air"},
        {"document": "gases.md", "section": "Iron"},
    ],
)
def test_a_hit_that_is_only_like_the_gold_does_not_count(recall_of, gold):
    assert recall_of(gold).endswith(" 0.0% at 10.")


def test_gold_that_cannot_be_found_is_refused(recall_of):
    with pytest.raises(UserError, match=r"record 1: .* Did you mean 'metals\.md'"):
        recall_of({"document": "metals"})
    with pytest.raises(UserError, match="expected a record"):
        recall_of({"section": ["Iron"]})


def test_a_numbered_question_does_not_get_the_gold_of_another_split(recall_of):
    with pytest.raises(UserError, match="unless it names another 'split'"):
        recall_of({"section": "Iron"}, scored="train")
    assert "1 train questions" in recall_of({"section": "Iron", "split": "train"}, scored="train")
