"""The report and the table of answers of small runs, which are written without the workflow."""

import base64
import csv
import io
import json
import re

import chromium
import pytest
from finished import Finished
from pdfminer.high_level import extract_text
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from typer.testing import CliRunner

from anchorqa.cli import app
from anchorqa.evaluation.coverage import CITATIONS
from anchorqa.installation import home
from anchorqa.questions.schema import OWN_COLUMNS, QUESTIONS
from anchorqa.reader.predictions import FILTERED
from anchorqa.report import answers, page
from anchorqa.runtime.tables import write_rows

BARE = {"scores": [0, -5, -5], "is_bare": True, "reply": "<b>Iron</b> is magnetic.\nSo A."}
REFUSED = {"scores": [0, 0, 0], "unanswered": FILTERED}


def finish(run, members, name="e"):
    """As ready predictions, in format version 2."""
    result, _ = run.ensemble(members, name)
    questions = str(run.questions)
    step = {
        "kind": "anchorqa.reader.ready:ReadyScorer",
        "evidence": None,
        "contexts": questions,
        "searches": [],
    }
    step["settings"] = {"member": None, "normalise": "none"}
    steps = [step | {"files": {"predictions": m.predictions, "questions": questions}} for m in members]
    recipe = {"questions": questions, "java": "java", "spacy_model": None, "evidence": {}, "members": steps}
    (run.folder / f"ensemble/{name}.json").write_text(
        json.dumps(result | {"recipe": recipe, "format_version": 2})
    )


def show(browser, run, members, address="", width=1200, has_dev=False, closed_book=None, cited=None):
    finish(run, members)
    cited = cited or [{"id": name} for name in run.ids]
    write_rows(run.folder / "answers/e.parquet", CITATIONS, cited)
    file = run.folder / "e.html"
    page.main(
        page.Settings("e", has_dev),
        run.folder,
        run.folder / "logs",
        home() / "workflow/report",
        file,
        closed_book,
    )
    chromium.resize(browser, width, 800)
    browser.get("about:blank")
    browser.get(file.as_uri() + address)
    WebDriverWait(browser, 30, 0.05).until(lambda _: any(texts(browser, "#count")))
    assert browser.get_log("browser") == []


