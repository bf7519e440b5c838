"""Loads the defaults and the user's configs, and says where a fault stands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from anchorqa.comparisons.settings import row_name
from anchorqa.config.checks import faults
from anchorqa.config.closed_book import with_closed_book_baselines
from anchorqa.config.compared import with_compared_runs
from anchorqa.config.document_wikis import with_document_wikis
from anchorqa.config.inheritance import with_inherited
from anchorqa.config.layers import WRITTEN, Layer, map_at, standing_layers
from anchorqa.config.merging import ExtendsError, extended, merge, override
from anchorqa.config.migration import migrated
from anchorqa.config.schema import SECTIONS, Config, Place, dotted
from anchorqa.config.trials import with_trials
from anchorqa.contexts.settings import Evidence
from anchorqa.installation import home
from anchorqa.paths import digest
from anchorqa.reader.settings import ReaderKind
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import NAME

Describe = Callable[[Place, str], str]  # makes the message for a fault at a place


def load(layers: Sequence[Layer]) -> Config:
    """The config that results from `layers`. The first is the defaults, and the last wins."""
    layers = list(map(migrated, _without_replaced_runs(layers)))
    config = _validated(layers, partial(_locate, layers))
    for name, sweep in config.sweeps.items():
        describe = partial(_in_row, layers, ("sweeps", name, "grid"))
        for number, row in enumerate(sweep.rows, 1):
            reader, evidence = _sweep_row(layers, sweep.reader, row, describe)
            config.readers[row_name(name, number)] = reader
            config.evidence.setdefault(reader.evidence, evidence)
    return with_trials(with_compared_runs(with_closed_book_baselines(config)))


def _without_replaced_runs(layers: Sequence[Layer]) -> Iterator[Layer]:
    """A user's own questions inherit nothing from a data set of that name that `anchorqa answer` wrote."""
    for number, layer in enumerate(layers):
        datasets = dict(map_at(layer.content, "datasets"))
        if Path(layer.origin).parent.name == WRITTEN:
            for name, later in product(list(datasets), layers[number + 1 :]):
                if map_at(later.content, "datasets", name).keys() & {"hub", "test"}:
                    datasets.pop(name, None)
            layer = Layer(layer.origin, {**layer.content, "datasets": datasets})
        yield layer


def layers_for_run(directory: Path, configfiles: Sequence[Path | str]) -> list[Layer]:
    return [*standing_layers(home(), directory), *(Layer.read(Path(file)) for file in configfiles)]


def load_for_run(directory: Path, configfiles: Sequence[Path | str]) -> Config:
    return load(layers_for_run(directory, configfiles))


def _validated(layers: Sequence[Layer], describe: Describe) -> Config:
    try:
        merged = with_inherited(extended(merge(layers), SECTIONS), layers)
        config = Config.model_validate(with_document_wikis(merged))
    except ExtendsError as error:
        raise UserError(describe(*error.args)) from None
    except ValidationError as error:
        raise UserError(describe(*_describe(error.errors()[0]))) from None
    for place, message in faults(config):
        raise UserError(describe(place, message))
    return config


def _sweep_row(
    layers: Sequence[Layer], name: str, row: Mapping[str, Any], describe: Describe
) -> tuple[ReaderKind, Evidence]:
    """The reader `name` and its evidence, as they would be if a config gave them the row's values."""
    of_evidence = {key.partition(".")[2]: value for key, value in row.items() if key.startswith("evidence.")}
    of_reader = {key: value for key, value in row.items() if not key.startswith("evidence.")}
    layers = [*layers, Layer("the grid", {"readers": {name: _nested(of_reader)}})]
    config = _validated(layers, describe)
    reader = config.readers[name]
    if not of_evidence:
        return reader, config.evidence[reader.evidence]
    layers = [*layers, Layer("the grid", {"evidence": {reader.evidence: _nested(of_evidence)}})]
    evidence = _validated(layers, describe).evidence[reader.evidence]
    if evidence == config.evidence[reader.evidence]:
        return reader, evidence
    # Named by its settings, so that rows and sweeps share it.
    variant = f"{reader.evidence}-{digest(evidence.model_dump_json())}"
    return reader.model_copy(update={"evidence": variant}), evidence


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """{"prompt.shots": 5} as {"prompt": {"shots": 5}}."""
    nested: dict[str, Any] = {}
    for keys, value in values.items():
        for key in reversed(keys.split(".")):
            value = {key: value}
        nested = override(nested, value)
    return nested


def _in_row(layers: Sequence[Layer], grid: Place, place: Place, message: str) -> str:
    return _locate(layers, grid, f"{dotted(place)}: {message}")


def _describe(error: Any) -> tuple[Place, str]:
    place = tuple(key for key in error["loc"] if key != "[key]")
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "unknown_key":
        return (*place, error["ctx"]["key"]), message
    if error["type"] == "missing":
        return place, "this key is required. Add it."
    if error["type"] == "string_pattern_mismatch":
        is_name = NAME in error["ctx"]["pattern"]
        message = "a name holds only letters, digits, _ and -" if is_name else message
    if error["type"] in ("model_type", "dict_type"):
        is_member = place[-2:-1] == ("members",)
        message = "expected a map, as in {reader: NAME}" if is_member else "expected a map of keys and values"
    may_hold_a_key = place[-1:] in (("url",), ("key_env",), ("request",))
    given = "" if isinstance(error["input"], Mapping) or may_hold_a_key else f" (found {error['input']!r})"
    return place, f"{message[0].lower()}{message[1:]}{given}."


def _locate(layers: Sequence[Layer], place: Place, message: str) -> str:
    # `max` keeps the first of equals, and the last layer is the one that counts.
    layer = max(reversed(layers), key=lambda layer: _depth(layer.content, place))
    return f"{layer.origin}: {dotted(place)}: {message}"


def _depth(content: Any, place: Place) -> int:
    """How many keys of `place` the content holds."""
    for depth, key in enumerate(place):
        try:
            content = content[key]
        except (KeyError, IndexError, TypeError):
            return depth
    return len(place)
