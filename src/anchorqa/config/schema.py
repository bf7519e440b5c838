"""The whole config. Only planning imports it: a stage sees nothing but its own settings."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, NonNegativeFloat

from anchorqa.config.base import Name, Section
from anchorqa.config.data import Corpus, Dataset
from anchorqa.config.evidence import Evidence
from anchorqa.config.linking import Linker
from anchorqa.config.readers import Ablation, Ensemble, Experiment, Hardware, Reader
from anchorqa.config.wikipedia import Wiki

Place = tuple[str | int, ...]

# The keys whose values name entries of another section.
REFERENCES = {
    **dict.fromkeys(["corpora", "extra_corpora", "linked_articles", "skip"], "corpora"),
    **dict.fromkeys(["dataset", "datasets", "train_on", "drop"], "datasets"),
    "wiki": "wikis",
    "linker": "linkers",
    "evidence": "evidence",
    "ensemble": "ensembles",
    "borrow": "ensembles",
    **dict.fromkeys(["reader", "plain", "linking", "pooled"], "readers"),
}


class Config(Section):
    data_dir: str = "."
    java_home: str | None = None
    spacy_model: str | None = None
    protect_minutes: NonNegativeFloat | None = 60
    wikis: dict[Name, Wiki] = Field(default_factory=dict)
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    linkers: dict[Name, Linker] = Field(default_factory=dict)
    evidence: dict[Name, Evidence] = Field(default_factory=dict)
    reader_defaults: Reader = Reader()
    readers: dict[Name, Reader] = Field(default_factory=dict)
    ensembles: dict[Name, Ensemble] = Field(default_factory=dict)
    experiments: dict[Name, Experiment] = Field(default_factory=dict)
    ablations: dict[Name, Ablation] = Field(default_factory=dict)
    hardware: Hardware = Hardware()

    def references(self) -> Iterator[tuple[Place, str, str]]:
        """Each name that stands for an entry: its place, the section it points to, and the name."""
        for place, section in walk(self):
            for key, value in section if place else ():
                if key in REFERENCES and isinstance(value, str | list | dict):
                    for name in [value] if isinstance(value, str) else value:
                        yield (*place, key), REFERENCES[key], name


def walk(value: Any, place: Place = ()) -> Iterator[tuple[Place, Section]]:
    """Every section at or below `value`, with the keys that lead to it."""
    children: Any = ()
    if isinstance(value, Section):
        yield place, value
        children = value
    elif isinstance(value, dict):
        children = value.items()
    elif isinstance(value, list):
        children = enumerate(value)
    for key, child in children:
        yield from walk(child, (*place, key))


def dotted(place: Place) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place).lstrip(".")
