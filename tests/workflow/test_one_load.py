"""The jobs of a run share a loaded model, and still rerun one by one."""

import pytest

pytestmark = pytest.mark.workflow

MODEL = {"kind": "prompted", "model": "llama", "evidence": "default_none", "max_length": 64}
CONFIG = {
    "readers": {
        "first": MODEL,
        "second": MODEL | {"prompt": {"score": "letter"}, "unsure": {"reader": "first", "below": 1}},
    },
    "ensembles": {"both": {"dataset": "sample", "members": [{"reader": "first"}, {"reader": "second"}]}},
    "verifier": None,
}


def test_one_job_loads_the_model_for_all_splits_and_readers(run_workflow, sample_words, tmp_path):
    from tiny_models import make_model

    make_model(tmp_path / "llama", "llama", sample_words)
    target = "results/ensemble/both.json"
    assert run_workflow(tmp_path, target, config=CONFIG).jobs["predict"] == 4
    logs = [log.read_text() for log in tmp_path.glob("logs/predictions/llama.*/sample/*.log")]
    assert sorted(log.count("this job also makes") for log in logs) == [0, 0, 0, 3]
    assert sum("Reused finished work" in log for log in logs) == 3
    assert run_workflow(tmp_path, target, "--dry-run", config=CONFIG).jobs == {}
    assert not list(tmp_path.glob(".snakemake/anchorqa-*.json"))
