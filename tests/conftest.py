"""Fixtures that more than one stage group needs. Heavy libraries are imported where they are used."""

import fcntl
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from anchorqa.runtime.hardware import collect_garbage_less_often

collect_garbage_less_often()

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


# Two test processes share the cores, and threads that spin while they wait would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a finished run stay in one process, so that it is made once."""
    for item in items:
        for run in {"finished", "mixed", "own"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(run))


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA GPU")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("ANCHORQA_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the real data sets are not in {folder}; set ANCHORQA_DATA")
    return folder


def snakemake(directory, *arguments):
    """`arguments` may name another --snakefile or number of --cores."""
    command = [sys.executable, "-m", "snakemake", "--cores", 2, "--snakefile", ROOT / "Snakefile"]
    return subprocess.run(
        list(map(str, [*command, "--directory", directory, *arguments])),
        cwd=ROOT,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def fetched(target):
    """What the workflow's own rule fetches, kept in the checkout from one test run to the next."""
    with (ROOT / "Snakefile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ROOT / target).exists():
            done = snakemake(ROOT, target)
            assert done.returncode == 0, done.stdout
    return ROOT / target


@pytest.fixture(scope="session")
def spacy_model():
    return fetched("resources/spacy/en_core_web_sm")


@pytest.fixture(scope="session")
def java_home():
    return fetched("resources/java") / "home"


@pytest.fixture(scope="session")
def verifier_config():
    """The default models, fetched once."""
    from anchorqa.reader.verification.settings import VerifierStep, Verifying

    ranker, nli = map(fetched, VerifierStep.of(Verifying()).models)
    return {"ranker": {"model": str(ranker)}, "nli": {"model": str(nli)}}


@pytest.fixture(scope="session")
def tiny_verifier_config(tmp_path_factory):
    """With random weights, for runs whose citations do not matter."""
    from tiny_models import make_model, make_nli_model

    ranker = make_model(tmp_path_factory.mktemp("ranker"), "bert", num_labels=1)
    return {
        "ranker": {"model": str(ranker)},
        "nli": {"model": str(make_nli_model(tmp_path_factory.mktemp("nli")))},
    }


@pytest.fixture(scope="session")
def anchorqa_command():
    """Run the installed command in `folder`."""

    def run(folder, *arguments, code=0):
        program = Path(sys.executable).with_name("anchorqa")
        options = {
            "cwd": folder,
            "text": True,
            "capture_output": True,
            "env": os.environ | {"COLUMNS": "400"},
        }
        done = subprocess.run([program, *map(str, arguments)], **options)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done

    return run


@dataclass
class Outcome:
    code: int
    text: str

    @property
    def jobs(self):
        """The number of jobs planned for each rule."""
        table = self.text.partition("Job stats:")[2].partition("\ntotal")[0]
        return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


@pytest.fixture(scope="session")
def run_workflow(java_home, spacy_model):
    """Run Snakemake in `directory`, with `configfiles` and then the dict `config` over the defaults."""

    def run(directory, *arguments, config=None, configfiles=(), check=True):
        overlay = Path(directory) / "overlay.yaml"
        overlay.parent.mkdir(parents=True, exist_ok=True)
        tools = {"java_home": str(java_home), "spacy_model": str(spacy_model)}
        overlay.write_text(yaml.safe_dump(tools | (config or {}), sort_keys=False))
        done = snakemake(directory, *arguments, "--configfile", *configfiles, overlay)
        assert done.returncode == 0 or not check, done.stdout
        return Outcome(done.returncode, done.stdout)

    return run


@pytest.fixture(scope="module")
def browser():
    import chromium

    if not chromium.is_installed():
        pytest.skip("needs chromium and chromedriver")
    with chromium.start() as browser:
        yield browser
