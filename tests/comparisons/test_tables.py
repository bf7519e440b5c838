import csv

import pytest
from finished import Finished
from typer.testing import CliRunner

import anchorqa
from anchorqa.cli import app
from anchorqa.comparisons import ablation
from anchorqa.comparisons.render import Table
from anchorqa.comparisons.table1 import Row, table1
from anchorqa.comparisons.table3 import Split, table3
from anchorqa.questions.schema import QUESTIONS
from anchorqa.runtime.tables import read_rows, write_rows


def seeded(run, name, picks):
    """The file of an ensemble with a seed for each of `picks`."""
    members = [run.member(pick, seed=seed, collapsed=pick == "BBBB") for seed, pick in enumerate(picks)]
    run.ensemble(members, name, include_collapsed=True)
    return str(run.folder / f"ensemble/{name}.json")


def easy_row(folder, split):
    run = Finished(folder, "AAAA")
    picks = [("ABBB", "AABB"), ("AABB", "AAAB"), ("AAAA", "BBBB")]
    columns = [seeded(run, f"column{number}", seeds) for number, seeds in enumerate(picks)]
    return Row("arc_easy", split, ["arc"], {"enwiki": "2026-12-01"}, ["bert"], columns[1], columns)


def test_table1_has_our_means_and_gains_beside_the_papers(tmp_path):
    table1([easy_row(tmp_path, "test")]).write(tmp_path / "t.md")
    text = (tmp_path / "t.md").read_text()
    assert "| ARC-Easy, test | (66.6) | 37.5 (71.9) | 62.5 (72.9) | 50.0† (71.1) | 62.5 (76.5) |" in text
    # Of four questions, 49% of all could differ unseen (Wilson), so the low end is 0.25 - 0.49 * 1.25.
    assert "| +25.0, from -36.2 to +70.9 (+1.0) | -12.5, from " in text
    assert "dump of 2026-12-01" in text
    cells = {row["column"]: row for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())}
    assert (cells["linking"]["ours"], cells["linking"]["paper"]) == ("0.625", "0.729")
    assert "62.5 (72.9) & 50.0\\dag{} (71.1)" in (tmp_path / "t.tex").read_text()


def test_a_dev_table_does_not_borrow_the_papers_test_figures(tmp_path):
    assert "71.9" not in table1([easy_row(tmp_path, "dev")]).markdown()


def test_table3_splits_race_by_level(tmp_path):
    run = Finished(tmp_path, "AAAA")
    levels = zip(read_rows(run.questions, QUESTIONS), ["middle", "high", "high", "high"], strict=True)
    write_rows(run.questions, QUESTIONS, [row | {"group": level} for row, level in levels])
    text = table3([Split("race", "dev", str(run.questions), run.member("AABB"))]).markdown()
    assert "| race, dev | 100.0 (76.7) | 33.3 (71.0) | 50.0 (72.7) |" in text


def test_an_ablation_counts_copies_once_also_across_data_sets(tmp_path):
    run = Finished(tmp_path, "A" * 12)
    files = [seeded(run, picks, [picks * 3]) for picks in ("AABB", "AAAB")]
    rows = [
        ablation.Row(label, against, {"x": [file], "y": [file]}, {})
        for label, against, file in zip("ab", (None, "a"), files, strict=True)
    ]
    *_, alone, joined = ablation.ablation(ablation.Settings("m", False, ["x", "y"], {}, rows)).records
    assert (joined["questions"], joined["gain"]) == (24, 0.25)
    assert (joined["low"], joined["high"]) == pytest.approx((alone["low"], alone["high"]))


def test_every_comparison_gives_seeded_runs_the_same_gain(tmp_path):
    run = Finished(tmp_path / "results", "A" * 10)
    # Single models get 5, 5 and 5 right, and then 7, 7 and 7. Their votes get 5, and then all 10.
    plain = seeded(run, "plain", ["AAAAABBBBB"] * 3)
    linked = seeded(run, "linked", ["BBBAAAAAAA", "AAABBBAAAA", "AAAAAABBBA"])
    (_, from_python) = anchorqa.compare("plain", "linked", results=run.folder).to_dict("records")
    rows = [ablation.Row("a", None, {"x": [plain]}, {}), ablation.Row("b", "a", {"x": [linked]}, {})]
    (_, ablated) = ablation.ablation(ablation.Settings("m", True, ["x"], {}, rows)).records
    assert from_python["gain"] == ablated["gain"] == pytest.approx(0.2)
    assert from_python["gain_low"] == ablated["low"]
    for command in ("table", "compare"):
        printed = CliRunner().invoke(app, [command, "plain", "linked", "--results", str(run.folder)]).output
        assert "+20.0" in printed and f"{100 * ablated['low']:+.1f}" in printed, printed


def test_names_stay_text():
    table = Table("t", [[["name"], [r"a|b_c & <i>\input"]]], [], [])
    assert r"| a\|b_c & \<i\>\\input |" in table.markdown()
    assert r"a\textbar{}b\_c \& \textless{}i\textgreater{}\textbackslash{}input" in table.latex()
