"""A researcher's notes and spreadsheet, by the commands that the README gives."""

import csv
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import anchorqa
from anchorqa.cli import app
from anchorqa.runtime.digests import files_in

pytestmark = pytest.mark.workflow


def command(*arguments, code=0, typed=None):
    """In this process, which is quicker."""
    done = CliRunner().invoke(
        app, list(map(str, arguments)), input=typed, env={"COLUMNS": "400"}, catch_exceptions=False
    )
    assert done.exit_code == code, done.output
    return done.output


def read_csv(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def copy(own, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(own, tmp_path / "copy", symlinks=True))
    return Path.cwd()


def replace_by_older(file, old, new):
    dates = file.stat()
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, (dates.st_atime - 86400, dates.st_mtime - 86400))


def test_a_run_prints_a_line_a_stage_and_ends_with_its_result(own):
    lines = (own / "terminal.txt").read_text().splitlines()
    stages = {line.partition(":")[0] for line in lines if ": done, " in line}
    assert stages == {"Downloads", "Questions", "Indexing", "Search", "Evidence", "Scoring", "Results"}
    assert len(lines) < 40
    assert sum("scan.pdf has no text" in line for line in lines) == 1
    assert any(line.startswith("quiz ") and "100.0" in line for line in lines)


def test_the_table_of_answers_cites_each_format(own):
    rows = read_csv(own / "results/answers/quiz.csv")
    assert [(row["answer"], row["right"], row["document"], row["section"]) for row in rows] == [
        ("iron", "yes", "magnets.md", "Attraction"),
        ("water", "yes", "ice.html", "Freezing"),
        ("sunlight", "yes", "plants.pdf", "page 2"),
        ("blood", "yes", "body.docx", "Organs"),
    ]
    assert rows[0]["evidence"] == "A magnet attracts iron."
    assert {row["covered"] for row in rows} == {"true"}


def test_ask_and_explain_cite_the_document_and_the_section(own, anchorqa_command):
    asked = anchorqa_command(
        own, "ask", "What pumps blood?", "-o", "heart", "-o", "ice", "--ensemble", "quiz", "--json"
    )
    (passage,) = json.loads(asked.stdout)["evidence"]
    assert (passage["document"], passage["section"]) == ("body.docx", "Organs")
    found = json.loads(asked.stdout)
    assert found["covered"] and found["citation"]["text"] == "The heart pumps blood twice a second"
    assert "plants.pdf, page 2" in command("explain", "quiz", "3", "--results", own / "results")


def test_a_table_pairs_runs_by_group(own):
    arguments = ["table", "guess", "quiz", "--by", "group", "--results", own / "results", "--format"]
    rows = {
        (row["run"], row["group"]): row for row in csv.DictReader(command(*arguments, "csv").splitlines())
    }
    assert [group for run, group in rows if run == "quiz"] == [
        "life_science",
        "physics",
        "Macro average",
        "All",
    ]
    guessed = [
        float(rows["guess", group]["accuracy"]) for group in ("life_science", "physics", "Macro average")
    ]
    assert guessed[2] == pytest.approx(sum(guessed[:2]) / 2)
    assert float(rows["quiz", "physics"]["gain"]) == pytest.approx(1 - guessed[1])
    assert r"life\_science & 1 &" in command(*arguments, "latex")


def test_a_sweeps_row_is_the_run_with_those_settings(own):
    rows = read_csv(own / "results/tables/lengths/sweep.csv")
    assert [(row["max_length"], row["evidence.k"]) for row in rows] == [
        ("16", "0"),
        ("16", "2"),
        ("64", "0"),
        ("64", "2"),
    ]
    assert (
        float(rows[3]["accuracy"])
        == json.loads((own / "results/ensemble/guess.json").read_text())["accuracy"]
    )
    assert float(rows[1]["evidence_cut"]) > float(rows[3]["evidence_cut"]) == 0
    assert "<svg" in (own / "results/tables/lengths/sweep.svg").read_text()


def test_a_sweeps_row_is_an_ordinary_run_also_from_python(copy):
    assert "What mattered" in command("explain", "lengths-row4", "1")
    rows = anchorqa.run("lengths", "lengths-row4", cores=2).dropna(subset="max_length")
    assert list(rows["run"]) == [f"lengths-row{number}" for number in (1, 2, 3, 4)]
    assert Path("results/report/lengths-row4.html").exists()
    compared = anchorqa.compare("lengths-row1", "lengths-row4")
    assert compared["gain"].iloc[1] == rows["gain"].iloc[3]
    changed = anchorqa.compare("lengths-row1", "lengths-row4", questions=True)
    assert len(changed) >= abs(4 * compared["gain"].iloc[1])


