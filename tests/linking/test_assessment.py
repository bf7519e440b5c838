import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from anchorqa.linking.assessment import gold, heldout, mark_gold
from anchorqa.linking.assessment.cases import Cases, collect
from anchorqa.linking.assessment.fit import fit_floor, fit_weights
from anchorqa.linking.assessment.heldout import as_linked
from anchorqa.linking.assessment.mark_pages import paragraphs
from anchorqa.linking.assessment.marked import Marked
from anchorqa.linking.linker import Link
from anchorqa.linking.phrases import passage_of, span_at
from anchorqa.runtime.errors import UserError

COMMONNESS = np.array([1.0, 0, 0, 0])


def case(page, right, *signals):
    return page, right, [Link("m", 0, 1, str(i), 0, False, *each) for i, each in enumerate(signals)]


def test_a_paragraphs_links_count_from_its_own_start():
    article = {
        "title": "P",
        "text": "No link.\nAn iron bar.",
        "links": [{"start": 12, "end": 16, "title": "Iron"}],
    }
    (found,) = paragraphs(article, Counter())
    assert (found.text, found.links) == ("An iron bar.", [{"start": 3, "end": 7, "title": "Iron"}])


def test_only_phrases_that_the_page_never_links_are_negatives(make_linker, nlp):
    doc = nlp("The iron is in a magnet, a door and a fridge. More iron is there.")
    text = Marked("Magnet", passage_of(doc), [span_at(doc, 4, 8), span_at(doc, 38, 44)], ["Iron", "Fridge"])
    found = [(title, [link.title for link in links]) for _, title, links in collect(make_linker(), [text])]
    assert found == [("Iron", ["Iron"]), ("Fridge", []), (None, ["Door"])]


def test_fitting_recovers_the_weights_that_made_the_choices():
    rng = np.random.default_rng(0)
    signals = rng.random((4000, 3, 4))
    chosen = (signals @ [5, 0, 3, 2] + rng.gumbel(size=(4000, 3))).argmax(axis=1)
    cases = Cases.of([case("p", str(right), *each) for right, each in zip(chosen, signals, strict=True)])
    assert fit_weights(cases, 4) == pytest.approx([0.5, 0, 0.3, 0.2], abs=0.03)


def test_the_floor_parts_right_links_from_the_others():
    scores = [("0", 0.9), ("0", 0.6), ("0", 0.1), (None, 0.5), (None, 0.2), ("wrong", 0.3)]
    assert fit_floor(Cases.of([case("p", title, (it, 0, 0, 0)) for title, it in scores]), COMMONNESS) == 0.6


def test_no_page_is_both_fitted_and_evaluated_on():
    first, second = heldout.halves(Cases.of([case(f"p{i % 10}", "0", (1, 0, 0, 0)) for i in range(30)]))
    assert len(first.page) == len(second.page) == 15 and set(first.page).isdisjoint(second.page)


def test_the_interval_takes_a_page_as_one_draw():
    found = heldout.gain(np.repeat(list("abcdefgh"), 4), np.array([1.0, 0, 0, 0] * 3 + [0] * 20))
    expected = stats.ttest_1samp([0.25] * 3 + [0] * 5, 0).confidence_interval()
    assert found["ci95"] == pytest.approx(list(expected))


def test_the_report_credits_the_signal_that_mends_errors(make_linker):
    common, rare = (0.6, 0.5, 0.1, 0), (0.4, 0.5, 0.9, 0)
    page = [("1", common, rare), ("0", (0.9, 0.5, 0.5, 0), (0.1, 0.5, 0.5, 0)), ("0", common), ("unknown",)]
    cases = Cases.of([case(name, *each) for name in "abcd" for each in page])
    rows = heldout.evaluate(*heldout.halves(cases), make_linker().settings)["rows"]
    assert [(row["linker"], row["all"]["accuracy"], row["ambiguous"]["error_cut"]) for row in rows] == [
        ("commonness", 0.5, 0),
        ("+ salience", 0.5, 0),
        ("+ similarity", 0.75, 1),
        ("+ coherence", 0.75, 1),
        ("as configured", 0.5, 0),
    ]


def test_a_gold_set_is_scored_on_what_the_wiki_covers(make_linker, tables, abstracts, spacy_model, tmp_path):
    spans = [(0, 7, "Mercury (planet)"), (12, 17, "Venus"), (26, 30, "Moon")]
    mentions = [dict(zip(["start", "end", "title"], span, strict=True)) for span in spans]
    line = {"text": "Mercury and Venus have no moon in orbit, and no door.", "mentions": mentions}
    source, marked, output = tmp_path / "gold.jsonl", tmp_path / "marked", tmp_path / "report"
    source.write_text(json.dumps(line) + "\n\n")
    mark_gold.main(mark_gold.Settings(None), source, spacy_model, marked)
    gold.main(make_linker((1, 0, 1, 0)).settings, marked, abstracts, tables, output)
    report = json.loads(output.read_text())
    rates = {"coverage": report["coverage"], **report["given_spans"], **report["end_to_end"]}
    assert {name: (rate["count"], rate["of"]) for name, rate in rates.items()} == {
        "coverage": (2, 3),
        "right_among_candidates": (2, 2),
        "commonness": (1, 2),
        "linker": (2, 2),
        "recall": (2, 2),
        "precision": (2, 3),
        "precision_on_marked": (2, 2),
    }


@pytest.mark.parametrize(
    "line", ["{", '{"text": "a"}', '{"text": "a", "mentions": [{"start": 0, "end": 2, "title": "A"}]}']
)
def test_a_malformed_gold_line_is_refused(tmp_path, line):
    (tmp_path / "gold.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(UserError, match=r"gold\.jsonl, line 2"):
        list(mark_gold.gold_texts(tmp_path / "gold.jsonl", None))


def test_the_configured_linker_is_judged_by_the_links_that_it_made():
    def decided(title, chosen, is_linked):
        return "page", title, [Link("m", 0, 1, chosen, 0.3, is_linked, 0, 0, 0, 0)]

    cases = [decided("A", "A", True), decided("A", "B", True), decided("A", "A", False), ("page", "A", [])]
    cases += [decided(None, "C", True), decided(None, "C", False)]
    assert as_linked(cases) == {
        "precision": 1 / 3,
        "precision_on_anchors": 1 / 2,
        "recall": 1 / 4,
        "unmarked_left_alone": 1 / 2,
    }
