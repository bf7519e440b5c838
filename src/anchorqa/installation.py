"""Where the Snakefile and its companions lie: in the installed package, or in a checkout above it."""

import sys
from pathlib import Path

from anchorqa.runtime.errors import UserError


def home() -> Path:
    if sys.platform != "linux":
        raise UserError(f"anchorqa runs on Linux alone, and this is {sys.platform}. Use a container, or WSL.")
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def snakefile() -> str:
    """For the `module` statement of a workflow that imports this one."""
    return str(home() / "Snakefile")
