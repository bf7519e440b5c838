"""`anchorqa run` and `anchorqa resume`: Snakemake on the installed workflow."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from anchorqa.config.layers import Layer
from anchorqa.installation import snakefile
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import remove
from anchorqa.runtime.presence import is_alive


def command(arguments: Sequence[str]) -> list[str]:
    """Snakemake's command line. It uses all cores unless the arguments say where or how wide to run."""
    given = _known(arguments)
    cores = [] if given.cores or given.profile else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", *cores, f"--snakefile={snakefile()}", *arguments]


def launch(arguments: Sequence[str]) -> NoReturn:
    for file in _known(arguments).configfile:
        Layer.read(file)  # Snakemake would meet a missing one with a traceback
    os.execv(sys.executable, command(arguments))


def unlock(arguments: Sequence[str]) -> None:
    """Lift the lock that a killed run left behind."""
    directory = _known(arguments).directory
    if is_alive(directory):
        raise UserError(f"a run is still alive in {directory.absolute()}. Wait for it, or stop it first.")
    remove(directory / ".snakemake" / "locks")


def _known(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    parser.add_argument("--profile", "--executor", default=os.environ.get("SNAKEMAKE_PROFILE"))
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="*", default=[])
    return parser.parse_known_args(arguments)[0]
