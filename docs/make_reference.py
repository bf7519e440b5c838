"""Writes reference.md from the settings classes. A key's meaning is the docstring under its field."""

import ast
import inspect
import json
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic_core import PydanticUndefined, to_jsonable_python

from anchorqa.config.layers import Layer
from anchorqa.config.load import load
from anchorqa.config.schema import SECTIONS, Config
from anchorqa.contexts.hops.links import Links
from anchorqa.contexts.kinds import UsersSource
from anchorqa.kinds import KINDS
from anchorqa.reader.settings import ReaderKind, UsersReader
from anchorqa.retrieval.cross_encoder import CrossEncoder
from anchorqa.retrieval.kinds import UsersRetriever
from anchorqa.runtime.kind import built_in
from anchorqa.runtime.settings import HubDataset, Section, SourceFile

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference of config keys

[Configuration](configuration.md) explains how configs combine, and what a SOURCE is.
Each entry of a section may also have `extends: NAME`. This page is written by `make docs`.
"""
# The keys whose settings depend on their `kind`.
KIND_OF_KEY = {"rerank": CrossEncoder, "retrievers": UsersRetriever, "sources": UsersSource, "follow": Links}
# A reader of each kind with only what it must be given, from which its defaults are read.
REQUIRED = {"server": {"url": "http://HOST/v1", "model": "NAME"}, "table": {"predictions": "FILE"}}
LONGEST_DEFAULT = 60

Row = tuple[str, str, str]  # key, default, meaning


@cache
def docstrings(settings: type) -> dict[str, str]:
    """Those of the fields that this class itself declares."""
    body = ast.parse(inspect.getsource(settings)).body[0].body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) is not dict:
        for argument in get_args(annotation):
            yield from parts(argument)


def meaning(settings: type[Section], key: str) -> str:
    bases = (base for base in settings.__mro__ if issubclass(base, Section))
    text = next((docstrings(base)[key] for base in bases if key in docstrings(base)), "")
    literals = [it for it in parts(settings.model_fields[key].annotation) if get_origin(it) is Literal]
    choices = [f"`{choice}`" for literal in literals for choice in get_args(literal)]
    return f"{text} Choices: {', '.join(choices)}.".strip() if len(choices) > 1 else text


def nested_settings(settings: type[Section], key: str) -> type[Section] | None:
    types = [it for it in parts(settings.model_fields[key].annotation) if isinstance(it, type)]
    section = next((it for it in types if issubclass(it, Section) and it is not SourceFile), None)
    return section and KIND_OF_KEY.get(key, section)


def shown(value: Any) -> str:
    if value is PydanticUndefined:
        return "required"
    if isinstance(value, Section):
        return ""
    text = json.dumps(to_jsonable_python(value))
    return f"`{text}`" if len(text) <= LONGEST_DEFAULT else ""


def rows(settings: type[Section], entry: Section | None = None, prefix: str = "") -> Iterator[Row]:
    """The defaults are those of `entry`, or else of the class."""
    for key, field in settings.model_fields.items():
        value = getattr(entry, key) if entry else field.get_default(call_default_factory=True)
        if key in REQUIRED.get(getattr(entry, "kind", ""), ()):
            value = PydanticUndefined
        if get_origin(field.annotation) is Literal and key == "kind":
            continue
        nested = nested_settings(settings, key)
        if not nested or meaning(settings, key):
            yield prefix + key, shown(value), meaning(settings, key)
        if nested:
            is_list = get_origin(field.annotation) is list
            inner = value if isinstance(value, Section) else None
            yield from rows(nested, inner, f"{prefix}{key}{'[]' * is_list}.")


def table(title: str, lines: list[Row], note: str = "") -> str:
    cells = [(f"`{key}`", default, text) for key, default, text in lines]
    body = ["| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in cells]
    header = ["| Key | Default | Meaning |", "|---|---|---|"]
    return "\n".join([title, "", *[note, ""] * bool(note), *header, *body, ""])


def reader_tables() -> Iterator[str]:
    entries = {kind: {"kind": kind} | REQUIRED.get(kind, {}) for kind in KINDS["reader"]}
    defaults = Layer.read(PAGE.parents[1] / "config.yaml")
    readers = load([defaults, Layer("reference", {"readers": entries})]).readers
    common = list(rows(ReaderKind, readers["encoder"]))
    yield table(
        "## `readers`", common, "A reader takes each key that it does not set from `reader_defaults`."
    )
    trained = [row for row in rows(type(readers["encoder"]), readers["encoder"]) if row not in common]
    yield table("### `kind: encoder`", trained)
    for kind in sorted(entries.keys() - {"encoder", "bm25"}):
        own = [row for row in rows(type(readers[kind]), readers[kind]) if row not in common]
        note = ""
        if "epochs" in type(readers[kind]).model_fields:
            own = [row for row in own if row not in trained and not row[0].startswith("first_stage.")]
            note = "It also has the training keys of `encoder`."
        yield table(f"### `kind: {kind}`", own, note)
    own = [row for row in rows(UsersReader) if row[0] not in {key for key, *_ in common}]
    yield table("### A scorer of your own", own)


def tables() -> Iterator[str]:
    apart = {*SECTIONS, "reader_defaults"}
    yield table("## Top level", [row for row in rows(Config) if row[0].partition(".")[0] not in apart])
    for section in SECTIONS:
        if section == "readers":
            yield from reader_tables()
        elif section == "linkers":
            yield "## `linkers`\n"
            for kind in KINDS["linker"]:
                yield table(f"### `kind: {kind}`", list(rows(built_in("linker", kind))))
        else:
            settings = get_args(Config.model_fields[section].annotation)[1]
            of_hub = [(key, "`null`", text) for key, _, text in rows(HubDataset) if section == "datasets"]
            yield table(f"## `{section}`", [*rows(settings), *of_hub])


def reference() -> str:
    return "\n".join([INTRODUCTION, *tables()])


if __name__ == "__main__":
    PAGE.write_text(reference())
