"""Where the Snakefile and its companions lie: in the installed package, or in a checkout above it."""

from pathlib import Path


def home() -> Path:
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def snakefile() -> str:
    """For the `module` statement of a workflow that imports this one."""
    return str(home() / "Snakefile")
