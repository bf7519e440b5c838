"""The source that shows the abstracts of linked entities, or of random ones as a control."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import NonNegativeInt, PositiveInt

from anchorqa import paths
from anchorqa.contexts.gather import Findings, Text
from anchorqa.contexts.kinds import SourceKind
from anchorqa.contexts.relevance import excerpts
from anchorqa.linking.schema import linked_titles
from anchorqa.runtime.kind import Files, Place
from anchorqa.runtime.settings import Section
from anchorqa.runtime.tables import open_table, read_rows
from anchorqa.wikipedia.schema import ABSTRACTS

Articles = dict[str, tuple[str, str]]  # from a linked title to the title and the abstract that are shown


class AbstractChoice(Section):
    """Which abstracts an option gets, and how much of each."""

    max_abstracts: NonNegativeInt | None = None
    """For each option. Null is all. With 0, links serve only `linked_articles`."""
    abstract_order: Literal["score", "text", "use"] = "score"
    """By the link's score, by the mention's place in the text, or by the abstract's best sentence."""
    abstract_sentences: PositiveInt | None = None
    """Cuts each abstract to this many of its best sentences."""
    random_abstracts: bool = False
    """A control, which replaces each linked article by a random one."""


class LinkedAbstracts:
    def __init__(self, settings: AbstractChoice, abstracts: Path, counts: Counter[str]):
        self.settings = settings
        self.path = abstracts
        self.counts = counts
        self._lacking: set[str] = set()

    def gather(self, batch: Sequence[Findings]) -> Iterator[list[list[Text]]]:
        articles = self._articles({link["title"] for findings in batch for link in findings.links})
        for row, _, links in batch:
            by_option = []
            for label, option in zip(row["labels"], row["options"], strict=True):
                titles = linked_titles(links, label, self.settings.abstract_order)
                abstracts = dict(articles[title] for title in titles if title in articles)
                by_option.append(chosen_abstracts(abstracts, row["question"], option, self.settings))
            yield by_option

    def _articles(self, titles: set[str]) -> Articles:
        articles = read_abstracts(self.path, titles)
        self._lacking |= titles - articles.keys()
        self.counts["linked entities without an abstract"] = len(self._lacking)
        return random_abstracts(self.path, articles) if self.settings.random_abstracts else articles


def chosen_abstracts(
    abstracts: Mapping[str, str], question: str, option: str, settings: AbstractChoice
) -> list[Text]:
    """What one option is shown of `abstracts`, which are by title and in the order of their links."""
    by_use = settings.abstract_order == "use"
    if settings.abstract_sentences or by_use:
        cut = excerpts(abstracts, question, option, settings.abstract_sentences)
        titles = sorted(cut, key=lambda title: -cut[title].use) if by_use else list(cut)
        abstracts = {title: cut[title].text for title in titles}
    texts: list[Text] = [{"source": title, "text": text} for title, text in abstracts.items()]
    return texts[: settings.max_abstracts]


def read_abstracts(path: Path, titles: Collection[str]) -> Articles:
    """Those that are not empty. Titles are sorted, so a row group's statistics tell whether to read it."""
    table = open_table(path, ABSTRACTS)
    wanted = pa.array(titles, pa.string())
    articles = {}
    for group in range(table.num_row_groups):
        span = table.metadata.row_group(group).column(0).statistics
        if not span or not span.has_min_max or any(span.min <= title <= span.max for title in titles):
            rows = table.read_row_group(group)
            for row in rows.filter(pc.is_in(rows["title"], wanted)).to_pylist():
                articles[row["title"]] = (row["title"], row["abstract"])
    return {title: article for title, article in articles.items() if article[1]}


def random_abstracts(path: Path, titles: Collection[str]) -> Articles:
    """An article drawn at random in the place of each of `titles`. A title always draws the same one."""
    batches = open_table(path, ABSTRACTS).iter_batches(columns=["abstract"])
    lengths = np.concatenate([pc.binary_length(batch["abstract"]).to_numpy() for batch in batches])
    usable = np.flatnonzero(lengths)
    drawn = {title: int(usable[zlib.crc32(title.encode()) % len(usable)]) for title in titles}
    numbers = sorted(set(drawn.values()))
    rows = dict(zip(numbers, read_rows(path, ABSTRACTS, only=numbers), strict=True))
    return {title: (rows[number]["title"], rows[number]["abstract"]) for title, number in drawn.items()}


class Abstracts(SourceKind, AbstractChoice):
    kind: Literal["abstracts"] = "abstracts"

    passages = "abstract"

    @staticmethod
    def worker() -> type:
        return LinkedAbstracts

    def step_files(self, place: Place) -> Files:
        return {"abstracts": paths.wiki_table("abstracts", place.wiki)}
