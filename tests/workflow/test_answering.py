"""`ask`, `link` and `explain`. They run as programs, so that this process never starts a JVM."""

import json
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
import spacy
from typer.testing import CliRunner

from anchorqa.answering.finished import Finished
from anchorqa.answering.influence import influences
from anchorqa.answering.stored import Stored
from anchorqa.cli import app

pytestmark = pytest.mark.workflow

MAGNETS = "Why do magnets stick to a door?"
ANSWER_ALL = """
import json, sys
import pyarrow.parquet as pq
from anchorqa import Answerer
rows = pq.read_table(f"{sys.argv[1]}/questions/{sys.argv[2]}/test.parquet").to_pylist()
answers = Answerer.load(sys.argv[1], sys.argv[2], 1).answer_all((r["question"], r["options"]) for r in rows)
print(json.dumps([answer.scores for answer in answers]))
"""


def check_scores(folder, name):
    done = subprocess.run([sys.executable, "-c", ANSWER_ALL, folder / "results", name], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    stored = pq.read_table(folder / f"results/ensemble/{name}.parquet")["scores"].to_pylist()
    np.testing.assert_allclose(np.concatenate(json.loads(done.stdout)), np.concatenate(stored), atol=1e-4)


def test_the_answerer_gives_the_workflows_own_scores(finished):
    check_scores(finished, "sample")


def test_it_does_so_with_every_kind_of_evidence_and_member(mixed):
    check_scores(mixed, "quiz")


def test_ask_gives_the_answer_its_entities_and_its_evidence(anchorqa_command, finished):
    options = ["-o", "It is smooth", "-o", "It contains iron"]
    done = anchorqa_command(finished, "ask", MAGNETS, *options, "--ensemble", "sample", "--json")
    found = json.loads(done.stdout)
    assert found["answer"] == found["options"][np.argmax(found["probabilities"])]
    assert sum(found["probabilities"]) == pytest.approx(1)
    assert {"mention": "magnets", "title": "Magnet", "option": None} in found["entities"]
    assert {(passage["kind"], passage["source"]) for passage in found["evidence"]} >= {
        ("sentence", "sample"),
        ("abstract", "Iron"),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["ask", "Hot?", "-o", "a", "-o", "b", "--ensemble", "mine"],
            "anchorqa run results/ensemble/mine.json\n",
        ),
        (["ask", "Hot?", "-o", "yes"], "has 1 option(s). Give 2 to 26"),
        (["explain", "dev/mine", "q1"], "anchorqa run results/ensemble/dev/mine.json\n"),
        (["link", "Iron", "--wiki", "mine"], "anchorqa run results/wikipedia/mine/anchors.parquet results/"),
    ],
)
def test_a_refusal_says_what_to_do(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, arguments)
    assert done.exit_code == 1
    assert message in done.output


def test_the_command_and_the_spacy_component_link_alike(finished, spacy_model):
    options = ["--results", str(finished / "results"), "--configfile", str(finished / "overlay.yaml")]
    rows = json.loads(CliRunner().invoke(app, ["link", MAGNETS, "--json", *options]).stdout)
    nlp = spacy.load(spacy_model)
    nlp.add_pipe("anchorqa_linker", config={"results": str(finished / "results")})
    doc = nlp(MAGNETS)
    found = [(span.text, span.kb_id_) for span in doc.spans["anchorqa"]]
    assert found == [(row["mention"], row["title"]) for row in rows if row["linked"]]
    assert ("magnets", "Magnet") in found


def test_explain_shows_every_step_and_markup_as_text(mixed, quiz):
    arguments = ["explain", "quiz", quiz[0]["id"], "--results", str(mixed / "results")]
    done = CliRunner().invoke(app, arguments, env={"COLUMNS": "400"})
    assert done.exit_code == 0, done.output
    assert quiz[0]["question"].replace("\x1b", "\\x1b") in done.output
    assert "\x1b" not in done.output
    for part in ("✓ Magnet", "Coherent", "t5 saw for all options", "nli saw for option B", "⟦cut: ", "bm25"):
        assert part in done.output


def test_the_sentence_that_states_the_answer_matters_most(finished):
    rows = pq.read_table(finished / "results/questions/sample/test.parquet").to_pylist()
    row = next(row for row in rows if "magnet" in row["question"] and "door" in row["question"])
    stored = Stored(Finished.load(finished / "results", "sample"), row["id"])
    first, *others = influences(stored, row["labels"].index(row["answer"]))
    assert "iron" in first.text.lower()
    assert first.drop > max(0.05, *(other.drop for other in others))


def test_help_imports_no_heavy_library():
    script = "import sys, anchorqa.cli; print(sorted({'numpy', 'pydantic', 'snakemake'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_link_keeps_to_the_runs_settings_after_the_config_has_changed(finished, tmp_path):
    (tmp_path / "results").symlink_to(finished / "results")
    (tmp_path / "anchorqa.yaml").write_text("linkers: {default: {floor: 9}}")
    done = CliRunner().invoke(app, ["link", MAGNETS, "--json", "--results", str(tmp_path / "results")])
    assert "Magnet" in [row["title"] for row in json.loads(done.stdout) if row["linked"]]
