"""Each way to install, in a new environment and an empty folder. The git URL installs what is committed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TARGET = "results/ensemble/sample.json"


def install(python, environment, requirement):
    subprocess.run([python, "-m", "venv", environment], check=True)
    pins = ("--constraint", ROOT / "envs/constraints.txt")
    subprocess.run([environment / "bin/pip", "install", "--quiet", *pins, requirement], check=True)


def run_sample(environment, folder):
    def anchorqa(*arguments):
        return subprocess.check_output([environment / "bin/anchorqa", *arguments], cwd=folder, text=True)

    folder.mkdir()
    anchorqa("run", TARGET, "results/report/sample.html", "--cores", "1")
    result = json.loads((folder / TARGET).read_bytes())
    assert result["ci95"][0] > result["chance"]
    assert "Magnet" in anchorqa("ask", "Why do magnets stick?", "-o", "They are smooth", "-o", "Of iron")
    assert "✓ Magnet" in anchorqa("link", "A magnet attracts iron.")
    first = (folder / TARGET).with_suffix(".csv").read_text().partition(",")[0]
    assert "What mattered" in anchorqa("explain", "sample", first)
    assert "profiles/slurm" in anchorqa("init", "mine")


def test_a_wheel_repeats_the_clean_run_exactly(check, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True
    )
    install(sys.executable, tmp_path / "env", next(tmp_path.glob("*.whl")))
    run_sample(tmp_path / "env", tmp_path / "empty")
    shutil.rmtree(tmp_path / "empty/results/answers")  # which the clean run did not make
    check(tmp_path / "empty")


def test_a_git_url(tmp_path):
    install(sys.executable, tmp_path / "env", f"git+{ROOT.as_uri()}")
    run_sample(tmp_path / "env", tmp_path / "empty")


def test_the_conda_environment(tmp_path):
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None) or pytest.skip("needs conda")
    command = [conda, "env", "create", "--yes", "--prefix", tmp_path / "env", "--file", "envs/anchorqa.yaml"]
    subprocess.run(command, cwd=ROOT, check=True)
    run_sample(tmp_path / "env", tmp_path / "empty")
