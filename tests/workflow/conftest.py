import json
import os
import re
import time
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "workflow" / "sample"

# Markup for browsers, templates, rich and terminals, and a character that takes two units in JavaScript.
MARKUP = "🧲 </script><script>window.ran = 1</script> <img src=x onerror='window.ran=1'> "
MARKUP += "{{ 7*7 }} [red]x[/] \x1b[2J"
QUIZ = [
    {"id": "<b>1</b>", "question": f"{MARKUP} Why do magnets stick to a door?", "answer": "B"}
    | {"options": ["<i>It is smooth</i>", "It contains iron"]},
    {"id": "2", "question": "Which planet is closest to the Sun?", "options": ["Mercury", "Venus", "Mars"]},
]
MIXED = """
corpora:
  wiki: {wiki: sample, shards: 2}
datasets:
  quiz: {test: quiz.json, corpora: [sample], wiki: sample}
evidence:
  none: {k: 0}
  all:
    k: 3
    linked_articles: wiki
    dense: {model: bert, precision: fp32}
    rerank: {model: bert, precision: fp32, depth: 4}
    linker: default
    abstract_order: use
    abstract_sentences: 1
  joined:
    k: 2
    linker: default
    max_abstracts: 0
    linked_articles: wiki
    joining: {neighbours: 1}
    pool: {model: bert, precision: fp32}
readers:
  near: {kind: similarity, model: bert, evidence: joined, precision: fp32}
  t5: {kind: prompted, model: t5, evidence: all, max_length: 96, precision: fp32, prompt: {score: letter}}
  nli: {kind: nli, model: nli, evidence: all, precision: fp32, shards: {test: 2}}
ensembles:
  mixed: {dataset: sample, members: &members [{reader: t5}, {reader: nli}, {reader: bm25}]}
  quiz: {dataset: quiz, members: *members, borrow: mixed}
  views: {dataset: sample, members: &views [{reader: near}, {reader: bm25}], logit: {fit_on: [train, dev]}}
  quiz_views: {dataset: quiz, members: *views, borrow: views}
ablations:
  both:
    reader: near
    datasets: [sample]
    with_train: true
    rows: [{label: No context, evidence: none}, {label: Joined, evidence: joined}]
  small:
    reader: t5
    datasets: [sample]
    rows: [{label: No context, evidence: none}, {label: Everything, evidence: all}]
"""
OWN_QUIZ = """subject,question,A,B,answer
physics,What does a magnet attract?,wood,iron,B
physics,What is ice made of?,water,stone,A
physics,What do plants need to grow?,plastic,sunlight,B
life_science,What does the body’s heart pump twice a second?,blood,air,A
"""
OWN = """
corpora: {notes: {files: [notes]}}
datasets: {quiz: {test: "-quiz{v2}.csv", corpora: [notes]}}
evidence: {two: {k: 2}}
readers: {guess: {kind: prompted, model: llama, evidence: two, max_length: 64, precision: fp32}}
ensembles:
  quiz: {dataset: quiz, members: [{reader: bm25}]}
  guess: {dataset: quiz, members: [{reader: guess}]}
sweeps:
  lengths: {dataset: quiz, reader: guess, grid: {max_length: [16, 64], evidence.k: [0, 2]}}
"""


@pytest.fixture(scope="session")
def own(anchorqa_command, java_home, verifier_config, sample_words, tmp_path_factory):
    """Runs on a folder of documents, and on a sheet with an awkward name and tomorrow's date."""
    from note_files import write_docx, write_pdf
    from tiny_models import make_model

    folder = tmp_path_factory.mktemp("own")
    notes = folder / "notes"
    notes.mkdir()
    (notes / "magnets.md").write_text("# Attraction\n\nA magnet attracts iron. It has two poles.\n")
    (notes / "ice.html").write_text("<script>ice('stone')</script><h2>Freezing</h2><p>Ice is frozen water.")
    write_pdf(notes / "plants.pdf", ["A title page."], ["Plants need sunlight to grow."])
    write_pdf(notes / "scan.pdf", [])
    write_docx(notes / "body.docx", "Organs", "The heart pumps blood twice a second", "Lungs fill with gas")
    (folder / "-quiz{v2}.csv").write_text(OWN_QUIZ)
    os.utime(folder / "-quiz{v2}.csv", (time.time() + 86400,) * 2)
    make_model(folder / "llama", "llama", sample_words)
    (folder / "anchorqa.yaml").write_text(
        f"{OWN}java_home: {java_home}\nverifier: {json.dumps(verifier_config)}\n"
    )
    done = anchorqa_command(folder, "run", "quiz", "results/ensemble/guess.json", "--cores", "1", "lengths")
    (folder / "terminal.txt").write_text(done.stderr + done.stdout)
    return folder


@pytest.fixture(scope="session")
def finished(run_workflow, tiny_verifier_config, tmp_path_factory):
    """The folder of a finished run of the sample, as `make run` leaves it but for the verifier."""
    folder = tmp_path_factory.mktemp("sample")
    (folder / "anchorqa.yaml").write_text(yaml.safe_dump({"verifier": tiny_verifier_config}))
    run_workflow(folder, "results/report/sample.html", "--cores", "1")
    return folder


@pytest.fixture(scope="session")
def sample_words():
    return sorted(set(re.findall(r"\w+", (SAMPLE / "corpus.txt").read_text().lower())) | set("abcd"))


@pytest.fixture(scope="session")
def mixed(run_workflow, tiny_verifier_config, sample_words, tmp_path_factory):
    """A finished run with every kind of evidence and of untrained member, on tiny random models."""
    from tiny_models import make_model, make_nli_model

    folder = tmp_path_factory.mktemp("mixed")
    make_model(folder / "bert", "bert", sample_words, num_labels=1)
    make_model(folder / "t5", "t5", sample_words)
    make_nli_model(folder / "nli", sample_words)
    (folder / "quiz.json").write_text(json.dumps(QUIZ))
    (folder / "anchorqa.yaml").write_text(
        yaml.safe_dump(yaml.safe_load(MIXED) | {"verifier": tiny_verifier_config})
    )
    targets = ["report/dev/mixed.html", "report/quiz.html", "tables/dev/small/ablation.md"]
    targets += [
        "ensemble/dev/views.json",
        "report/quiz_views.html",
        "tables/dev/both/ablation.md",
        "overlap/dev/views.json",
    ]
    run_workflow(folder, *(f"results/{target}" for target in targets), "--cores", "1")
    return folder


@pytest.fixture(scope="session")
def quiz():
    return QUIZ


@pytest.fixture(scope="session")
def presets():
    return ROOT / "workflow" / "presets"
