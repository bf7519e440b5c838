"""The `anchorqa` command. Each subcommand imports what it needs, so that --help is quick."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from anchorqa import paths
from anchorqa.runtime.errors import UserError, visible
from anchorqa.runtime.hardware import collect_garbage_less_often

app = typer.Typer(
    help="Answer exam questions from your documents or from Wikipedia, and cite them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Ensemble = Annotated[str, typer.Argument(help="An ensemble: NAME, dev/NAME, or the path of its JSON.")]
Results = Annotated[Path, typer.Option(help="The folder of results in which names are looked up.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
ConfigFiles = Annotated[list[Path] | None, typer.Option("--configfile", help="A config; repeat it for more.")]
PASSED_ON = {"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False}


class Form(StrEnum):
    terminal = "terminal"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"


class ListForm(StrEnum):
    terminal = "terminal"
    csv = "csv"


class Parts(StrEnum):
    group = "group"


@app.callback()
def _before_any_command() -> None:
    collect_garbage_less_often()


@app.command()
def answer(
    questions: Annotated[str, typer.Argument(help="A file or a folder, or a data set's name on the Hub.")],
    documents: Annotated[
        list[Path] | None, typer.Option("--from", help="A folder or a file of documents; repeat it for more.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Of the run. By default, that of the file.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Take the small reader.")] = False,
    model: Annotated[str | None, typer.Option(help="A Hub id, a folder, or a served model's name.")] = None,
    server: Annotated[str | None, typer.Option(metavar="URL", help="As http://HOST:PORT/v1.")] = None,
    key_env: Annotated[str | None, typer.Option(help="The variable that holds the server's key.")] = None,
    subset: Annotated[str | None, typer.Option(help="Of a data set on the Hub.")] = None,
    revision: Annotated[str | None, typer.Option(help="Of a data set on the Hub.")] = None,
    split: Annotated[str | None, typer.Option(help="Of a data set on the Hub. By default, test.")] = None,
    limit: Annotated[int | None, typer.Option(help="Try the first N questions, as NAME-firstN.")] = None,
    cores: Annotated[int | None, typer.Option(help="By default, all.")] = None,
) -> None:
    """Answer a quiz from your documents, with no config."""
    from anchorqa.commands.answer import Options, making_run, show_answers

    of_the_hub = (subset, revision, split)
    options = Options(documents or [], name, quick, model, server, key_env, *of_the_hub, limit, cores)
    with _messages(), making_run(questions, options) as made:
        show_answers(made)


@app.command(context_settings=PASSED_ON, add_help_option=False)
def run(context: typer.Context) -> None:
    """Make a run by its name, or any target."""
    from anchorqa.commands.launch import launch

    with _messages():
        launch(context.args)


@app.command(context_settings=PASSED_ON, add_help_option=False)
def resume(context: typer.Context) -> None:
    """Like run, after a crash: first lift the dead run's lock."""
    from anchorqa.commands.launch import launch, unlock

    with _messages():
        unlock(context.args)
        launch(context.args)


@app.command()
def init(directory: Annotated[Path, typer.Argument(help="Made if it is missing.")]) -> None:
    """Write a config, profiles and presets to edit."""
    from anchorqa.commands.init import initialise

    with _messages():
        typer.echo("\n".join(initialise(directory)))
    typer.echo("Every run in that folder reads its anchorqa.yaml. Next, from there: anchorqa doctor")


@app.command()
def doctor(
    configfile: ConfigFiles = None,
    directory: Annotated[Path, typer.Option(exists=True, file_okay=False, help="Of the run.")] = Path(),
    offline: Annotated[bool, typer.Option("--offline", help="Ask no server.")] = False,
) -> None:
    """Check Java, spaCy's model, the GPU, disk space and sources."""
    from anchorqa.commands.doctor import examine
    from anchorqa.config.load import load_for_run

    with _messages():
        config = load_for_run(directory, configfile or [])
    os.chdir(directory)
    problems = 0
    for subject, is_sound, text in examine(config, offline):
        problems += not is_sound
        typer.echo(f"{'ok' if is_sound else 'PROBLEM':<8} {subject}: {text}")
    if problems:
        typer.echo(f"{problems} to mend. A source or a model matters only to the targets that use it.")
        raise typer.Exit(1)