def texts(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


def test_the_table_of_answers_invents_no_confidence_and_no_answer(tmp_path):
    run = Finished(tmp_path, "AAA", options=["iron", "wood", "air"])
    finish(run, [run.member([BARE, REFUSED, [1, 0, 0]])])
    answers.main(answers.Settings("e"), tmp_path, tmp_path / "answers.csv", 1)
    rows = csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert [(row["answer"], row["right"], row["confidence"]) for row in rows] == [
        ("iron", "yes", ""),
        ("", "no", ""),
        ("iron", "yes", "0.576"),
    ]


def test_bare_answers_have_their_reply_and_no_probabilities_or_calibration(browser, tmp_path):
    run = Finished(tmp_path, "AA")
    members = [run.member([BARE, REFUSED]), run.member([REFUSED, REFUSED])]
    show(browser, run, members, "#questions?open=q0&open=q1")
    assert texts(browser, ".reply") == [BARE["reply"]]
    assert texts(browser, "summary .tag") == ["right", "no answer"]
    assert texts(browser, ".votes .first") == ["✓"]
    assert "%" not in "".join(texts(browser, ".case"))
    assert "Reading" not in texts(browser, "h2")
    assert f"{FILTERED}: 1" in texts(browser, "header")[0]


def test_a_quiz_with_one_reader_and_no_keys_shows_only_what_it_has(browser, tmp_path):
    run = Finished(tmp_path, [None, None], passage="Iron is\nmagnetic.")
    show(browser, run, [run.member("AB")], "#questions?open=q0")
    assert texts(browser, "h2") == texts(browser, "nav a") == ["Reader", "Questions"]
    assert texts(browser, ".passage") == ["Iron is\nmagnetic."]
    shown = texts(browser, "body")[0].lower()
    assert not [word for word in ("wrong", "linking", "member", "dev report", "wiki") if word in shown]


def test_the_base_is_stated_and_ties_have_their_own_count(browser, tmp_path):
    run = Finished(tmp_path, ["A", "A", "A", "A", None])
    show(browser, run, [run.member([[1, 0, 0], [0, 1, 0], [1, 1, 0], REFUSED, [1, 0, 0]])], has_dev=True)
    assert texts(browser, "#filters label") == ["All 5", "Right 1", "Wrong 1", "Tied 1", "No answer 1"]
    assert "37.5%\nof 4 scored questions" in texts(browser, ".headline")[0]
    assert "dev report" in texts(browser, "header")[0]


def test_the_closed_book_gives_two_filters_if_it_answers_the_same_questions(browser, tmp_path):
    run = Finished(tmp_path, "AAAA")
    closed = run.member("BBAA")
    finish(run, [closed], "e_closed")
    closed_book = tmp_path / "ensemble/e_closed.parquet"
    show(browser, run, [run.member("AABA")], "#questions?filter=Broken+by+evidence", closed_book=closed_book)
    assert texts(browser, "#filters label")[3:] == ["Fixed by evidence 2", "Broken by evidence 1"]
    assert texts(browser, "summary .id") == ["q2"]
    run = Finished(tmp_path, "AAAB")
    show(browser, run, [run.member("AABA")], closed_book=closed_book)
    assert texts(browser, "#filters label")[3:] == []


def test_compare_lists_what_was_fixed_and_broken(tmp_path):
    run = Finished(tmp_path, "AAAA", options=["iron", "=wood", "air"])
    finish(run, [run.member([[0, 1, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1]])], "a")
    finish(run, [run.member([[1, 0, 0], [1, 0, 1], [1, 0, 0], [0, 1, 0]])], "b")
    line = ["compare", "a", "b", "--questions", "--results", str(tmp_path)]
    assert CliRunner().invoke(app, [*line, "--format", "csv"]).stdout.splitlines() == [
        "change,id,question,answer_a,answer_b,key,evidence,document,section",
        "fixed,q0,q0,'=wood,iron,iron,,,",
        "broken,q1,q1,iron,iron / air,iron,,,",
    ]
    shown = CliRunner().invoke(app, line).stdout
    assert all(part in shown for part in ("B - A", "Fixed by B: 1", "Broken by B: 1", "iron / air"))


def test_an_address_says_what_the_report_lacks(browser, tmp_path):
    run = Finished(tmp_path, "AB")
    show(browser, run, [run.member("AA")], "#questions?open=q7&filter=Odd&open=q1")
    assert texts(browser, "#unknown") == [
        "This report has no question “q7”. This report has no filter “Odd”."
    ]


@pytest.mark.parametrize("width", [360, 390])
def test_the_votes_fit_a_phone(browser, tmp_path, width):
    run = Finished(tmp_path, "A", labels="ABCDE")
    members = [run.member([[1, 0, 0, 0, 0]], reader=name) for name in ("default_closed", "default_support")]
    show(browser, run, members, "#questions?open=q0", width)
    sizes = "const it = document.querySelector(arguments[0]); return it.scrollWidth - it.clientWidth"
    assert [browser.execute_script(sizes, part) for part in ("html", ".votes")] == [0, 0]


def test_the_focus_stays_on_a_filter_and_on_a_question_that_closes(browser, tmp_path):
    run = Finished(tmp_path, "AB" * 20)
    show(browser, run, [run.member("A" * 40)], "#questions")

    def press(key):
        ActionChains(browser).send_keys(key).perform()
        browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return browser.switch_to.active_element

    browser.execute_script("document.querySelector('#filters input').focus()")
    assert [press(Keys.ARROW_RIGHT).get_attribute("value") for _ in range(2)] == ["Right", "Wrong"]
    question = press(Keys.TAB)
    assert question.text.endswith("q1")
    assert [press(Keys.ENTER) for _ in range(3)] == [question] * 3
    browser.back()
    WebDriverWait(browser, 30, 0.05).until(lambda _: not texts(browser, ".case"))
    assert browser.switch_to.active_element.text.endswith("q1")
    assert browser.switch_to.active_element.tag_name == "summary"


def test_covered_gives_two_filters_a_citation_and_the_accuracy_on_each_side(browser, tmp_path):
    run = Finished(tmp_path, "AAA")
    cited = [{"id": name, "covered": False} for name in run.ids]
    cited[0] |= {"covered": True, "evidence": "<b>Iron</b> rusts.", "document": "iron.md", "section": "Rust"}
    show(browser, run, [run.member("AAB")], "#questions?filter=Covered&open=q0", cited=cited)
    assert texts(browser, "#filters label")[3:] == ["Covered 1", "Not covered 2"]
    assert texts(browser, ".cited") == ["iron.md, Rust<b>Iron</b> rusts."]
    note = "Questions that the evidence covers: 1 (accuracy 100.0%). Not covered: 2 (accuracy 50.0%)."
    assert note in texts(browser, "body")[0]
    assert note in CliRunner().invoke(app, ["show", "e", "--results", str(tmp_path)]).output


def show_subjects(browser, tmp_path, address="", width=1200):
    """Two subjects in turn. Evidence fixes q0 and q1, and breaks q2."""
    run = Finished(tmp_path, "A" * 30)
    write_rows(
        run.questions,
        QUESTIONS,
        [row | {"group": ("art", "law")[number % 2]} for number, row in enumerate(run.rows)],
    )
    finish(run, [run.member("BCAB" + "A" * 26)], "e_closed")
    cited = [{"id": name, "covered": False} for name in run.ids]
    cited[3]["against_key"] = [{"text": "It is B.", "document": "law.md", "section": "Torts"}]
    show(
        browser,
        run,
        [run.member("AABB" + "A" * 26)],
        address,
        width,
        closed_book=tmp_path / "ensemble/e_closed.parquet",
        cited=cited,
    )


def test_a_subject_and_a_filter_combine(browser, tmp_path):
    show_subjects(browser, tmp_path, "#questions")
    Select(browser.find_element("id", "group")).select_by_value("art")
    browser.find_element("xpath", "//label[input[@value='Wrong']]").click()
    assert texts(browser, "summary .id") == ["q2"]
    assert texts(browser, "#filters label")[-2:] == ["Fixed by evidence 1", "Broken by evidence 1"]


def test_the_closed_books_accuracy_and_answers_are_shown(browser, tmp_path):
    show_subjects(browser, tmp_path, "#questions?filter=Fixed+by+evidence&open=q0&open=q1")
    assert "accuracy of 90.0%" in texts(browser, "#closed-book")[0]
    assert texts(browser, ".closed-book") == ["Closed-book answer: B", "Closed-book answer: C"]


def test_a_doubtful_key_comes_first_with_its_sentence(browser, tmp_path):
    show_subjects(browser, tmp_path)
    assert texts(browser, "summary .id")[:2] == ["q3", "q0"]
    assert texts(browser, "summary .cited") == ["law.md, TortsIt is B."]
    assert "speaks against: 1 (q3)" in texts(browser, "header")[0]


def test_the_focus_follows_a_link_and_each_step_back_changes_the_view(browser, tmp_path):
    show_subjects(browser, tmp_path)
    for section in ("members", "members", "questions"):
        browser.find_element("css selector", f"nav a[href='#{section}']").send_keys(Keys.ENTER)
        assert browser.switch_to.active_element.get_attribute("id") == section
    for address in ("#members", "e.html"):
        browser.back()
        assert browser.current_url.endswith(address)


def test_a_phone_shows_the_ids_and_a_print_all_that_the_filter_shows(browser, tmp_path):
    show_subjects(browser, tmp_path, "#questions?filter=Right", 360)
    assert texts(browser, "summary .id")[:2] == ["q0", "q1"]
    printed = extract_text(io.BytesIO(base64.b64decode(browser.print_page())))
    assert set(re.findall(r"q\d+", printed.partition("28 of 30")[2])) == {
        f"q{number}" for number in range(30)
    } - {"q2", "q3"}


def test_the_table_has_the_letter_the_options_and_the_users_own_columns(tmp_path):
    run = Finished(tmp_path, ["A;C"], options=["iron", "wood", "tin"], choose=2)
    finish(run, [run.member([[2, 0, 1]])])
    write_rows(
        tmp_path / "questions/data/test.own_columns.parquet",
        OWN_COLUMNS,
        [{"names": ["marks", "right"], "cells": ["=2", "x"]}],
    )
    answers.main(answers.Settings("e"), tmp_path, tmp_path / "answers.csv", 1)
    (row,) = csv.DictReader(io.StringIO((tmp_path / "answers.csv").read_text("utf-8-sig")))
    assert [row[name] for name in ("answer", "letter", "right", "B", "marks", "your right")] == [
        "iron\ntin",
        "A, C",
        "yes",
        "wood",
        "'=2",
        "x",
    ]
