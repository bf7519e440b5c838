"""Checks what `anchorqa answer` is given, before any download, and turns it into entries of the config."""

import json
import logging
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from anchorqa import paths
from anchorqa.documents.formats import is_document
from anchorqa.plan.leaks import check_apart
from anchorqa.questions.files import WORKBOOKS
from anchorqa.questions.read import UNREAD, UNREAD_ADVICE, read_lines, read_questions
from anchorqa.questions.schema import is_short
from anchorqa.reader.kinds.server import Served
from anchorqa.reader.servers.client import RefusedError, Remedies, ServerClient
from anchorqa.reader.servers.settings import ServerScoring
from anchorqa.runtime import events
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware, HubDataset
from anchorqa.sources.opening import plain_suffix, reading, source_files

Entry = dict[str, Any]


def is_hub_name(questions: str) -> bool:
    """ORGANISATION/NAME, unless that may mean a file here."""
    path = Path(questions)
    is_file_name = plain_suffix(questions) in (
        ".csv",
        ".gift",
        ".parquet",
        ".tsv",
        ".xml",
        *WORKBOOKS,
    ) or is_document(questions)
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", questions, re.ASCII)) and not (
        path.parent.exists() or is_file_name
    )


def hub_dataset(dataset: HubDataset, split: str | None) -> Entry:
    """It names the commit of today. A data set with neither test nor validation is answered in its train."""
    from anchorqa.sources.hub import look_up

    pinned, splits = look_up(dataset)
    entry: Entry = pinned.model_dump(exclude_none=True)
    if not split and splits.keys() & {"test", "validation"}:
        return entry | {ours: None for ours, theirs in HubDataset.SPLITS.items() if theirs not in splits}
    chosen = HubDataset.SPLITS.get(split, split) if split else " or ".join(splits)
    if chosen not in splits:
        raise UserError(f"{dataset.hub} has the splits {', '.join(splits)}. Choose one with --split.")
    return {"test": entry | {"split": chosen}}


def check_questions(questions: Path | str) -> None:
    """Of a file, or of the JSON lines of questions that come from no file."""
    if isinstance(questions, Path) and not questions.exists():
        raise UserError(f"{questions.absolute()} does not exist. Correct the name of the questions' file.")
    counts: Counter[str] = Counter()
    try:
        with _unlogged():
            if isinstance(questions, Path):
                rows = read_questions(questions, counts=counts)
            else:
                rows = read_lines(questions, counts)
    except UserError as error:
        raise UserError(
            f"{error} docs/data.md shows the forms of questions, and a config's 'columns'."
        ) from None
    keyed = sum(bool(row["answer"]) for row in rows)
    short = sum(is_short(row["options"]) for row in rows)
    print(
        f"Found {len(rows):,} questions: {keyed:,} with a key, and {short:,} without options.",
        file=sys.stderr,
    )
    for column in (name.removeprefix(UNREAD) for name in counts if name.startswith(UNREAD)):
        events.warn(f"Warning: {UNREAD_ADVICE % column}")


def check_documents(source: Path, questions: Path | None) -> None:
    if not source.exists():
        raise UserError(f"{source.absolute()} does not exist. Name a folder or a file of documents.")
    if Path.cwd().is_relative_to(source.resolve()):
        raise UserError(
            f"{source.resolve()} holds this run's own results, which would be read as documents. "
            f"Put the documents in a folder of their own, or run this from another folder."
        )
    if questions:
        check_apart(questions, source)
    try:
        with _unlogged():
            files = source_files(source)
            has_text = any(
                _holds_text(*file) for file in files if file[0] == str(source) or is_document(file[0])
            )
    except UserError:
        if not source.is_dir():
            raise
        has_text = False
    if not has_text:
        raise UserError(f"{source} holds no documents. Add some in Markdown, HTML, PDF, DOCX or plain text.")


def _holds_text(name: str, stream: IO[bytes]) -> bool:
    try:
        with reading(name):
            start = stream.read(1024)
    except UserError:  # the corpus's job will name it and count it
        return False
    return bool(start.strip())


def has_chat_template(model: str) -> bool:
    """Of a model in a folder or on the Hub, which is refused if it is not there."""
    if (folder := Path(paths.model(model))).is_dir() or not str(folder).startswith(paths.fetched_model("")):
        if not (folder / "config.json").is_file():
            raise UserError(f"{folder.absolute()} holds no config.json. Name a model's folder, or a Hub id.")
        return _holds_chat_template(folder)
    from huggingface_hub import hf_hub_download

    from anchorqa.sources.model import Settings, advice_for, files_on_the_hub

    try:
        _, files = files_on_the_hub(Settings(model, None))
        with tempfile.TemporaryDirectory() as scratch:
            for file in {"chat_template.jinja", "tokenizer_config.json"}.intersection(files):
                hf_hub_download(model, file, local_dir=scratch)
            return _holds_chat_template(Path(scratch))
    except UserError:
        raise
    except Exception as error:  # the Hub's errors and its HTTP client's share no base class
        raise UserError(
            f"{model} is no folder, and the Hub does not give it "
            f"({type(error).__name__}). {advice_for(error)}"
        ) from None


def _holds_chat_template(folder: Path) -> bool:
    settings = folder / "tokenizer_config.json"
    try:
        in_settings = settings.is_file() and json.loads(settings.read_bytes()).get("chat_template")
    except ValueError as error:
        raise UserError(f"{settings} cannot be read: {error}. Save the model again.") from None
    return bool(in_settings) or (folder / "chat_template.jinja").is_file()


def check_server(reader: Served) -> None:
    """A server that refuses the form of a request is up, and the reader's job will adapt to it."""
    settings = ServerScoring.model_validate(reader.identity())
    client = ServerClient(settings, Hardware(retries=1), Remedies("--server", "add --key-env MY_KEY"))
    with suppress(RefusedError):
        client.send({"messages": [{"role": "user", "content": "Say A."}], "max_tokens": 1})


def spelt(files: Sequence[Path], starts_here: bool) -> list[str]:
    """As sources of the config. Those within this folder move with it, if relative paths start here."""
    names = []
    for file in (file.absolute() for file in files):
        inside = file.relative_to(Path.cwd()).as_posix() if file.is_relative_to(Path.cwd()) else ""
        is_plain = re.fullmatch(r"\w[^:]*", inside) and inside != "null"
        names.append(inside if is_plain and starts_here else str(file))
    return list(dict.fromkeys(names))


@contextmanager
def _unlogged() -> Iterator[None]:
    """The run's jobs will give the same warnings."""
    log = logging.getLogger("anchorqa")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
