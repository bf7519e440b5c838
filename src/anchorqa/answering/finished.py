"""A finished ensemble: its JSON, and the files that the JSON names."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from anchorqa.runtime.errors import UserError

Record = dict[str, Any]


def how_to_make(results: Path, targets: Sequence[str]) -> str:
    directory = results.absolute().parent
    elsewhere = [] if directory == Path.cwd() else ["--directory", str(directory)]
    command = shlex.join(["anchorqa", "run", *targets, *elsewhere])
    return f"Finish the run with this, and your --configfile if you have one:\n  {command}"


def only_ensemble(results: Path) -> str:
    folder = results / "ensemble"
    names = sorted(path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.json"))
    if len({Path(name).name for name in names}) > 1:
        raise UserError(f"{folder} holds several ensembles. Choose with --ensemble: {', '.join(names)}.")
    return min(names, key=len, default="sample")


@dataclass(frozen=True)
class Finished:
    results: Path
    name: str  # NAME or dev/NAME
    summary: Record

    @classmethod
    def load(cls, results: Path | str, name: str) -> Self:
        unread = cls(Path(results).absolute(), name, {})
        return cls(unread.results, name, json.loads(unread.path(unread.target).read_bytes()))

    @property
    def target(self) -> str:
        return f"results/ensemble/{self.name}.json"

    @property
    def recipe(self) -> Record:
        return self.summary["recipe"]

    @property
    def members(self) -> list[Record]:
        """What the summary and the recipe say of each member."""
        return [own | how for own, how in zip(self.summary["members"], self.recipe["members"], strict=True)]

    def path(self, recorded: str) -> Path:
        """Where a file lies now. The run recorded it relative to its own directory."""
        path = Path(recorded)
        inside = path.is_relative_to("results")
        found = self.results / path.relative_to("results") if inside else self.results.parent / path
        if not found.exists():
            targets = list(dict.fromkeys([recorded, self.target]))
            is_made = inside or path.is_relative_to("resources")
            advice = how_to_make(self.results, targets) if is_made else "The run used it. Put it back."
            raise UserError(f"{found} does not exist. {advice}")
        return found
