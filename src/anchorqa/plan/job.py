"""What every rule is made of: a stage's command, its settings and its code hash."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from anchorqa.paths import digest
from anchorqa.runtime.code import code_hash
from anchorqa.runtime.digests import files_in
from anchorqa.runtime.errors import suggest, visible

T = TypeVar("T")
LAUNCHER = "anchorqa.runtime.job"
_COMMON = {"threads": "threads", "log": "log", "code": "params.code", "settings": "params.settings"}
# They need no quotes. With any change to its line, Snakemake would repeat each download.
_UNQUOTED = ("threads", "params.code", "params.sha256")
_PARTS = ("input", "output", "params", "resources", "wildcards", "threads", "log")


class Value(NamedTuple):
    """Something that each job of a rule has, named as in Snakemake: "input.questions", or "threads"."""

    name: str


Call = list[str | Value]  # the words that follow `python -m`
CALLS: dict[str, Call] = {}  # that of each shell line


def stage(module: str, **options: str) -> str:
    """The shell line that runs `anchorqa.<module>`. An option's value is a `Value`'s name, or plain text."""
    return _shell_line([f"anchorqa.{module}", *_words(options)])


def reusable(module: str, reads: Sequence[str] = (), **options: str) -> str:
    """The shell line that runs `anchorqa.<module>` unless the same work was finished before.

    The work depends on the inputs that `options` name, and on those in `reads`, which the stage finds in
    its settings or in a step.
    """
    inputs = [Value(name) for name in (*options.values(), *reads) if name.startswith("input")]
    work: Call = ["--reads", *inputs, "--writes", Value("output"), "--wiring", digest(repr(options))]
    return _shell_line([LAUNCHER, f"anchorqa.{module}", *work, "--", *_words(options)])


def _words(options: Mapping[str, str]) -> Iterator[str | Value]:
    for option, value in {**options, **_COMMON}.items():
        yield f"--{option.replace('_', '-')}"
        yield Value(value) if value.partition(".")[0] in _PARTS else value


def _shell_line(call: Call) -> str:
    def written(word: str | Value) -> str:
        if isinstance(word, str):
            return word
        return f"{{{word.name}}}" if word.name in _UNQUOTED else f"{{{word.name}:q}}"

    line = " ".join(["python -m", *map(written, call)])
    CALLS[line] = call
    return line


def code(module: str, *plugins: str) -> str:
    """The code hash of `anchorqa.<module>`, and of the users' modules that it will call.

    The names of those follow it, each after a +, so that the job can check the hash when it starts.
    """
    return "+".join([code_hash(f"anchorqa.{module}", *plugins), *plugins])


def no_settings(wildcards: Any) -> str:
    """Settings come from a function, since in a bare string Snakemake reads braces as wildcards."""
    return "{}"


def growing(amount: int) -> Callable[..., int]:
    """A resource that a cluster is asked for once more with each attempt."""
    return lambda wildcards, attempt: amount * attempt


def by_input(name: str, base: int, per_gb: int) -> Callable[..., Any]:
    """A resource that grows with the size of the input `name`, and again with each attempt."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        return attempt * (base + int(per_gb * _gigabytes(input[name])))

    return amount


def minutes_for(name: str, core_minutes_per_gb: Callable[[Any], float]) -> Callable[..., Any]:
    """Twice the time that a job needs on its threads for the input `name`, and more with each attempt."""

    def amount(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        return attempt * (30 + int(2 * core_minutes_per_gb(wildcards) * _gigabytes(input[name]) / threads))

    return amount


def _gigabytes(files: Any) -> float:
    """A dry run has no file to measure. Snakemake asks again before the job starts."""
    paths = map(Path, files if isinstance(files, list) else [files])
    return sum(file.stat().st_size for path in paths if path.exists() for file in files_in(path)) / 10**9


@dataclass(frozen=True)
class Untracked:
    """A param that is no part of the result. Snakemake compares only params of built-in types."""

    text: str

    def __str__(self) -> str:
        return self.text


def refuse(message: str) -> NoReturn:
    """Stop planning. Snakemake would add a traceback to any other exception."""
    sys.exit(f"Error: {visible(message)}")


def lookup(entries: Mapping[str, T], name: str, section: str) -> T:
    """The config entry that a wildcard names."""
    if name not in entries:
        refuse(f"{section} has no entry '{name}'. {suggest(name, entries)} Is a --configfile missing?")
    return entries[name]


def outputs_among(settings: Any) -> list[str]:
    """The files under results/ that a job's settings name at any depth, which are its inputs."""
    if isinstance(settings, str):
        return [settings] if settings.startswith("results/") else []
    parts = (
        settings.values() if isinstance(settings, dict) else settings if isinstance(settings, list) else ()
    )
    return sorted({file for part in parts for file in outputs_among(part)})