def test_a_trial_in_a_terminal_leaves_the_full_run_alone(copy):
    before = (copy / "results/ensemble/quiz.json").read_bytes()
    screen, terminal = pty.openpty()
    program = [
        Path(sys.executable).with_name("anchorqa"),
        "run",
        "results/ensemble/quiz.json",
        "--limit",
        "2",
    ]
    with subprocess.Popen(
        program, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as child:
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # when the program has ended
            while True:
                shown += os.read(screen, 65536)
    assert child.returncode == 0, shown.decode()
    assert b"Search: running" in shown and b"quiz-first2: 2 test questions" in shown
    assert (copy / "results/ensemble/quiz.json").read_bytes() == before


def test_a_source_that_an_older_file_replaces_is_noticed(copy, anchorqa_command):
    assert "stale" not in command("list")
    replace_by_older(copy / "-quiz{v2}.csv", "wood,iron", "iron,wood")
    for arguments in (["show", "quiz"], ["compare", "guess", "quiz"], ["explain", "quiz", "1"], ["list"]):
        assert "-quiz{v2}.csv has changed since" in command(*arguments)
    assert "75.0%" in anchorqa_command(copy, "run", "results/ensemble/quiz.json").stdout
    assert "differ" in command("compare", "guess", "quiz", code=1)
    assert "guess.json is stale" in command("explain", "guess", "1", code=1)


def test_another_verifier_makes_a_run_stale(copy):
    config = copy / "anchorqa.yaml"
    config.write_text(config.read_text().replace("verifier: {", "verifier: {threshold: 2, "))
    assert "the config's verifier has changed" in command("show", "quiz")


def test_a_changed_note_or_setting_makes_only_its_runs_stale(copy, run_workflow):
    config = copy / "anchorqa.yaml"
    config.write_text(config.read_text().replace("max_length: 64", "max_length: 63"))
    assert [line.split()[0] for line in command("list").splitlines() if "stale" in line] == [
        "guess",
        "lengths",
    ]
    replace_by_older(copy / "notes/magnets.md", "iron", "wood")
    assert "notes has changed" in command("show", "quiz")
    assert "corpus" in run_workflow(copy, "results/ensemble/quiz.json", "--dry-run").jobs


def test_a_failure_is_one_message_with_its_log(copy, anchorqa_command):
    replace_by_older(copy / "-quiz{v2}.csv", "iron,B", "iron,F")
    lines = anchorqa_command(copy, "run", "quiz", code=1).stderr.splitlines()
    assert len(lines) < 8
    assert "line 2: the answer 'F' is no label" in lines[-2]
    assert "Its log: logs/questions/quiz/test.log" in lines[-1]


def test_clean_removes_what_only_the_named_runs_use_after_asking(copy):
    contexts = copy / "results/contexts"
    assert "results/contexts" in command("clean", "guess", "lengths", typed="n\n", code=1)
    assert contexts.exists()
    command("clean", "guess", "lengths", "--yes")
    assert not contexts.exists() and not (copy / "results/.finished/contexts/two/quiz/test.parquet").exists()
    assert "up to date" in command("list") and "guess" not in command("list")
    assert "magnets.md" in command("explain", "quiz", "1")


def test_runs_whose_notes_were_removed_are_stale(copy):
    shutil.rmtree("notes")
    stale = [line.split()[0] for line in command("list").splitlines() if "stale" in line]
    assert sorted(stale) == [
        "guess",
        "lengths",
        "lengths-row2",
        "lengths-row4",
        "quiz",
    ]  # the others have k: 0


def test_cleaning_every_run_leaves_only_the_users_files(copy):
    Path("results/report/mine.html").write_text("<p>Mine")
    shutil.copy("results/questions/quiz/test.parquet", "results/questions/quiz/dev.parquet")
    assert re.findall(r"results/\S+", command("clean", "--yes")) == ["results/.converted"]
    command("clean", "guess", "lengths", "quiz", "--yes")
    left = {str(file) for file in files_in(Path("results")) if not {"digests", "complete"} & set(file.parts)}
    assert {file for file in left if not file.startswith(("results/.converted", "results/.progress"))} == {
        "results/report/mine.html",
        "results/questions/quiz/dev.parquet",
    }


def test_no_damaged_artifact_ends_in_a_traceback(copy):
    """`command` lets every exception through but a message for users."""
    files = [file for file in Path("results").glob("[!.]*/**/*") if file.suffix in (".json", ".parquet")]
    files += Path("results/.manifest").rglob("*.entry")
    refusals = set()
    # One file of each name in each kind of folder, where the sweep's rows would only repeat the runs.
    for file in {(it.parts[1], it.name): it for it in sorted(files) if "lengths" not in str(it)}.values():
        whole = file.read_bytes()
        for damaged in (whole[: len(whole) // 2], whole[:4] + bytes(40) + whole[44:]):
            file.write_bytes(damaged)
            for arguments in (
                ["show", "quiz"],
                ["compare", "guess", "quiz"],
                ["explain", "quiz", "1"],
                ["list"],
            ):
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                if done.exit_code:
                    made = file.parent if file.parent.name == "index" else file
                    assert f"anchorqa run {made} --force" in done.output, done.output
                    refusals.add(file.name)
        file.write_bytes(whole)
    assert refusals >= {"quiz.json", "quiz.parquet", "test.parquet"}


def test_a_missing_csv_is_named_with_its_command(copy):
    Path("results/ensemble/quiz.csv").unlink()
    assert "anchorqa run results/ensemble/quiz.csv" in command("show", "quiz")


@pytest.mark.parametrize(
    ("run", "pattern"), [("quiz", "results/corpora/notes/index/*.tim"), ("guess", "llama/*.safetensors")]
)
def test_ask_names_a_damaged_index_or_model(copy, anchorqa_command, run, pattern):
    (file,) = copy.glob(pattern)
    file.write_bytes(file.read_bytes()[:100])
    asked = anchorqa_command(copy, "ask", "Hot?", "-o", "yes", "-o", "no", "--ensemble", run, code=1)
    assert file.parent.name in asked.stderr