@app.command("config")
def config_(
    name: Annotated[str, typer.Argument(help="A run, or any entry such as readers.default_reading.")],
    configfile: ConfigFiles = None,
) -> None:
    """Print a run's settings, and the file that each came from."""
    from anchorqa.commands.settings import show_settings
    from anchorqa.config.load import layers_for_run

    with _messages():
        show_settings(name.removeprefix("dev/"), layers_for_run(Path(), configfile or []))


@app.command()
def show(run: Ensemble, results: Results = Path("results")) -> None:
    """Print an ensemble's accuracy, interval, chance level and files."""
    from anchorqa.commands.show import show_run

    with _messages():
        show_run(*_finished(run, results))


@app.command()
def compare(
    a: Ensemble,
    b: Ensemble,
    questions: Annotated[bool, typer.Option("--questions", help="List what B fixed and broke.")] = False,
    form: Annotated[ListForm, typer.Option("--format", help="csv is that list alone.")] = ListForm.terminal,
    results: Results = Path("results"),
) -> None:
    """Print B's accuracy less A's, with a paired 95% interval."""
    from anchorqa.commands.show import read_result
    from anchorqa.evaluation.compare import describe

    with _messages():
        first, second = (read_result(*_finished(run, results)) for run in (a, b))
        if form == ListForm.terminal:
            typer.echo(describe(first, second))
        if questions or form == ListForm.csv:
            from anchorqa.answering.finished import Finished
            from anchorqa.commands.changes import changes, show_changes

            show_changes(changes(first, second, Finished.load(*_locate(b, results))), form == ListForm.csv)


@app.command()
def table(
    runs: Annotated[list[str], typer.Argument(help="Ensembles. Gains are over the first.")],
    dev: Annotated[bool, typer.Option("--dev", help="Take each NAME as dev/NAME.")] = False,
    by: Annotated[Parts | None, typer.Option(help="Add each group, and the macro average.")] = None,
    form: Annotated[Form, typer.Option("--format")] = Form.terminal,
    results: Results = Path("results"),
) -> None:
    """Set finished runs side by side, with intervals and paired gains."""
    from anchorqa.commands.show import read_result, show_table
    from anchorqa.comparisons.side_by_side import side_by_side

    with _messages():
        named = [f"dev/{run}" if dev and "/" not in run else run for run in runs]
        located = [_finished(run, results) for run in named]
        names = [name.removeprefix("dev/") if dev else name for *_, name in located]
        labels = names if len(set(names)) == len(names) else runs
        read = {label: read_result(*place) for label, place in zip(labels, located, strict=True)}
        show_table(side_by_side(read, by_group=by is not None), form.value)


@app.command("list")
def list_(results: Results = Path("results")) -> None:
    """Print each run's accuracy, date, size and staleness."""
    from anchorqa.commands.listing import list_runs

    with _messages():
        list_runs(results)


