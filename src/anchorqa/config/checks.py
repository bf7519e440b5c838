"""What is wrong or without effect in a config whose values are each valid."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from anchorqa.comparisons.settings import row_name
from anchorqa.config.layers import Layer, map_at
from anchorqa.config.merging import merge
from anchorqa.config.schema import Config, Place
from anchorqa.contexts.settings import Evidence
from anchorqa.evaluation.settings import Overrides
from anchorqa.reader.settings import ReaderKind
from anchorqa.runtime.errors import suggest

_BEYOND_BM25 = ("dense", "rerank", "linked_articles", "retrievers", "pool", "sources")


def faults(config: Config) -> Iterator[tuple[Place, str]]:
    for place, section, name in config.references():
        if name not in (entries := getattr(config, section)):
            yield place, f"{section} has no entry '{name}'. {suggest(name, entries)}"
    for name in config.ablations.keys() & config.experiments.keys():
        yield ("ablations", name), "an experiment has the same name. Rename one."
    for section in ("readers", "ensembles"):
        for name in getattr(config, section):
            row = re.match(r"(.+)-row\d+(-|$)", name)
            if row and row[1] in {*config.sweeps, *config.ablations, *config.experiments}:
                yield (section, name), f"such names are those of the rows of '{row[1]}'. Rename it."
    for name, reader in config.readers.items():
        if reader.unsure and (reader.reads == "hits" or config.readers[reader.unsure.reader].unsure):
            yield (
                ("readers", name, "unsure"),
                "neither BM25 nor the reader that answers first may have it. Remove it.",
            )
    for name, ensemble in config.ensembles.items():
        for number, member in enumerate(ensemble.members):
            reader = config.readers[member.reader]
            for key in member.only(Overrides).model_dump(exclude_none=True).keys() - dict(reader).keys():
                place = ("ensembles", name, "members", number, key)
                yield place, f"its reader has 'kind: {reader.kind}', which has no such key. Remove it."


def idle_settings(layers: Sequence[Layer], config: Config) -> Iterator[str]:
    """A warning for each key that a user gives, and that other settings leave without effect."""
    sections: dict[str, dict[str, ReaderKind] | dict[str, Evidence]]
    sections = {"readers": config.readers, "evidence": config.evidence}
    for layer in layers[1:]:
        for section, entries in sections.items():
            for name in map_at(layer.content, section):
                shipped = map_at(layers[0].content, section, name)
                idle = entries[str(name)].idle_keys()
                for key, value in map_at(layer.content, section, name).items():
                    if key in idle and value and value != shipped.get(key):
                        yield f"{layer.origin}: {section}.{name}.{key} has no effect {idle[key]}. Remove it."
        for key, readers in _normalised(layer, config):
            prompts = (getattr(config.readers[name], "prompt", None) for name in readers)
            if all(prompt and prompt.score == "letter" for prompt in prompts):
                yield f"{layer.origin}: {key}.prompt.normalise has no effect with 'score: letter'. Remove it."
    yield from _skipped_first_stages(layers[0].content, merge(layers[1:]))
    for name, reader in config.readers.items():
        beyond = [key for key in _BEYOND_BM25 if getattr(config.evidence[reader.evidence], key)]
        if reader.reads == "hits" and beyond:
            yield (
                f"readers.{name} has 'kind: {reader.kind}', which searches whole corpora by BM25 alone. It "
                f"ignores {', '.join(beyond)} of evidence.{reader.evidence}. Give it one without them."
            )


def _skipped_first_stages(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Iterator[str]:
    usual = map_at(defaults, "reader_defaults", "first_stage")
    skipping = [
        name
        for name, ensemble in map_at(defaults, "ensembles").items()
        if "members" not in map_at(given, "ensembles", name)
        for member in ensemble["members"]
        for place in (["reader_defaults"], ["readers", member["reader"]])
        if member.get("skip_first_stage") and map_at(given, *place, "first_stage") not in ({}, usual)
    ]
    if skipping:
        yield f"your 'first_stage' has no effect in {', '.join(skipping)}, whose members skip it."


def _normalised(layer: Layer, config: Config) -> Iterator[tuple[str, list[str]]]:
    """Each entry in which `layer` sets `prompt.normalise`, with the readers that get it."""
    for name in map_at(layer.content, "readers"):
        if map_at(layer.content, "readers", name, "prompt").get("normalise", "none") != "none":
            yield f"readers.{name}", [str(name)]
    for name in map_at(layer.content, "sweeps"):
        if "prompt.normalise" in map_at(layer.content, "sweeps", name, "grid"):
            rows = range(1, len(config.sweeps[str(name)].rows) + 1)
            yield f"sweeps.{name}.grid", [row_name(name, number) for number in rows]
