"""The whole config, composed of each package's settings. A stage sees nothing but its own part."""

import datetime
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from anchorqa.comparisons.settings import Ablation, Experiment, Sweep
from anchorqa.contexts.settings import Evidence
from anchorqa.entities.settings import Graph, Line, Vectors
from anchorqa.evaluation.settings import Ensemble
from anchorqa.linking.settings import AnyLinker
from anchorqa.questions.settings import Columns
from anchorqa.reader.settings import AnyReader
from anchorqa.reader.verification.settings import Verifying
from anchorqa.retrieval.settings import Corpus
from anchorqa.runtime.settings import Hardware, HubDataset, Name, Refers, Section, SourceFile
from anchorqa.wikipedia.settings import HeldOut

Place = tuple[str | int, ...]

SPLITS = ("train", "dev", "test")
MAX_SHARDS = 1000


class Wiki(Section):
    dump: list[SourceFile] = Field(default_factory=list)
    """SOURCEs of MediaWiki XML. If a title comes twice, the first wins, even if it is a redirect."""
    corpus: Annotated[Name | None, Refers("corpora")] = None
    """In place of `dump`: a corpus of documents. Each such corpus already has the wiki `NAME_wiki`."""
    date: str | None = None
    """The dump's date, which result tables print."""
    shards: Annotated[int, Field(ge=1, le=MAX_SHARDS)] = 1
    """Parsing jobs. More than one helps only on a cluster, or to resume a run."""
    held_out: HeldOut = HeldOut()
    wikidata: SourceFile | None = None
    """A SOURCE of Wikidata's JSON dump, whose claims replace the wiki's own properties."""
    vectors: Vectors = Vectors()
    graph: Graph = Graph()
    line: Line = Line()

    @field_validator("date", mode="before")
    @classmethod
    def _accept_yaml_date(cls, value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime.date) else value

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if bool(self.dump) == bool(self.corpus):
            raise ValueError("give either 'dump' or 'corpus'")
        if self.corpus and self.shards > 1:
            raise ValueError("only a dump is parsed in shards. Remove 'shards'")
        if max(self.held_out.sources) > (last := max(len(self.dump) - 1, 0)):
            raise ValueError(f"held_out.sources are places in dump: choose from 0 to {last}")
        return self


class Dataset(Section):
    train: SourceFile | None = None
    """A SOURCE of questions. One of the three splits is enough."""
    dev: SourceFile | None = None
    """A SOURCE of the questions on which settings are chosen and ensembles are fitted."""
    test: SourceFile | None = None
    """A SOURCE of the questions to report on."""
    corpora: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    """Searched for each option. Of hits with equal rank, the earlier corpus's comes first."""
    library: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    """More corpora, which only an evidence with `library: true` searches."""
    wiki: Annotated[Name | None, Refers("wikis")] = None
    """The wiki that mentions are linked to."""
    gold_facts: SourceFile | None = None
    """A SOURCE of the facts that the questions rest on, for measuring recall."""
    columns: Columns | None = None
    """Where the files keep each part of a question. In a sheet with no header, give numbers from 1."""
    first: dict[Literal["train", "dev", "test"], PositiveInt] = Field(default_factory=dict)
    """Reads only the first questions of a split, as in `{test: 200}`."""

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
    """Where the relative paths of sources start."""
    contact: str | None = None
    """Your e-mail address or page, for each download's User-Agent. Wikimedia asks for one."""
    java_home: str | None = None
    """A Java 21 or later of your own, best a whole JDK. Null fetches OpenJDK from conda-forge."""
    spacy_model: str | None = None
    """A folder with spaCy's `config.cfg` in it. Null fetches `en_core_web_sm`."""
    protect_minutes: NonNegativeFloat | None = 60
    """A run refuses to replace a checkpoint that took longer to train. Null protects none."""
    limit: PositiveInt | None = None
    """Adds the run `NAME-firstN`, on the first N questions, for each ensemble and sweep."""
    wikis: dict[Name, Wiki] = Field(default_factory=dict)
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    linkers: dict[Name, AnyLinker] = Field(default_factory=dict)
    evidence: dict[Name, Evidence] = Field(default_factory=dict)
    reader_defaults: AnyReader | None = None  # as a reader that sets nothing gets them
    readers: dict[Name, AnyReader] = Field(default_factory=dict)
    ensembles: dict[Name, Ensemble] = Field(default_factory=dict)
    verifier: Verifying | None = Verifying()
    experiments: dict[Name, Experiment] = Field(default_factory=dict)
    ablations: dict[Name, Ablation] = Field(default_factory=dict)
    sweeps: dict[Name, Sweep] = Field(default_factory=dict)
    hardware: Hardware = Hardware()

    def references(self) -> Iterator[tuple[Place, str, str]]:
        """Each name that stands for an entry: its place, the section it points to, and the name."""
        return references_in(self)


# Those that are maps of named entries.
SECTIONS = [name for name, field in Config.model_fields.items() if field.default_factory is dict]


def references_in(entry: Section) -> Iterator[tuple[Place, str, str]]:
    for place, section in walk(entry):
        for key, value in section:
            names = [value] if isinstance(value, str) else value
            for mark in type(section).model_fields[key].metadata:
                if isinstance(mark, Refers) and names:
                    yield from (((*place, key), mark.section, name) for name in names)


def entries_behind(
    config: Config, key: str, counts: Callable[[str, str], bool] = lambda *_: True
) -> list[str]:
    """An entry such as "ensembles.quiz", and those that it uses, even indirectly, where `counts` holds."""
    used = [key]
    for reached in used:
        section, _, name = reached.partition(".")
        if entry := getattr(config, section).get(name):
            named = (f"{part}.{other}" for _, part, other in references_in(entry) if counts(part, other))
            used += [other for other in dict.fromkeys(named) if other not in used]
    return used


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