@app.command()
def clean(
    runs: Annotated[list[str] | None, typer.Argument(help="Without any, what no run uses goes.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    protected: Annotated[bool, typer.Option("--protected", help="Long-trained checkpoints too.")] = False,
    configfile: ConfigFiles = None,
    results: Results = Path("results"),
) -> None:
    """Remove what only the named runs use, after showing it."""
    from anchorqa.commands.clean import plan_cleaning
    from anchorqa.config.load import load_for_run

    with _messages():
        config = load_for_run(results.absolute().parent, configfile or [])
        cleaning = plan_cleaning(results, runs or [], config, protected)
        cleaning.show()
        if cleaning.paths_to_remove and (yes or typer.confirm("Remove these?", abort=True)):
            cleaning.carry_out()
            typer.echo("Removed.")


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument(help="Without it, one is read after another.")] = None,
    option: Annotated[
        list[str] | None, typer.Option("--option", "-o", help="Give two or more, or none.")
    ] = None,
    ensemble: Annotated[str | None, typer.Option(help="Needed if several are finished.")] = None,
    results: Results = Path("results"),
    as_json: AsJson = False,
    passage: Annotated[str | None, typer.Option(help="A text that the question is about.")] = None,
    document: Annotated[str | None, typer.Option(help="Search only this file of the corpus.")] = None,
) -> None:
    """Answer new questions from a finished run."""
    from anchorqa.answering.answerer import Answerer, as_row
    from anchorqa.answering.finished import only_ensemble
    from anchorqa.commands.ask import show_answer, typed_questions
    from anchorqa.commands.show import warn_if_stale

    with _messages(), redirect_stdout(sys.stderr):  # what a user's class prints is no part of the answer
        if question is not None or option:
            as_row(1, question or "", option or [], passage)  # before the models take their time to load
        answerer = Answerer.load(*_locate(ensemble or only_ensemble(results), results))
        warn_if_stale(answerer.run.results, answerer.run.name)
    has_failed = False
    for text, options in [(question, option or [])] if question else typed_questions(sys.stdin):
        try:
            with _messages(), redirect_stdout(sys.stderr):
                found = answerer.answer(text, options, passage, document)
        except typer.Exit:  # the models stay loaded for the next question
            has_failed = True
            continue
        if as_json:
            typer.echo(json.dumps(asdict(found), indent=2 if question else None))
        else:
            show_answer(found)
    raise typer.Exit(int(has_failed))


@app.command()
def link(
    text: str,
    wiki: Annotated[str | None, typer.Option(help="By default the only one built, or 'default'.")] = None,
    linker: Annotated[str, typer.Option(help="An entry of linkers.")] = "default",
    configfile: ConfigFiles = None,
    results: Results = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Link the noun phrases of a text to Wikipedia."""
    from anchorqa.commands.candidates import show_candidates
    from anchorqa.commands.component import LinkerComponent

    with _messages():
        candidates = LinkerComponent(results, wiki, linker, configfile or []).candidates(text)
    rows = [candidate._asdict() for candidate in candidates]
    if as_json:
        return typer.echo(json.dumps(rows, indent=2))
    show_candidates(rows)


@app.command()
def explain(run: Ensemble, question_id: str, results: Results = Path("results")) -> None:
    """Show why an ensemble gave its answer to one of its questions."""
    from anchorqa.answering.finished import Finished
    from anchorqa.answering.stored import Stored
    from anchorqa.commands.explain import explain
    from anchorqa.commands.show import warn_if_stale

    with _messages():
        finished = Finished.load(*_locate(run, results))
        finished.check()
        warn_if_stale(finished.results, finished.name)
        explain(Stored(finished, question_id))


def _is_path(run: str) -> bool:
    return Path(run).suffix in (".json", ".csv", ".parquet")


def _locate(run: str, results: Path) -> tuple[Path, str]:
    """The folder of results, and the ensemble's name in it."""
    if not _is_path(run):
        return results, run
    path = Path(run).with_suffix("")
    folder = path.parent.parent if path.parent.name == "dev" else path.parent
    return folder.parent, path.relative_to(folder).as_posix()


def _finished(run: str, results: Path) -> tuple[Path, Path, str]:
    """The JSON of an ensemble that must be there, its folder of results, and its name in that."""
    from anchorqa.answering.finished import how_to_make

    path = Path(run).with_suffix(".json") if _is_path(run) else paths.within(results, paths.ensemble(run))
    results, name = _locate(run, results)
    if not path.is_file():
        raise UserError(f"{path} does not exist. {how_to_make(results, [f'results/ensemble/{name}.json'])}")
    return path, results, name


@contextmanager
def _messages() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        typer.echo(f"Error: {visible(str(error))}", err=True)
        raise typer.Exit(1) from None
