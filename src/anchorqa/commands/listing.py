"""`anchorqa list`: each run with its accuracy, date and size, and whether it is stale."""

from datetime import datetime
from pathlib import Path

from anchorqa.commands.inventory import Run, runs_in, size_of
from anchorqa.commands.staleness import changed_entry, why_stale
from anchorqa.commands.terminal import say, table
from anchorqa.runtime.digests import remembered_digest
from anchorqa.runtime.errors import DamagedError
from anchorqa.runtime.files import read_json
from anchorqa.runtime.manifest import entry_path
from anchorqa.runtime.units import as_size


def list_runs(results: Path) -> None:
    if not (runs := runs_in(results)):
        return say(f"{results} holds no finished run. Try one with: anchorqa run sample")
    table(["Run", "Questions", "Accuracy", "Made", "Size", "State"], map(_row, runs))
    say("A size counts all that the run uses under results/, also what it shares with others.", "dim")


def _row(run: Run) -> list[str]:
    made = f"{datetime.fromtimestamp(run.output.stat().st_mtime):%Y-%m-%d %H:%M}"
    size = "unknown" if run.files is None else as_size(size_of(run.files))
    if not run.is_ensemble:
        return [run.name, f"the table {run.output.stem}", "", made, size, _state_of_table(run)]
    try:
        summary = read_json(run.output)
        cause = why_stale(run.results, run.name)
    except DamagedError:
        return [run.name, "", "", made, size, "damaged"]
    questions = f"{summary['questions']:,} of {summary['dataset']}, {summary['split']}"
    accuracy = "no key" if summary["accuracy"] is None else f"{summary['accuracy']:.1%}"
    return [run.name, questions, accuracy, made, size, f"stale: {cause}" if cause else "up to date"]


def _state_of_table(run: Run) -> str:
    if run.files is None:
        return "unknown"
    noted = entry_path(run.results, run.output).stat().st_mtime
    remade = (str(file) for file in sorted(run.files) if file.stat().st_mtime > noted)
    changed = changed_entry(run.results, run.output) or _changed_source(run) or next(remade, None)
    return f"stale: {changed} has changed since it was made" if changed else "up to date"


def _changed_source(run: Run) -> str | None:
    for record in (read_json(file) for file in sorted(run.files or ()) if file.parent.name == "sources"):
        if "file" in record:
            source = run.results.parent / record["file"]
            if not source.exists() or remembered_digest([source], run.results) != record["content"]:
                return record["file"]
    return None
