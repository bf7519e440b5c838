"""Following links through notes, with the default evidence and a stand-in server as the reader."""

import json
import re

import pandas as pd
import pytest
import yaml
from conftest import fetched
from stand_in import chat_reply, picks_a_mentioned_option, serving

from anchorqa import Answerer, paths
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.runtime.tables import read_rows

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("links")]

NOTES = {
    "Night Ferry.md": "Night Ferry is a film directed by [[ortel|its veteran maker]]. It runs for two hours.",
    "people/ortel.md": "# Mira Ortel\n\nShe was born in Tavik, and is best known for [[Night Ferry]].",
    "Glass Orchard.md": "Glass Orchard is a novel written by [[Unwritten Page]] and [[Ben Hale]].",
    "authors/Ben Hale.md": "Ben Hale is a novelist who has written six novels. He was born in Dunmore.",
    "athletes/Ben Hale.md": "Ben Hale is a sprinter who won two races. He was born in Korso.",
    "Kiln.md": "The kiln is cooled by the blue loop.",
    "Blue loop.md": "It carries glycol from the roof.",
    "Red loop.md": "It carries oil from the cellar.",
    "Tavik.md": "Tavik is a port with a ferry.",
    "Korso.md": "Korso is a town where a film director was born.",
}
QUIZ = """id,question,A,B,answer
circular,Where was the director of Night Ferry born?,Korso,Tavik,B
ambiguous,Where was the author of the novel Glass Orchard born?,Korso,Dunmore,B
unmarked,Which liquid cools the kiln?,oil,glycol,B
wrong key,What does the red loop carry?,oil,water,B
short,In which town was the author of the novel Glass Orchard born?,,,Dunmore
short and unmarked,Which liquid cools the kiln?,,,glycol
"""
GOLD = {"circular": ["Night Ferry.md", "people/ortel.md"], "unmarked": ["Kiln.md", "Blue loop.md"]}


def reply(body):
    prompt = body["messages"][-1]["content"]
    if re.search(r"^A\. ", prompt, re.MULTILINE):
        return picks_a_mentioned_option(body)
    if "cools the kiln?" in prompt and "It carries glycol" in prompt:
        return chat_reply("Glycol")
    return chat_reply("<think>Korso?</think> **Dunmore**." if "He was born in Dunmore" in prompt else "A")


