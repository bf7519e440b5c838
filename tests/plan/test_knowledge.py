"""The rules that keep the figures of workflow/presets/knowledge.yaml honest."""

from pathlib import Path

import pytest

from anchorqa.config.checks import idle_settings
from anchorqa.config.layers import Layer
from anchorqa.config.load import load

ROOT = Path(__file__).parents[2]
FILES = ["config.yaml", "workflow/presets/knowledge.yaml", "benchmarks/real.yaml"]
LAYERS = [Layer.read(ROOT / file) for file in FILES]
CONFIG = load(LAYERS)
NAMES = [f"knowledge_{name}" for name in ("arc_easy", "arc_challenge", "openbookqa", "qasc", "mmlu")]


def readers_of(name):
    return [CONFIG.readers[member.reader] for member in CONFIG.ensembles[name].members]


def searched_files(name):
    dataset = CONFIG.datasets[CONFIG.ensembles[name].dataset]
    evidences = [CONFIG.evidence[reader.evidence] for reader in readers_of(name)]
    corpora = [*dataset.corpora, *dataset.library, *(extra for it in evidences for extra in it.extra_corpora)]
    return " ".join(repr(file) for corpus in corpora for file in CONFIG.corpora[corpus].files)


@pytest.mark.parametrize("name", NAMES)
def test_a_closed_book_baseline_has_the_same_models_and_training_and_no_evidence(name):
    def trainings(readers):
        trained = (reader for reader in readers if getattr(reader, "epochs", 0))
        return [(it.model, it.train_on, it.max_questions, it.epochs, it.batch_size) for it in trained]

    with_evidence, baseline = readers_of(name), readers_of(f"{name}_closed")
    assert {reader.model for reader in baseline} == {reader.model for reader in with_evidence}
    assert trainings(baseline) == trainings(with_evidence)
    assert {CONFIG.evidence[reader.evidence].k for reader in baseline} == {0}
    assert any(CONFIG.evidence[reader.evidence].k for reader in with_evidence)


def test_no_questions_meet_the_corpus_that_they_were_written_from_but_openbookqas():
    assert [name for name in NAMES if "openbook" in searched_files(name)] == ["knowledge_openbookqa"]
    assert "ck12" in searched_files("knowledge_arc_easy")
    assert "ck12" not in searched_files("knowledge_qasc")


def test_the_preset_gives_no_setting_in_vain():
    assert list(idle_settings(LAYERS, CONFIG)) == []
