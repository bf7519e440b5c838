"""The runs in a folder of results, and the files that each one uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from anchorqa.plan.runs import TABLES
from anchorqa.runtime.manifest import read_entry
from anchorqa.runtime.migration import ensure_manifest

# What is made from one ensemble alone, and goes with it.
_COMPANIONS = ("report/{}.html", "answers/{}.csv", "answers/{}.parquet", "overlap/{}.json")


@dataclass(frozen=True)
class Run:
    """An ensemble, or the table of a sweep, an ablation or an experiment."""

    results: Path
    name: str  # NAME or dev/NAME
    output: Path

    @property
    def is_ensemble(self) -> bool:
        return self.output.suffix == ".json"

    @cached_property
    def files(self) -> set[Path] | None:
        """Its files and folders under results/. None if they are not known, as in the first release."""
        return {file for file in self.noted | self.own_files if file.exists()} if self.noted else None

    @cached_property
    def noted(self) -> set[Path]:
        """What its jobs wrote under results/."""
        run = read_entry(self.results, self.output).get("run")
        made = (file for file in map(Path, run["files"] if run else []) if file.is_relative_to("results"))
        return {self.results / file.relative_to("results") for file in made}

    @property
    def own_files(self) -> set[Path]:
        companions = [self.results / pattern.format(self.name) for pattern in _COMPANIONS] * self.is_ensemble
        beside = self.output.parent.glob(f"{self.output.stem}.*")
        return {file for file in (*beside, *companions) if file.exists()}


def runs_in(results: Path) -> list[Run]:
    ensure_manifest(results)
    ensembles, tables = results / "ensemble", results / "tables"
    runs = [
        Run(results, file.relative_to(ensembles).with_suffix("").as_posix(), file)
        for file in ensembles.rglob("[!.]*.json")
    ]
    runs += [
        Run(results, file.parent.relative_to(tables).as_posix(), file)
        for stem in TABLES
        for file in tables.rglob(f"{stem}.md")
    ]
    return sorted(runs, key=lambda run: (Path(run.name).name, run.name, run.output))


def size_of(paths: Iterable[Path]) -> int:
    """In bytes. A file with several names counts once."""
    inside = (entry for path in paths if not path.is_symlink() for entry in (path, *path.rglob("*")))
    states = (file.lstat() for file in inside if file.is_file())
    return sum({state.st_ino: state.st_size for state in states}.values())
