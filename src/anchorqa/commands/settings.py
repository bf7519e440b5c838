"""`anchorqa config`: the settings of a run as they are resolved, each with the file that it came from."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from anchorqa.commands.terminal import table
from anchorqa.config.layers import Layer, map_at
from anchorqa.config.load import load
from anchorqa.config.merging import lineage, merge
from anchorqa.config.migration import migrated
from anchorqa.config.schema import SECTIONS, entries_behind
from anchorqa.runtime.errors import UserError, suggest
from anchorqa.runtime.settings import Section, SourceFile

RUNS = ("ensembles", "sweeps", "ablations", "experiments")  # sections, which are searched first


def show_settings(name: str, layers: Sequence[Layer]) -> None:
    table(["Key", "Value", "From"], resolved_settings(name, layers))


def resolved_settings(name: str, layers: Sequence[Layer]) -> Iterator[list[str]]:
    """Of the entry `name`, which may be written as in "readers.mine", and of all that it names."""
    config, name = load(layers), name.removeprefix("dev/")
    keys = [f"{section}.{entry}" for section in (*RUNS, *SECTIONS) for entry in getattr(config, section)]
    if not (key := next((key for key in keys if name in (key, key.partition(".")[2])), None)):
        raise UserError(f"the config has no '{name}'. {suggest(name, config.ensembles)}")
    layers = list(map(migrated, layers))
    merged = merge(layers)
    for used in entries_behind(config, key):
        section, _, entry = used.partition(".")
        places = [(section, it) for it in lineage(merged, section, entry)]
        shared = [("reader_defaults",)] * (section == "readers")
        for path, value in _leaves(getattr(config, section)[entry]):
            is_written = entry in map_at(merged, section)  # not so a sweep's row, or NAME_closed
            origin = _origin(layers, [*places, *shared], path, value) if is_written else "derived"
            yield [".".join([used, *path]), json.dumps(value, ensure_ascii=False), origin]


def _leaves(section: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Also the settings that a job is not told of while they have their defaults."""
    for key, value in section:
        if isinstance(value, Section) and not isinstance(value, SourceFile):
            yield from _leaves(value, (*path, key))
        else:
            yield (*path, key), to_jsonable_python(value, exclude_none=True)


def _origin(
    layers: Sequence[Layer], places: Sequence[tuple[str, ...]], path: tuple[str, ...], value: Any
) -> str:
    for place in places:
        for layer in reversed(layers):
            if path[-1] in (given := map_at(layer.content, *place, *path[:-1])):
                # Some kinds of reader have defaults of their own for the keys of reader_defaults.
                if place == ("reader_defaults",) and not _is_same(given[path[-1]], value):
                    return "built in"
                return layer.origin + ("" if place == places[0] else f", {'.'.join(place)}")
    return "built in"


def _is_same(written: Any, value: Any) -> bool:
    """YAML reads 1e-4 as text."""
    return written == value or (
        isinstance(written, str) and isinstance(value, float) and float(written) == value
    )
