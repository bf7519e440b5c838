"""`anchorqa clean`: finds what only some runs use, or what none uses, and removes it if a job wrote it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from anchorqa.commands.inventory import Run, runs_in, size_of
from anchorqa.commands.terminal import say, table
from anchorqa.config.schema import Config, walk
from anchorqa.documents.convert import CONVERTED
from anchorqa.plan.guard import minutes_trained
from anchorqa.plan.overwriting import local_sources
from anchorqa.runtime.digests import STORE
from anchorqa.runtime.errors import UserError, suggest
from anchorqa.runtime.files import read_json, remove
from anchorqa.runtime.manifest import digest_now, entry_path, is_as_written
from anchorqa.runtime.migration import outputs_in
from anchorqa.runtime.presence import is_alive
from anchorqa.runtime.settings import Pretrained
from anchorqa.runtime.store import Kept, kept_in
from anchorqa.runtime.units import as_size


@dataclass(frozen=True)
class Cleaning:
    results: Path
    paths_to_remove: list[Path]
    reasons_to_stay: dict[Path, str]

    def show(self) -> None:
        by_folder = defaultdict(list)
        for path in self.paths_to_remove:
            by_folder[self.results / path.relative_to(self.results).parts[0]].append(path)
        if by_folder:
            rows = ([str(top), str(len(paths)), as_size(size_of(paths))] for top, paths in by_folder.items())
            table(["Folder", "Items", "Size"], rows)
            say(f"{as_size(size_of(self.paths_to_remove))} would be removed.")
        else:
            say("There is nothing to remove.")
        for path, reason in self.reasons_to_stay.items():
            say(f"{path} stays, since {reason}.")

    def carry_out(self) -> None:
        for path in self.paths_to_remove:
            remove(path)
            with suppress(OSError):  # at the first folder that is not empty
                for folder in path.relative_to(self.results).parents[:-1]:
                    (self.results / folder).rmdir()


def plan_cleaning(results: Path, names: Sequence[str], config: Config, protected_too: bool) -> Cleaning:
    """With no `names`, of what no run uses."""
    if is_alive(results.absolute().parent):
        raise UserError(f"a run is writing to {results}. Wait for it, or stop it first.")
    going, staying = _runs_apart(results, names)
    used = {path for run in staying for path in run.files or ()}
    if names:
        paths = _unused({path for run in going for path in run.noted | run.own_files}, used)
    else:
        paths = _unused((path for path in outputs_in(results) if is_as_written(results, path)), used)
    minutes = None if protected_too else config.protect_minutes
    keeper = _Keeper(results, _sources(results, config), minutes)
    reasons = {path: reason for path in paths if path.exists() and (reason := keeper.reason(path))}
    outputs = {path for path in paths if path not in reasons}
    stored = [
        kept.folder
        for kept in kept_in(results / STORE)
        if _goes_with(kept, outputs, results) or (not names and _is_outdated(kept, results))
        if not any(keeper.is_protected(kept.folder / name) for name in kept.digests)
    ]
    entries = [entry_path(results, output) for output in outputs]
    converted = results / CONVERTED.name  # it may hold the text of documents that were deleted
    existing = (path for path in sorted([*outputs, *stored, *entries, converted]) if path.exists())
    return Cleaning(results, [path for path in existing if _is_inside(path, results)], reasons)


@dataclass(frozen=True)
class _Keeper:
    """Decides what stays although no run uses it."""

    results: Path
    sources: list[Path]
    protect_minutes: float | None

    def reason(self, path: Path) -> str | None:
        real = path.resolve()
        if not _is_inside(path, self.results):
            return "it lies behind a link"
        if any(real.is_relative_to(source) or source.is_relative_to(real) for source in self.sources):
            return "it is a source"
        if not is_as_written(self.results, path):
            return "no record shows that a job wrote it as it is"
        if self.is_protected(path):
            return "it took long to train. To remove it too, add --protected"
        return None

    def is_protected(self, path: Path) -> bool:
        return self.protect_minutes is not None and minutes_trained(path) > self.protect_minutes


def _runs_apart(results: Path, names: Sequence[str]) -> tuple[list[Run], list[Run]]:
    """The runs that go, and those that stay."""
    runs = runs_in(results)
    for name in names:
        if name not in (known := {run.name for run in runs}):
            raise UserError(f"{results} holds no run '{name}'. {suggest(name, known)}")
    # The rows of a sweep, an ablation or an experiment go with it.
    names = [
        *names,
        *(run.name for run in runs for name in names if re.match(rf"{name}-row\d+(-|$)", run.name)),
    ]
    staying = [run for run in runs if run.name not in names]
    if unknown := [run.name for run in staying if run.files is None]:
        raise UserError(
            f"it is not recorded what {', '.join(unknown)} use, so nothing is removed. Name them too, or "
            f"bring each up to date with its --configfile, as in: anchorqa run {unknown[0]}"
        )
    return [run for run in runs if run.name in names], staying


def _unused(paths: Iterable[Path], used: set[Path]) -> list[Path]:
    above_used = {folder for path in used for folder in path.parents}
    return sorted(path for path in paths if path not in above_used and used.isdisjoint([path, *path.parents]))


def _sources(results: Path, config: Config) -> list[Path]:
    """The sources and models within results/, of this config or of any that was run here."""
    paths = list(local_sources(config))
    paths += [Path(entry.model).expanduser() for _, entry in walk(config) if isinstance(entry, Pretrained)]
    for record in results.glob("sources/*.json"):
        with suppress(UserError, KeyError):  # it is damaged, or the sample's
            paths.append(Path(read_json(record)["file"]))
    real = ((results.absolute().parent / path).resolve() for path in paths)
    return [path for path in real if path.is_relative_to(results.resolve())]


def _goes_with(kept: Kept, outputs: set[Path], results: Path) -> bool:
    return any(not outputs.isdisjoint([output, output.parent]) for output in kept.outputs(results))


def _is_outdated(kept: Kept, results: Path) -> bool:
    """Whether it is an earlier version of its outputs, or they are gone."""
    return all(digest_now(results, output) != digest for output, digest in kept.outputs(results).items())


def _is_inside(path: Path, results: Path) -> bool:
    """Whether no link lies on the way to it."""
    return path.resolve() == results.resolve() / path.relative_to(results)
