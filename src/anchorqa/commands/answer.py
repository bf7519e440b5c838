"""`anchorqa answer` and `anchorqa.answer`: they write a run's config into anchorqa.d/, and make that run."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from anchorqa import paths
from anchorqa.commands import frames, quiz
from anchorqa.commands.launch import make, read_request, unlock
from anchorqa.commands.show import show_run
from anchorqa.commands.targets import RULES
from anchorqa.commands.terminal import say, shortened, table
from anchorqa.config.closed_book import NO_EVIDENCE, SUFFIX
from anchorqa.config.layers import WRITTEN, Layer, map_at, standing_layers
from anchorqa.config.load import load
from anchorqa.config.merging import ExtendsError, extended, merge
from anchorqa.config.trials import trial_name
from anchorqa.documents.formats import PANDOC, has_exams_for_pandoc
from anchorqa.installation import home
from anchorqa.reader.kinds.server import Served
from anchorqa.report.answers import computed_rows
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import write_text
from anchorqa.runtime.presence import is_alive, taking_turns
from anchorqa.runtime.settings import NAME, HubDataset

if TYPE_CHECKING:
    import pandas as pd

AnyPath = str | os.PathLike[str]
SHOWN = 5  # answers
_HEADER = "# Written by `anchorqa answer`, which replaces this file only while it is unedited ({digest}).\n"


@dataclass(frozen=True)
class Options:
    documents: Sequence[AnyPath] = ()
    name: str | None = None
    quick: bool = False
    model: str | None = None
    server: str | None = None
    key_env: str | None = None
    subset: str | None = None
    revision: str | None = None
    split: str | None = None
    limit: int | None = None
    cores: int | None = None


def answer(
    questions: "pd.DataFrame | Iterable[Mapping[str, Any]] | AnyPath",
    documents: AnyPath | Iterable[AnyPath] | None = None,
    *,
    name: str | None = None,
    quick: bool = False,
    model: AnyPath | None = None,
    server: str | None = None,
    key_env: str | None = None,
    subset: str | None = None,
    revision: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    cores: int | None = None,
) -> "pd.DataFrame":
    """Answer `questions` from `documents`, as a run in the working directory, and return the answers' table.

    The keywords are the options of `anchorqa answer`. A fault that you can mend raises `UserError`.
    """
    sources = [documents] if isinstance(documents, str | os.PathLike) else list(documents or ())
    model = None if model is None else os.fspath(model)
    options = Options(sources, name, quick, model, server, key_env, subset, revision, split, limit, cores)
    with making_run(questions, options) as run, redirect_stdout(sys.stderr):
        show_run(Path(paths.ensemble(run)), Path("results"), run)  # it says what was left out, too
        return frames.answers_frame(computed_rows(Path("results"), run), questions)


@contextmanager
def making_run(questions: Any, options: Options) -> Iterator[str]:
    """Yields the name of the finished run. No other call in this folder starts until the block ends."""
    with taking_turns(Path()) as has_waited:
        name = write_config(questions, options, has_waited)
        if not is_alive(Path()):
            unlock([])
        limit = [f"--limit={options.limit}"] if options.limit else []
        make(read_request([name, *limit, f"--cores={options.cores or 'all'}"]))
        yield trial_name(name, options.limit) if options.limit else name


def show_answers(run: str) -> None:
    rows = computed_rows(Path("results"), run)
    cited = ["evidence", "document"] * any(row["evidence"] or row["chain"] for row in rows)
    for row in rows:
        row["evidence"] = row["evidence"] or f"(not covered{'; see its chain' * bool(row['chain'])})"
    columns = ["question", "answer", *cited]
    table(
        [column.capitalize() for column in columns],
        ([shortened(str(row[column] or ""), 120) for column in columns] for row in rows[:SHOWN]),
    )
    say(f"and {len(rows) - SHOWN:,} more\n" if len(rows) > SHOWN else "", "dim")
    show_run(Path(paths.ensemble(run)), Path("results"), run)


def write_config(questions: Any, options: Options, is_beside_another: bool = False) -> str:
    """Nothing is written unless all that was given is sound. Returns the name of the ensemble."""
    origin = _origin(questions, options)
    _check_options(options, isinstance(origin, HubDataset))
    lines = "" if origin else frames.as_json_lines(questions)
    title = _title(origin, options.split) + f"-{paths.digest(lines)}" * (is_beside_another and not origin)
    name = options.name or _as_name(title)
    file = Path(WRITTEN, f"{name}.yaml")
    defaults, *others = standing_layers(home(), Path(), without=file)
    _check_name(name, file, [defaults, *others])
    standing = merge([defaults, *others])
    with suppress(ExtendsError):  # `load` will name its file
        standing = extended(standing, ["readers"])
    starts_here = standing.get("data_dir") == "."
    documents = [Path(path).expanduser() for path in options.documents]
    for path in documents:
        quiz.check_documents(path, origin if isinstance(origin, Path) else None)
    texts = {}
    if isinstance(origin, HubDataset):
        dataset = quiz.hub_dataset(origin, options.split)
    else:
        if origin:
            if has_exams_for_pandoc(origin, None) and not Path(PANDOC).exists():
                make(read_request([PANDOC, "--cores=1"]))
            quiz.check_questions(origin)
        else:
            quiz.check_questions(lines)
            origin = Path(WRITTEN, f"{name}.{paths.digest(lines)}.jsonl")
            if origin.exists() and origin.read_bytes() != lines.encode():
                raise UserError(
                    f"{origin} held these questions, and was edited. Move it away, or use --name."
                )
            texts = {} if origin.exists() else {origin: lines}
        dataset = {"test": quiz.spelt([origin], starts_here)[0]}
    if not options.name and file.is_file():
        _check_same_questions(name, map_at(Layer.read(file).content, "datasets", name), dataset)
    entries = _entries(name, dataset, quiz.spelt(documents, starts_here), options, standing)
    config = load([defaults, Layer("the options", entries), *others])
    if isinstance(reader := config.readers[config.ensembles[name].members[0].reader], Served):
        quiz.check_server(reader)
    body = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)
    _write(texts | {file: _signed(body)})
    return name


def _origin(questions: Any, options: Options) -> Path | HubDataset | None:
    """None for questions that are in memory."""
    if isinstance(questions, str) and quiz.is_hub_name(questions):
        return HubDataset(hub=questions, subset=options.subset, revision=options.revision)
    return Path(questions).expanduser() if isinstance(questions, str | os.PathLike) else None


def _check_same_questions(name: str, earlier: Mapping[str, Any], dataset: quiz.Entry) -> None:
    """Two files of one name must not replace each other's results."""

    def source(entry: Mapping[str, Any]) -> str:
        if not isinstance(test := entry.get("test"), str):
            return str(entry.get("hub") or map_at(entry, "test").get("hub"))
        return "a table in memory" if Path(test).parent.name == WRITTEN else str(Path(test).resolve())

    if source(earlier) != source(dataset):
        raise UserError(
            f"the run '{name}' holds the results of {source(earlier)}. "
            f"Give this run another name with --name, or replace that one with --name {name}."
        )


