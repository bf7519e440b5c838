"""A run that an earlier release really made, opened and continued by today's code."""

import shutil
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TARGET = "results/ensemble/sample.json"
LOGGER = "snakemake_logger_plugin_anchorqa"
BY_ANCHORS_ALONE = {
    "linkers": {"default": {"title_anchors": 0, "title_floor_share": 1, "letter_case": False}}
}


def run_of_release(commit, run_workflow, folder, monkeypatch):
    release = folder.with_name("release")
    release.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
    # This hides the installed package's entry points, which name modules that the release lacks.
    (release / "src/anchorqa-0.1.dist-info").mkdir()
    (release / "src/anchorqa-0.1.dist-info/METADATA").write_text("Name: anchorqa\nVersion: 0.1\n")
    if not (release / "src" / LOGGER).exists():
        # Likewise for the installed logger, which Snakemake imports as it starts, and which is never called.
        logger = shutil.copytree(ROOT / "src" / LOGGER, release / "src" / LOGGER) / "__init__.py"
        logger.write_text(logger.read_text().replace("from anchorqa.runtime.events import send", ""))
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(release / "src"))
        run_workflow(folder, TARGET, "--cores", "1", "--snakefile", release / "Snakefile")


def check_it_opens(old, anchorqa_command):
    assert "50 test questions" in anchorqa_command(old, "show", "sample").stdout
    assert "What mattered" in anchorqa_command(old, "explain", "sample", "sample-test-001").stdout
    assert (
        "Magnet"
        in anchorqa_command(old, "ask", "What do magnets attract?", "-o", "wood", "-o", "iron").stdout
    )


def check_nothing_is_trained_again(old, run_workflow, config=None):
    """With every checkpoint protected, training one again would stop the run."""
    files = sorted(old.glob("results/checkpoints/[!.]*/*"))
    before = [file.read_bytes() for file in files]
    config = (config or {}) | {"protect_minutes": 0}
    run_workflow(old, TARGET, "--cores", "1", config=config)
    assert files and [file.read_bytes() for file in files] == before
    assert len(list(old.glob("results/checkpoints/[!.]*"))) == 3
    assert run_workflow(old, TARGET, "--dry-run", config=config).jobs == {}


def as_in(released, value):
    """`value` without the fields that were added since."""
    if isinstance(released, dict):
        return {key: as_in(item, value[key]) for key, item in released.items()}
    if isinstance(released, list) and len(released) == len(value):
        return [as_in(*pair) for pair in zip(released, value, strict=True)]
    return value


def check_same_rows(tables, old, new):
    for table in tables:
        released = pq.read_table(table).to_pylist()
        assert as_in(released, pq.read_table(new / table.relative_to(old)).to_pylist()) == released, table


def test_a_run_of_the_first_release(run_workflow, anchorqa_command, tmp_path, monkeypatch):
    old, new = tmp_path / "old", tmp_path / "new"
    run_of_release("aca1385", run_workflow, old, monkeypatch)
    check_it_opens(old, anchorqa_command)
    run_workflow(new, TARGET, "--cores", "1", config=BY_ANCHORS_ALONE)
    tables = list(old.glob("results/predictions/[!.]*/**/test.parquet"))
    assert len(tables) == 3
    check_same_rows(tables, old, new)
    check_nothing_is_trained_again(old, run_workflow, BY_ANCHORS_ALONE)


@pytest.mark.parametrize("commit", ["7398287", "5bb2900"])
def test_a_run_of_a_later_release_has_todays_tables_and_weights(
    commit, run_workflow, anchorqa_command, reference, tmp_path, monkeypatch
):
    old = tmp_path / "old"
    run_of_release(commit, run_workflow, old, monkeypatch)
    tables = list(old.glob("results/[!.]*/**/*.parquet"))
    weights = list(old.glob("results/checkpoints/[!.]*/*.safetensors"))
    assert len(tables) > 40 and len(weights) == 3
    check_same_rows(tables, old, reference)
    for file in weights:
        assert file.read_bytes() == (reference / file.relative_to(old)).read_bytes(), file
    check_it_opens(old, anchorqa_command)
    check_nothing_is_trained_again(old, run_workflow)
