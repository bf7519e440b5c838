"""The whole config, composed of each package's settings. A stage sees nothing but its own part."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, PrivateAttr, field_validator, model_validator

from anchorqa.comparisons.settings import Ablation, Experiment, Sweep
from anchorqa.contexts.settings import Evidence
from anchorqa.entities.settings import Graph, Line, Vectors
from anchorqa.evaluation.settings import Ensemble, Judging
from anchorqa.linking.settings import AnyLinker
from anchorqa.questions.settings import Columns
from anchorqa.reader.settings import AnyReader
from anchorqa.retrieval.settings import Corpus
from anchorqa.runtime.settings import Hardware, HubDataset, Name, Refers, Section, SourceFile
from anchorqa.wikipedia.settings import HeldOut

Place = tuple[str | int, ...]

SPLITS = ("train", "dev", "test")
MAX_SHARDS = 1000


class Wiki(Section):
    dump: Annotated[list[SourceFile], Field(min_length=1)]
    date: str | None = None
    shards: Annotated[int, Field(ge=1, le=MAX_SHARDS)] = 1
    held_out: HeldOut = HeldOut()
    wikidata: SourceFile | None = None
    vectors: Vectors = Vectors()
    graph: Graph = Graph()
    line: Line = Line()

    @field_validator("date", mode="before")
    @classmethod
    def _accept_yaml_date(cls, value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime.date) else value

    @model_validator(mode="after")
    def _check_held_out_sources(self) -> Self:
        if max(self.held_out.sources) >= len(self.dump):
            raise ValueError(f"held_out.sources are places in dump: choose from 0 to {len(self.dump) - 1}")
        return self


class Dataset(Section):
    train: SourceFile | None = None
    dev: SourceFile | None = None
    test: SourceFile | None = None
    corpora: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    library: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    wiki: Annotated[Name | None, Refers("wikis")] = None
    gold_facts: SourceFile | None = None
    columns: Columns | None = None
    first: dict[Literal["train", "dev", "test"], PositiveInt] = Field(default_factory=dict)

    @property
    def splits(self) -> dict[str, SourceFile]:
        return {split: source for split in SPLITS if (source := getattr(self, split))}

    @model_validator(mode="before")
    @classmethod
    def _spell_out_hub(cls, entry: Any) -> Any:
        """`hub`, `subset` and `revision` give each split that the entry does not give itself."""
        if not isinstance(entry, dict) or "hub" not in entry:
            return entry
        hub = {key: value for key, value in entry.items() if key in HubDataset.model_fields}
        HubDataset.model_validate(hub)
        splits = {ours: hub | {"split": theirs} for ours, theirs in HubDataset.SPLITS.items()}
        return splits | {key: value for key, value in entry.items() if key not in hub}

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if not self.splits:
            raise ValueError("give at least one of train, dev and test, or 'hub'")
        return self


class Config(Section):
    data_dir: str = "."
    contact: str | None = None
    java_home: str | None = None
    spacy_model: str | None = None
    protect_minutes: NonNegativeFloat | None = 60
    limit: PositiveInt | None = None
    wikis: dict[Name, Wiki] = Field(default_factory=dict)
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    linkers: dict[Name, AnyLinker] = Field(default_factory=dict)
    evidence: dict[Name, Evidence] = Field(default_factory=dict)
    reader_defaults: AnyReader | None = None  # as a reader that sets nothing gets them
    readers: dict[Name, AnyReader] = Field(default_factory=dict)
    ensembles: dict[Name, Ensemble] = Field(default_factory=dict)
    judge: Judging | None = Judging()
    experiments: dict[Name, Experiment] = Field(default_factory=dict)
    ablations: dict[Name, Ablation] = Field(default_factory=dict)
    sweeps: dict[Name, Sweep] = Field(default_factory=dict)
    hardware: Hardware = Hardware()

    # For a default entry that an overlay has left in doubt, such as "datasets.arc_easy", the key to add.
    _doubts: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def doubts(self) -> dict[str, str]:
        return self._doubts

    def references(self) -> Iterator[tuple[Place, str, str]]:
        """Each name that stands for an entry: its place, the section it points to, and the name."""
        return references_in(self)


def references_in(entry: Section) -> Iterator[tuple[Place, str, str]]:
    for place, section in walk(entry):
        for key, value in section:
            names = [value] if isinstance(value, str) else value
            for mark in type(section).model_fields[key].metadata:
                if isinstance(mark, Refers) and names:
                    yield from (((*place, key), mark.section, name) for name in names)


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
