"""The report, in a real browser."""

import json
import zipfile
from collections import Counter
from itertools import combinations, product

import chromium
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.special import softmax
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from anchorqa.answering.finished import Finished
from anchorqa.installation import home
from anchorqa.report import entity_map, page

pytestmark = pytest.mark.workflow


def go(browser, address):
    browser.get("about:blank")
    browser.get(address)
    wait_until_drawn(browser)


def wait_until_drawn(browser):
    """The driver can return while a file is still being read."""
    script = "return document.readyState === 'complete' && !!document.getElementById('count')?.textContent"
    WebDriverWait(browser, 30, 0.05).until(lambda _: browser.execute_script(script))


def visit(browser, folder, name, width=1200):
    chromium.resize(browser, width, 800)
    go(browser, (folder / f"results/report/{name}.html").as_uri())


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
    assert {"reader.training.train", "entities.line", "wikipedia.parse"} <= set(
        texts(browser, "#costs tbody th")
    )
    assert found(browser, "#map circle[data-title=Magnet]")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("name", ["Wrong", "Fixed by linking", "Broken by linking", "Members disagree"])
def test_a_filter_lists_exactly_its_questions(browser, finished, name):
    contexts = finished / "results/contexts/linked/sample/test.parquet"
    with_abstracts = {
        row["id"]
        for row in pq.read_table(contexts).to_pylist()
        if any(passage["kind"] == "abstract" for passages in row["evidence"] for passage in passages)
    }
    expected = []
    for row in pq.read_table(finished / "results/ensemble/sample.parquet").to_pylist():
        plain, linked = (row["labels"][np.argmax(scores)] for scores in row["member_scores"])
        passes = {
            "Wrong": row["answer"] not in row["prediction"].split(";"),
            "Fixed by linking": plain != linked == row["answer"] and row["id"] in with_abstracts,
            "Broken by linking": linked != plain == row["answer"] and row["id"] in with_abstracts,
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
    assert found(browser, ".snippet del")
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


def controls(browser):
    """The filter, the search, the questions listed and those that are open."""
    wait_until_drawn(browser)
    values = [found(browser, part)[0].get_attribute("value") for part in ("#filters :checked", "#search")]
    return *values, texts(browser, "summary .id"), texts(browser, "[open] summary .id")


def is_in_view(browser, element):
    script = "const box = arguments[0].getBoundingClientRect(); return [box.top, innerWidth - box.right]"
    top, room_to_the_right = browser.execute_script(script, element)
    return -1 <= top < 800 and room_to_the_right >= 0


def test_an_address_holds_the_view_through_reload_and_back(browser, finished):
    visit(browser, finished, "sample")
    found(browser, "label:has([value='Members disagree'])")[0].click()
    found(browser, "label:has([value='Wrong'])")[0].click()
    found(browser, "#search")[0].send_keys("sample")
    listed = controls(browser)
    found(browser, "summary")[1].click()
    WebDriverWait(browser, 30, 0.05).until(lambda _: "open=" in browser.current_url)
    opened, address = controls(browser), browser.current_url
    assert opened == ("Wrong", "sample", listed[2], [listed[2][1]])
    browser.refresh()
    assert controls(browser) == opened and is_in_view(browser, found(browser, "[open]")[0])
    browser.get("about:blank")
    browser.back()
    assert controls(browser) == opened
    browser.back()
    WebDriverWait(browser, 30, 0.05, [StaleElementReferenceException]).until(
        lambda _: controls(browser) == listed
    )
    go(browser, address)
    assert controls(browser) == opened and is_in_view(browser, found(browser, "[open]")[0])


def test_the_address_of_a_late_question_opens_it(browser, finished):
    go(browser, f"{(finished / 'results/report/sample.html').as_uri()}#questions?open=sample-test-045")
    assert controls(browser)[3] == ["sample-test-045"]
    assert is_in_view(browser, found(browser, "[open]")[0])


def test_a_dot_lists_the_questions_that_are_linked_to_its_entity(browser, finished):
    links = pq.read_table(finished / "results/links/default/sample/test.parquet").to_pylist()
    visit(browser, finished, "sample")
    ActionChains(browser).click(found(browser, "#map circle[data-title=Magnet]")[0]).perform()
    assert controls(browser)[2] == sorted(
        {row["id"] for row in links if row["linked"] and row["title"] == "Magnet"}
    )
    found(browser, "#entity")[0].click()
    assert texts(browser, "#count") == ["50 of 50 questions"]


def test_on_a_map_of_400_entities_nothing_covers_a_dot(browser, finished, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    entities = Counter(
        {f"{'WM' * (number % 7)} entity {number}": 1 + 200 // (number + 1) for number in range(400)}
    )
    centres = rng.normal(size=(6, 16))
    vectors = {title: centres[number % 6] + rng.normal(0, 0.05, 16) for number, title in enumerate(entities)}
    monkeypatch.setattr(entity_map, "read_vectors", lambda *_: vectors)
    values = page.contents(Finished.load(finished / "results", "sample"), finished / "logs")
    values["points"] = entity_map.entity_map(entities, tmp_path)
    (tmp_path / "map.html").write_text(page.render(home() / "workflow/report", values))
    chromium.resize(browser, 1280, 800)
    go(browser, (tmp_path / "map.html").as_uri())
    script = (
        "return [...document.querySelectorAll(arguments[0])].map(it => it.getBoundingClientRect().toJSON())"
    )
    dots, labels = (browser.execute_script(script, f"#map {part}") for part in ("circle", "text"))
    assert len(dots) == 400 and len(labels) >= 15
    for one, other in [*product(labels, dots), *combinations(labels, 2)]:
        assert min(one["right"], other["right"]) <= max(one["left"], other["left"]) or min(
            one["bottom"], other["bottom"]
        ) <= max(one["top"], other["top"])
    for one, other in combinations(dots, 2):
        apart = np.hypot(*(one[a] + one["width"] / 2 - other[a] - other["width"] / 2 for a in "xy"))
        assert apart >= (one["width"] + other["width"]) / 2 - 2
    browser.execute_script("document.querySelector('#links .scroll').focus()")
    ActionChains(browser).send_keys(Keys.TAB, Keys.TAB, Keys.ENTER).perform()
    assert texts(browser, "#entity") == ["Linked to WM entity 1 ×"]


def test_a_calibrated_dev_report_shows_each_members_probabilities(browser, mixed):
    summary = json.loads((mixed / "results/ensemble/dev/mixed.json").read_text())
    row = pq.read_table(mixed / "results/ensemble/dev/mixed.parquet").to_pylist()[0]
    visit(browser, mixed, "dev/mixed", width=390)
    assert (
        "dev, 30 questions" in texts(browser, "h1")[0] and "cross-validated" in texts(browser, ".headline")[0]
    )
    browser.execute_script("document.getElementById('members').scrollIntoView()")
    accuracy = found(browser, "#members td")[0]
    assert accuracy.text.startswith(f"{100 * summary['members'][0]['accuracy']:.1f} (")
    assert is_in_view(browser, accuracy)
    found(browser, "summary")[0].click()
    assert "by its temperature" in opened_case(browser).text
    expected = []
    for member, scores in zip(summary["members"], row["member_scores"], strict=True):
        chances = softmax(np.divide(scores, member["temperature"]))
        expected += [f"{member['voting_weight']:.2f}", *(f"{chance:.0%}" for chance in chances)]
    assert texts(browser, ".votes td") == expected
    assert browser.get_log("browser") == []


@pytest.mark.parametrize(
    ("typed", "marked"), [("ICE", "ice"), ("mag", "mag"), ("attract?", "attract?"), ("gnet", None)]
)
def test_a_search_matches_at_the_start_of_words_and_marks_its_hits(browser, own, typed, marked):
    visit(browser, own, "quiz")
    found(browser, "#search")[0].send_keys(typed)
    assert texts(browser, "summary mark") == [marked] * bool(marked)
    assert len(found(browser, "summary")) == bool(marked)


def test_a_search_takes_a_straight_apostrophe_for_a_curly_one(browser, own):
    visit(browser, own, "quiz")
    found(browser, "#search")[0].send_keys("body's")
    assert texts(browser, "summary mark") == ["body’s"]


def test_the_report_filters_by_group_and_cites_documents(browser, own):
    visit(browser, own, "quiz")
    Select(found(browser, "#group")[0]).select_by_value("life_science")
    browser.refresh()
    assert controls(browser)[2] == ["4"]
    found(browser, "summary")[0].click()
    assert "body.docx, Organs" in opened_case(browser).text
