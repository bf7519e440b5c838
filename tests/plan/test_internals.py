"""What plan/internals.py assumes of Snakemake, on a workflow of a few lines."""

import json
import subprocess
import sys

import pytest

from anchorqa.plan.job import stage

pytestmark = pytest.mark.workflow

SNAKEFILE = """
import json
from pathlib import Path
from anchorqa.plan.internals import Invocation
from anchorqa.plan.job import CALLS, Value

LINE = "echo {resources.mem_mb} {resources.connections} > {output}"
CALLS[LINE] = ["echo", Value("resources.mem_mb"), Value("resources.connections"), Value("output")]
invocation = Invocation(workflow)
invocation.budget("mem_mb", 100)
invocation.budget("connections", 3)
seen = {name: value for name, value in vars(invocation).items() if name != "_workflow"}

def look(moment):
    seen[moment] = {
        job.rule: {
            name: getattr(job, name)
            for name in ("number", "inputs", "outputs", "logs", "asks_for_gpu", "is_waiting")
        }
        | {"call": job.call, "is_planned": job.is_planned}
        | {"named": [job.wildcards.name, job.params.word, job.input.text, job.output[0]]}
        | {"reasons": [name for name, value in job.reasons._asdict().items() if value]}
        | {"date": job.date_of(job.outputs[0])}
        | {"with_earlier": sorted(earlier.rule for earlier in job.with_earlier())}
        for job in invocation.jobs
    }
    seen["targets"], seen["budget"] = list(invocation.targets), invocation.budget_of("connections")
    seen["mode"] = [invocation.is_dry, invocation.is_touch, invocation.is_remote]
    Path("seen.json").write_text(json.dumps(seen, default=str))

def finish():
    if config.get("forget"):
        invocation.forget(Path("a.first"))
    look("exit")

invocation.at_exit(finish)
onstart:
    seen["killed"] = [job.rule for job in invocation.jobs if job.was_killed]
    look("start")

rule first:
    input: text=config.get("input", "source")
    output: "{name}.first"
    log: "{name}.log"
    threads: 2
    resources: gpu=1, mem_mb=500, connections=9
    params: word=config.get("word", "one")
    shell: LINE + config.get("tail", "")

rule second:
    input: text="{name}.first"
    output: "{name}.second"
    params: word="two"
    shell: "test -e a.first && touch {output}; test ! -e kill || kill -9 $PPID"
"""


@pytest.fixture
def snakemake(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    for name in ("source", "other"):
        (tmp_path / name).write_text(name)

    def run(line):
        (tmp_path / "seen.json").unlink(missing_ok=True)
        command = [sys.executable, "-m", "snakemake", "a.second", "--cores", "2", "--nolock", *line.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (tmp_path / "seen.json").exists(), done.stderr
        return json.loads((tmp_path / "seen.json").read_text())

    return run


def test_jobs_budgets_and_reasons(snakemake, tmp_path):
    (tmp_path / "mine.yaml").write_text("word: one")
    seen = snakemake("--configfile mine.yaml --config size=3 --resources connections=5")
    assert (seen["configfiles"], seen["config_keys"]) == ([str(tmp_path / "mine.yaml")], {"size": 3})
    assert (seen["targets"], seen["budget"], seen["mode"]) == (["a.second"], 5, [False, False, False])
    assert seen["is_main"] and not (seen["may_submit"] or seen["is_module"] or seen["uses_conda"])
    first, second = seen["start"]["first"], seen["start"]["second"]
    assert first == {
        **{"number": 1, "inputs": ["source"], "outputs": ["a.first"], "logs": ["a.log"]},
        **{"asks_for_gpu": True, "is_planned": True, "is_waiting": True, "reasons": [], "date": None},
        "call": ["echo", "100", "5", "a.first"],
        "named": ["a", "one", "source", "a.first"],
        "with_earlier": ["first"],
    }
    assert (second["with_earlier"], second["asks_for_gpu"]) == (["first", "second"], False)
    first = seen["exit"]["first"]
    assert first["is_planned"] and not first["is_waiting"]
    assert first["date"] == (tmp_path / "a.first").stat().st_mtime

    seen = snakemake("--dry-run --jobs 2 --config word=new input=other tail=;")
    assert seen["may_submit"] and seen["mode"] == [True, False, False] and "start" not in seen
    assert seen["exit"]["first"]["reasons"] == ["has_other_params", "has_other_command", "has_other_inputs"]
    assert seen["exit"]["second"]["reasons"] == [] and seen["exit"]["second"]["is_planned"]

    (tmp_path / "source").write_text("edited")
    seen = snakemake("--touch --config forget=1")
    assert seen["mode"] == [False, True, False] and seen["exit"]["first"]["date"] is None
    assert seen["start"]["first"]["reasons"] == ["newer_inputs"]


def test_a_job_that_was_killed_is_known_and_forced(snakemake, tmp_path):
    (tmp_path / "kill").touch()
    assert snakemake("")["killed"] == []
    seen = snakemake("--rerun-incomplete")
    assert seen["killed"] == ["second"] and seen["start"]["second"]["reasons"] == ["is_forced"]
    assert not seen["start"]["first"]["is_planned"]


def test_the_command_of_a_download_is_that_of_the_releases():
    """Snakemake would download everything again."""
    assert stage("sources.download", output="output", sha256="params.sha256", keys="params.config_keys") == (
        "python -m anchorqa.sources.download --output {output:q} --sha256 {params.sha256} "
        "--keys {params.config_keys:q} --threads {threads} --log {log:q} --code {params.code} "
        "--settings {params.settings:q}"
    )
