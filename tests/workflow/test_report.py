"""The report, in a real browser."""

import json
import zipfile

import chromium
import numpy as np
import pyarrow.parquet as pq
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.workflow


@pytest.fixture(scope="module")
def browser():
    if not chromium.is_installed():
        pytest.skip("needs chromium and chromedriver")
    with chromium.start() as browser:
        yield browser


def visit(browser, folder, name, width=1200):
    chromium.resize(browser, width, 800)
    browser.get((folder / f"results/report/{name}.html").as_uri())


def found(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    return [element.get_attribute("textContent") for element in found(browser, selector)]


def opened_case(browser):
    return WebDriverWait(browser, 20).until(lambda _: found(browser, ".case"))[0]


def test_the_page_has_every_part_and_asks_for_nothing(browser, finished):
    visit(browser, finished, "sample")
    summary = json.loads((finished / "results/ensemble/sample.json").read_text())
    rows = [summary, *summary["members"], summary["baseline"], {"accuracy": summary["chance"]}]
    assert texts(browser, ".forest div:not(.ticks) b") == [f"{100 * row['accuracy']:.1f}" for row in rows]
    assert texts(browser, "#reading h3") == ["Training", "Calibration", "Token budget"]
    assert {"reader.train", "entities.line", "wikipedia.parse"} <= set(texts(browser, "#costs tbody th"))
    assert found(browser, "#map circle[data-title=Magnet]")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("name", ["Wrong", "Fixed by linking", "Broken by linking", "Members disagree"])
def test_a_filter_lists_exactly_its_questions(browser, finished, name):
    expected = []
    for row in pq.read_table(finished / "results/ensemble/sample.parquet").to_pylist():
        plain, linked = (row["labels"][np.argmax(scores)] for scores in row["member_scores"])
        passes = {
            "Wrong": row["prediction"] != row["answer"],
            "Fixed by linking": plain != linked == row["answer"],
            "Broken by linking": linked != plain == row["answer"],
            "Members disagree": plain != linked,
        }
        expected += [row["id"]] * passes[name]
    visit(browser, finished, "sample")
    found(browser, f"label:has([value='{name}'])")[0].click()
    if (more := found(browser, "#more")[0]).is_displayed():
        more.click()
    assert texts(browser, "summary .id") == expected


def test_a_question_is_found_and_opened_by_keyboard_at_phone_width(browser, finished):
    visit(browser, finished, "sample", width=360)
    for _ in range(12):
        if browser.switch_to.active_element.get_attribute("id") != "search":
            ActionChains(browser).send_keys(Keys.TAB).perform()
    ActionChains(browser).send_keys("DOOR magnet", Keys.TAB, Keys.TAB, Keys.ENTER).perform()
    assert "What sample_linked read" in opened_case(browser).text
    assert found(browser, ".asked mark a[href='https://en.wikipedia.org/wiki/Magnet']")
    assert found(browser, ".piece del")
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360


def test_markup_in_a_question_is_shown_as_text(browser, mixed, quiz):
    visit(browser, mixed, "quiz")
    found(browser, "summary")[0].click()
    assert quiz[0]["options"][0] in opened_case(browser).text
    assert texts(browser, ".asked") == [quiz[0]["question"]]
    assert "magnets" in texts(browser, ".asked mark")
    assert texts(browser, "summary .id") == [row["id"] for row in quiz]
    assert browser.execute_script("return window.ran") is None


def test_snakemakes_own_report_includes_it(run_workflow, finished, tmp_path):
    run_workflow(finished, "results/report/sample.html", "--report", tmp_path / "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("/sample.html")]
        assert archive.read(name) == (finished / "results/report/sample.html").read_bytes()