def _title(origin: Path | HubDataset | None, split: str | None) -> str:
    if isinstance(origin, HubDataset):
        return f"{origin.hub} {origin.subset or ''} {split or ''}"
    return origin.absolute().stem if origin else "questions"


def _check_options(options: Options, is_on_hub: bool) -> None:
    if (options.subset or options.revision or options.split) and not is_on_hub:
        raise UserError("--subset, --revision and --split are for a data set on the Hub. Remove them.")
    for option, number in {"--limit": options.limit, "--cores": options.cores}.items():
        if number is not None and not (isinstance(number, int) and number > 0):
            raise UserError(f"{option} is {number!r}. Give a whole number, 1 or more.")
    if options.server and not options.model:
        raise UserError("--server needs the name under which the model is served. Add --model NAME.")
    if options.server and options.quick:
        raise UserError("--quick is for a model on this machine, and --server names another. Remove one.")
    if options.key_env and not options.server:
        raise UserError("--key-env names the key of a server. Add --server URL, or remove it.")


def _as_name(title: str) -> str:
    """A title in another script keeps a digest of itself, so that two such files are two runs."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", title)[:80].strip("_-")
    return name if name and title.isascii() else f"{name or 'questions'}-{paths.digest(ascii(title))}"


def _check_name(name: str, file: Path, layers: list[Layer]) -> None:
    advice = "Give this run another with --name."
    if not re.fullmatch(NAME, name) or len(name) > 100:
        raise UserError(f"a name holds up to 100 letters, digits, _ and -, unlike '{name}'. {advice}")
    if holder := next(_holders(name, file, layers), None):
        raise UserError(f"the name '{name}' is taken by {holder}. {advice}")


def _holders(name: str, file: Path, layers: list[Layer]) -> Iterator[str]:
    if name in (*RULES, "null") or re.search(rf"({SUFFIX}|-first\d+|-row\d+)$", name):
        yield "anchorqa itself"
    wanted = dict.fromkeys(["datasets", "ensembles", "sweeps", "ablations", "experiments"], name)
    for layer in [*layers, *map(Layer.read, sorted(home().glob("workflow/presets/*.yaml")))]:
        for section, entry in (wanted | {"readers": _reader_name(name)}).items():
            if entry in map_at(layer.content, section):
                yield f"{section}.{entry} in {layer.origin}"
    if not os.path.lexists(file):
        made = [paths.ensemble(name), paths.ensemble(f"dev/{name}"), paths.questions(name, "test")]
        yield from (f"{path}, which another config made" for path in made if os.path.lexists(path))
    elif not _is_unedited(file):
        yield f"your own {file}, which `anchorqa run {name}` runs"


def _reader_name(name: str) -> str:
    return f"{name}_reader"


def _entries(
    name: str, dataset: quiz.Entry, documents: list[str], options: Options, standing: Mapping[str, Any]
) -> quiz.Entry:
    entries: quiz.Entry = {}
    member = {"reader": "quick_reading" if options.quick else "default_reading"}
    if documents:
        # Named by its files, so that all runs on them share one index.
        corpus = f"{_as_name(Path(documents[0]).stem)}-{paths.digest(ascii(documents))}"
        entries["corpora"] = {corpus: {"files": documents, "prose": True}}
        dataset = dataset | {"corpora": [corpus]}
    else:
        member["evidence"] = NO_EVIDENCE
    entries["datasets"] = {name: dataset}
    if options.model:
        member["reader"] = _reader_name(name)
        entries["readers"] = {member["reader"]: _reader(options.model, options, standing)}
    return entries | {"ensembles": {name: {"dataset": name, "members": [member]}}}


def _reader(model: str, options: Options, standing: Mapping[str, Any]) -> quiz.Entry:
    """A model without a chat template is asked as the quick reader is: by the likelihood of each option."""
    if options.server:
        evidence = map_at(standing, "readers", "default_reading")["evidence"]
        key = {"key_env": options.key_env} if options.key_env else {}
        return {
            "kind": "server",
            "url": options.server,
            "model": model,
            **key,
            "evidence": evidence,
            "verify_options": True,
        }
    like = "default_reading" if quiz.has_chat_template(model) and not options.quick else "quick_reading"
    if model == map_at(standing, "readers", like).get("model"):
        return {"extends": like}
    # Only the default's own model is known to do as well in int8, and without its system message.
    prompt = {"default_system": True}
    return {"extends": like, "model": model, "revision": None, "precision": "auto", "prompt": prompt}


def _signed(body: str) -> str:
    return _HEADER.format(digest=paths.digest(body)) + body


def _is_unedited(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    text = file.read_text(encoding="utf-8", errors="replace")
    return text == _signed(text.partition("\n")[2])


def _write(texts: Mapping[Path, str]) -> None:
    for path, text in texts.items():
        try:
            write_text(path, text)
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}. Work in another folder.") from None
