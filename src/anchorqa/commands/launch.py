"""`anchorqa run` and `anchorqa resume`: Snakemake on the installed workflow."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from anchorqa.commands.targets import as_trial, is_name, reports_of_baselines, show_results, targets_of
from anchorqa.commands.watching import relay, watch
from anchorqa.config.layers import Layer, standing_layers
from anchorqa.config.load import load
from anchorqa.installation import home, snakefile
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.presence import is_alive

HELP = """Usage: anchorqa run [NAME | dev/NAME | TARGET]... [OPTIONS]

  Make runs, and print their results. A NAME is that of an ensemble, a sweep,
  an ablation or an experiment in the config. dev/NAME never reads test.

Options:
  --limit N             Try the first N questions, as the run NAME-firstN.
  --configfile FILE...  Configs, which override the folder's anchorqa.yaml.
  --config KEY=VALUE... Single keys, over those.
  --cores N             How many cores to use. By default, all.
  --directory FOLDER    The run's folder. By default, this one.
  --profile FOLDER      Run on a cluster, as with profiles/slurm.
  --dry-run, -n         List the jobs that would run, and why.
  --force               Make the named files again.
  --verbose             Print Snakemake's own output.
  --help                Show this. Any other option is Snakemake's:
                        snakemake --help lists them."""


class Request(NamedTuple):
    targets: list[str]
    options: list[str]  # Snakemake's
    is_verbose: bool


def command(arguments: Sequence[str]) -> list[str]:
    """Snakemake's command line. It uses all cores unless the arguments say where or how wide to run."""
    given = _known(arguments)
    cores = [] if given.cores or given.profile else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", *cores, f"--snakefile={snakefile()}", *arguments]


def launch(arguments: Sequence[str]) -> None:
    if "--help" in arguments or "-h" in arguments:
        return print(HELP)
    request = read_request(arguments)
    if request.is_verbose:
        relay(command([*request.targets, *request.options]))
    if make(request):
        show_results(request.targets, _known(request.options).directory)


def make(request: Request) -> bool:
    """Whether the targets are made. A closed-book baseline's answers go into its ensemble's report too."""
    directory = _known(request.options).directory
    targets = dict.fromkeys([*request.targets, *reports_of_baselines(request.targets, directory)])
    return watch(command([*targets, "--logger=anchorqa", *request.options]), directory)


def read_request(arguments: Sequence[str]) -> Request:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--verbose", action="store_true")
    try:
        own, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise UserError(f"{error}. See: anchorqa run --help") from None
    words, options = _targets_apart(rest)
    given, _ = _parse_as_snakemake(options)
    configs = [Layer.read(Path(file)) for file in given.configfile or []]
    targets = words or ["sample"]
    if any(map(is_name, targets)):
        keys = _config_keys(given.config) if given.config else {}
        config = load(
            [*standing_layers(home(), _known(options).directory), *configs, Layer("--config", keys)]
        )
        targets = [
            target for word in targets for target in (targets_of(word, config) if is_name(word) else [word])
        ]
    if own.limit is not None:
        if own.limit < 1:
            raise UserError("--limit is a number of questions. Give 1 or more.")
        targets = [as_trial(target, own.limit) for target in targets]
        options += ["--config", *(given.config or []), f"limit={own.limit}"]
    if not words and own.limit is None and (given.dryrun or given.touch):
        targets = []  # Snakemake's own default
    return Request(list(dict.fromkeys(targets)), options, own.verbose or given.dryrun or given.touch)


def _config_keys(words: list[str]) -> dict[str, Any]:
    from snakemake.cli import parse_config

    try:
        return parse_config(words)
    except ValueError as error:
        raise UserError(f"--config: {error}") from None


class _Word(str):
    """A word of the command line. Two that are spelt alike stay two objects."""


def _targets_apart(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The targets and the other words. Snakemake would take a target after a list for part of that list."""
    words = [_Word(word) for word in arguments if word != "--"]
    given, unknown = _parse_as_snakemake(words)
    if flag := next((word for word in unknown if word.startswith("-")), None):
        raise UserError(f"there is no option {flag}. See: anchorqa run --help")
    after_keys = [word for word in given.config or [] if "=" not in word]
    after_files = [
        word
        for word in _known(words).configfile[1:]
        if word.startswith("results/") or (is_name(word) and not Path(word).is_file())
    ]
    targets = {id(word) for word in [*given.targets, *unknown, *after_keys, *after_files]}
    return (
        [str(word) for word in words if id(word) in targets],
        [str(word) for word in words if id(word) not in targets],
    )


def _parse_as_snakemake(words: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """Snakemake takes over a second to import, so a line of only targets and --cores is read without it."""
    plain = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    plain.add_argument("targets", nargs="*")
    plain.add_argument("--cores", nargs="?")
    plain.set_defaults(config=None, configfile=None, dryrun=False, touch=False)
    given, unknown = plain.parse_known_args(words)
    if not unknown:
        return given, []

    from snakemake.cli import get_argument_parser

    def refuse(message: str) -> NoReturn:
        raise UserError(f"{message}. See: anchorqa run --help")

    parser = get_argument_parser()
    parser.error = refuse  # its own prints several screens of options
    return parser.parse_known_args(list(words))


def unlock(arguments: Sequence[str]) -> None:
    """Lift the lock that a killed run left behind."""
    directory = _known(arguments).directory
    if is_alive(directory):
        raise UserError(f"a run is still alive in {directory.absolute()}. Wait for it, or stop it first.")
    for kind in ("input", "output"):
        for lock in directory.glob(f".snakemake/locks/[0-9]*.{kind}.lock"):
            lock.unlink()


def _known(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    parser.add_argument("--profile", "--executor", default=os.environ.get("SNAKEMAKE_PROFILE"))
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    return parser.parse_known_args(arguments)[0]