@pytest.fixture(scope="module")
def linked(anchorqa_command, java_home, verifier_config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    for name, text in NOTES.items():
        (folder / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "notes" / name).write_text(text)
    (folder / "quiz.csv").write_text(QUIZ)
    gold = (json.dumps({"id": key, "document": name}) for key, names in GOLD.items() for name in names)
    (folder / "gold.jsonl").write_text("\n".join(gold))
    (folder / "resources").mkdir()
    (folder / "resources/pandoc").symlink_to(fetched("resources/pandoc"))
    encoder = {"model": str(fetched("resources/models/sentence-transformers--all-MiniLM-L6-v2"))}
    with serving(reply) as server:
        config = {
            "java_home": str(java_home),
            "verifier": verifier_config,
            "corpora": {"notes": {"files": ["notes"]}},
            "datasets": {"quiz": {"test": "quiz.csv", "corpora": ["notes"], "gold_facts": "gold.jsonl"}},
            "evidence": {
                "default_pooled": {"pool": encoder},
                "again": {"extends": "default_chains", "follow": {"kind": "search"}},
            },
            "readers": {
                "served": {"kind": "server", "url": server.url, "model": "m", "evidence": "default_chains"}
            },
            "ensembles": {"quiz": {"dataset": "quiz", "members": [{"reader": "served"}]}},
        }
        (folder / "anchorqa.yaml").write_text(yaml.safe_dump(config))
        anchorqa_command(
            folder, "run", "quiz", paths.recall("default_chains", "quiz"), paths.recall("again", "quiz")
        )
        yield folder


def reached(folder, evidence="default_chains"):
    """For each question, the documents that a link led to, in their order, each with the link's mention."""
    return {
        row["id"]: list(
            dict.fromkeys((it["via"]["mention"], it["document"]) for it in row["evidence"][0] if it["via"])
        )
        for row in read_rows(folder / paths.contexts(evidence, "quiz", "test"), CONTEXTS)
    }


def test_a_circular_link_is_followed_once(linked):
    chain = reached(linked)["circular"]
    assert chain[0] == ("its veteran maker", "people/ortel.md")
    assert "Night Ferry.md" not in dict(chain).values()


def test_a_missing_link_is_passed_over_and_an_ambiguous_one_is_told_by_its_context(linked):
    assert reached(linked)["ambiguous"][0] == ("Ben Hale", "authors/Ben Hale.md")


@pytest.mark.parametrize("question", ["unmarked", "short and unmarked"])
def test_a_title_in_lower_case_is_followed_without_any_markup(linked, question):
    assert reached(linked)[question][0] == ("blue loop", "Blue loop.md")


def test_the_chain_is_shown_wherever_the_answer_is(linked, anchorqa_command):
    source = "Night Ferry is a film directed by its veteran maker."
    shown = f"Night Ferry.md: “{source}” → its veteran maker → people/ortel.md, Mira Ortel: “She was born"
    assert pd.read_csv(linked / paths.answers("quiz"))["chain"][0].startswith(shown)
    assert shown in (linked / paths.report("quiz")).read_text()
    explained = anchorqa_command(linked, "explain", "quiz", "circular").stdout
    assert shown in explained
    assert re.search(
        rf"{source}.*\nMira Ortel: She was born in Tavik", explained
    )  # the prompt has them in order
    answer = Answerer.load(linked / "results", "quiz").answer(
        "Where was the director of Night Ferry born?", ["Korso", "Tavik"]
    )
    link = answer.chain[0]
    assert (link.source.text, link.mention, link.target.document) == (
        source,
        "its veteran maker",
        "people/ortel.md",
    )


def test_a_chain_is_cited_for_a_short_answer_too_and_a_wrong_key_is_flagged(linked, anchorqa_command):
    answers = pd.read_csv(linked / paths.answers("quiz"), index_col="id")
    short = answers.loc["short"]
    assert (short["answer"], short["f1"], short["document"]) == (
        "Dunmore",
        1,
        "Glass Orchard.md\nauthors/Ben Hale.md",
    )
    by_noun = answers.loc["short and unmarked"]
    assert (by_noun["answer"], by_noun["f1"], by_noun["document"]) == ("Glycol", 1, "Kiln.md\nBlue loop.md")
    assert answers.index[answers["doubtful_key"]].tolist() == ["wrong key"]
    assert answers.loc["wrong key", "against_key"] == "Red loop.md: “It carries oil from the cellar.”"
    assert "speaks against: 1 (wrong key)" in anchorqa_command(linked, "show", "quiz").stdout
    asked = anchorqa_command(linked, "ask", short["question"]).stdout
    assert asked.startswith("Dunmore\n") and asked.count("Covered by") == 2
    assert "Answer: Dunmore" in anchorqa_command(linked, "explain", "quiz", "short").stdout


def test_a_reader_that_cannot_write_is_refused_before_any_job(linked, anchorqa_command):
    (linked / "bm25.yaml").write_text("ensembles: {search: {dataset: quiz, members: [{reader: bm25}]}}")
    done = anchorqa_command(linked, "run", "search", "--configfile", "bm25.yaml", code=1)
    assert "question short has no options, and bm25 cannot write" in done.stdout + done.stderr
    assert not (linked / paths.ensemble("search")).exists()


def test_recall_counts_the_questions_with_all_their_gold(linked):
    all_gold = json.loads((linked / paths.recall("default_chains", "quiz")).read_text())["all_gold"]
    assert (all_gold["1"]["recall"], all_gold["5"]["recall"]) == (0, 1)


def test_a_second_search_goes_on_without_a_mention(linked):
    assert ("", "Blue loop.md") in reached(linked, "again")["unmarked"]
