"""A finished ensemble: its JSON, and the files that the JSON names."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from anchorqa import paths
from anchorqa.evaluation.recipe import Recipe
from anchorqa.evaluation.result import MemberSummary, Summary
from anchorqa.reader.score import ScorerStep
from anchorqa.runtime.code import is_same_code, module_file
from anchorqa.runtime.digests import files_in, remembered_digest
from anchorqa.runtime.errors import DamagedError, UserError
from anchorqa.runtime.steps import Step
from anchorqa.runtime.tables import provenance_of


def how_to_make(results: Path, targets: Sequence[str]) -> str:
    directory = results.absolute().parent
    elsewhere = [] if directory == Path.cwd() else ["--directory", str(directory)]
    trial = re.search(r"-first(\d+)\b", " ".join(targets))
    limit = ["--limit", trial[1]] if trial else []
    names = [name if name.startswith("results/") else re.sub(r"-first\d+$", "", name) for name in targets]
    command = shlex.join(["anchorqa", "run", *names, *limit, *elsewhere])
    return f"Finish the run with this, and your --configfile if you have one:\n  {command}"


def only_ensemble(results: Path) -> str:
    folder = results / "ensemble"
    names = sorted(path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.json"))
    if len({Path(name).name for name in names}) > 1:
        raise UserError(f"{folder} holds several ensembles. Choose with --ensemble: {', '.join(names)}.")
    return min(names, key=len, default="sample")


class Member(NamedTuple):
    """What a finished ensemble holds of one member."""

    number: int
    result: MemberSummary
    step: ScorerStep

    @property
    def label(self) -> str:
        return self.result.reader + (f", seed {self.result.seed}" if self.result.trained_on else "")

    @property
    def shares_a_prompt(self) -> bool:
        return bool((form := self.step.form) and form.prompt)


@dataclass(frozen=True)
class Finished:
    results: Path
    name: str  # NAME or dev/NAME
    summary: Summary

    @classmethod
    def load(cls, results: Path | str, name: str) -> Self:
        results = Path(results).absolute()
        target = paths.ensemble(name)
        if not (file := paths.within(results, target)).exists():
            raise UserError(f"{file} does not exist. {how_to_make(results, [target])}")
        return cls(results, name, Summary.read(file))

    @property
    def target(self) -> str:
        return paths.ensemble(self.name)

    @property
    def recipe(self) -> Recipe:
        assert self.summary.recipe
        return self.summary.recipe

    @property
    def members(self) -> list[Member]:
        pairs = zip(self.summary.members, self.recipe.members, strict=True)
        return [Member(number, result, step) for number, (result, step) in enumerate(pairs)]

    @property
    def voters(self) -> list[Member]:
        """The members whose vote counts."""
        return [member for member in self.members if member.result.voting_weight > 0]

    def java_for(self, step: Step) -> Path | None:
        """A run that needs no Java has none."""
        return self.path(self.recipe.java) if step.needs_java else None

    def path(self, recorded: str) -> Path:
        """Where a file lies now. The run recorded it relative to its own directory.

        The file is refused if it has changed since, so that an answer never mixes two runs.
        """
        now = self.place_of(recorded)
        if not now.exists():
            targets = list(dict.fromkeys([recorded, self.target]))
            is_made = recorded.startswith(("results/", "resources/"))
            advice = how_to_make(self.results, targets) if is_made else "The run used it. Put it back."
            raise UserError(f"{now} does not exist. {advice}")
        if self._has_changed(recorded, now):
            if edited := _edited_after_its_job(now):
                raise DamagedError(now, f"{edited.name} was changed after its job ended")
            self._refuse(recorded, [self.target])
        return now

    def prepare_imports(self) -> None:
        """Make the user's modules importable, as they are for jobs, and check that they are the run's."""
        if (directory := str(self.results.parent)) not in sys.path:
            sys.path.insert(0, directory)
        for step in self.recipe.steps():
            if not step.code:
                continue
            module = step.users_module
            if module_file(module) is None:
                raise UserError(
                    f"{self.target} was made with the module {module}. Put it back in {directory}."
                )
            if not is_same_code(module, step.code, self.place_of(self.target)):
                # Forced, since an edit may have been accepted with --touch.
                self._refuse(f"the code of {module}", [self.target, "--force"])

    def check(self) -> None:
        """Refuse a stale run now, and not when its changed file is first opened."""
        self.prepare_imports()
        for recorded in self.summary.digests:
            if self.place_of(recorded).exists():
                self.path(recorded)

    def changed_file(self) -> str | None:
        """A source or an artifact behind the result that is no longer what it was, if there is one."""
        for recorded, digest in (self.summary.source_digests | self.summary.digests).items():
            now = self.place_of(recorded)
            is_users = not recorded.startswith(("results/", "resources/")) or now.is_symlink()
            # What a job made may be removed to free its room, but a source that is gone has changed.
            if digest != remembered_digest([now], self.results) if now.exists() else is_users:
                return now.resolve().name if recorded.startswith("resources/aliases/") else recorded
        return None

    def place_of(self, recorded: str) -> Path:
        return paths.within(self.results, recorded)

    def _has_changed(self, recorded: str, now: Path) -> bool:
        if self.summary.format_version == 1:
            return recorded.startswith("results/") and _is_made_by_a_later_release(now)
        digest = self.summary.digests.get(recorded)
        return digest is not None and digest != remembered_digest([now], self.results)

    def _refuse(self, changed: str, arguments: list[str]) -> NoReturn:
        advice = how_to_make(self.results, arguments)
        raise UserError(f"{self.target} is stale: {changed} has changed since it was made. {advice}")


def _edited_after_its_job(artifact: Path) -> Path | None:
    """Snakemake does not look into a folder that a job made, so no run would mend such a file."""
    if not (stamp := artifact / ".snakemake_timestamp").is_file():
        return None
    return next((file for file in files_in(artifact) if file.stat().st_mtime > stamp.stat().st_mtime), None)


def _is_made_by_a_later_release(artifact: Path) -> bool:
    """Version 1 recorded no digests. But its jobs had no `key`, and those of all later releases do."""
    return "key" in provenance_of(artifact)
