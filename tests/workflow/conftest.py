from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def finished(run_workflow, tmp_path_factory):
    """The folder of a finished run of the sample, as `make run` leaves it."""
    folder = tmp_path_factory.mktemp("sample")
    run_workflow(folder, "results/ensemble/sample.json")
    return folder


@pytest.fixture(scope="session")
def presets():
    return ROOT / "workflow" / "presets"
