"""Whole runs of the sample under hard conditions, each compared with one clean run."""

import json
import os
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

TARGET = "results/ensemble/sample.json"


@pytest.fixture(scope="session")
def reference(run_workflow, tmp_path_factory):
    """The folder of a clean run with one thread for each job."""
    folder = tmp_path_factory.mktemp("reference")
    run_workflow(folder, TARGET, "--cores", "1")
    return folder


@pytest.fixture(scope="session")
def prepare(reference):
    """Make a folder that needs no network, and give the arguments that run the sample in it."""

    def prepare(folder):
        (folder / "resources").mkdir(parents=True)
        (folder / "resources/models").symlink_to(reference / "resources/models")
        tools = (reference / "overlay.yaml").read_text()
        (folder / "anchorqa.yaml").write_text(f"{tools}hardware: {{save_minutes: 0.03}}\n")
        return [TARGET, "--cores", "1"]

    return prepare


@pytest.fixture(scope="session")
def program():
    return Path(sys.executable).with_name("anchorqa")


def outputs(folder):
    """What lies under an output's name."""
    found = (path.relative_to(folder) for path in (folder / "results").rglob("*") if path.is_file())
    return {path for path in found if f"{os.sep}." not in str(path)}


@pytest.fixture(scope="session")
def check(reference):
    """Assert that each output in `folder` is whole and right, and, if `finished`, that none is missing."""

    def check(folder, finished=True):
        for path in outputs(folder):
            if path.suffix == ".parquet":
                assert pq.read_table(folder / path).equals(pq.read_table(reference / path)), path
            elif path.suffix in (".csv", ".safetensors"):
                assert (folder / path).read_bytes() == (reference / path).read_bytes(), path
            elif path.suffix == ".json":
                json.loads((folder / path).read_bytes())
        assert not finished or outputs(folder) >= outputs(reference)

    return check
