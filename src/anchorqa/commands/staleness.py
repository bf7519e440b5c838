"""Tells whether a finished run's sources, artifacts or settings have changed since it was made."""

from contextlib import suppress
from pathlib import Path

from anchorqa import paths
from anchorqa.answering.finished import Finished, how_to_make
from anchorqa.config.layers import Layer, standing_layers
from anchorqa.config.load import load
from anchorqa.installation import home
from anchorqa.plan.runs import entry_digest
from anchorqa.runtime.errors import DamagedError, UserError
from anchorqa.runtime.manifest import read_entry
from anchorqa.runtime.migration import ensure_manifest


def stale_warning(results: Path, name: str) -> str | None:
    if not (cause := why_stale(results, name)):
        return None
    return f"Warning: {name} is stale: {cause}. {how_to_make(results, [name])}"


def why_stale(results: Path, name: str) -> str | None:
    run = Finished.load(results, name)
    try:
        changed = run.changed_file()
    except DamagedError as error:
        return f"{error.path} is damaged"
    changed = changed or changed_entry(results, paths.within(results, paths.ensemble(name)))
    return changed and f"{changed} has changed since it was made"


def changed_entry(results: Path, output: Path) -> str | None:
    """Nothing is said of a run whose configs are unknown, or can no longer be read."""
    ensure_manifest(results)
    run = read_entry(results, output).get("run")
    if not run or run["configfiles"] is None:
        return None
    directory = results.absolute().parent
    with suppress(UserError):
        configs = [Layer.read(directory / file) for file in run["configfiles"]]
        config = load([*standing_layers(home(), directory), *configs, Layer("--config", run["config"])])
        changed = (key for key, digest in run["entries"].items() if entry_digest(config, key) != digest)
        return next((f"the config's {key}" for key in changed), None)
    return None
