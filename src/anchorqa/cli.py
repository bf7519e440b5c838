"""The `anchorqa` command. Each subcommand imports what it needs, so that --help is quick."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from anchorqa.runtime.errors import UserError

app = typer.Typer(
    help="Read the results of the anchorqa workflow.", no_args_is_help=True, add_completion=False
)

Run = Annotated[str, typer.Argument(help="An ensemble: NAME, dev/NAME, or the path of its JSON.")]
Results = Annotated[Path, typer.Option(help="The folder of results in which names are looked up.")]


@app.command()
def show(run: Run, results: Results = Path("results")) -> None:
    """Print an ensemble's accuracy, its interval, chance level and files."""
    from anchorqa.evaluation.summary import summarise

    with _messages():
        path = _summary(run, results)
        typer.echo(summarise(json.loads(path.read_bytes()), path))


@app.command()
def compare(a: Run, b: Run, results: Results = Path("results")) -> None:
    """Print the accuracy of B less that of A, with a paired 95% interval."""
    from anchorqa.evaluation.compare import Result, describe

    with _messages():
        typer.echo(describe(*(Result.read(_summary(run, results)) for run in (a, b))))


def _summary(run: str, results: Path) -> Path:
    is_path = Path(run).suffix in (".json", ".csv", ".parquet")
    path = Path(run).with_suffix(".json") if is_path else results / "ensemble" / f"{run}.json"
    if not path.is_file():
        raise UserError(f"{path} does not exist. Make it with: snakemake --cores 8 {path}")
    return path


@contextmanager
def _messages() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
