"""Marked texts as a linker sees them: each mention's candidates' signals, and which is right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from anchorqa.linking.assessment.marked import Marked
from anchorqa.linking.linker import Link, Linker
from anchorqa.linking.settings import Weights

SIGNALS = list(Weights.model_fields)
BATCH_TEXTS = 5000

Case = tuple[str, str | None, list[Link]]


@dataclass(frozen=True)
class Cases:
    """A row for each marked link, and for each noun phrase that should not be linked."""

    page: np.ndarray
    marked: np.ndarray
    # Mention × candidate, commonest first; `signals` adds an axis for SIGNALS.
    present: np.ndarray
    right: np.ndarray
    signals: np.ndarray

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        shape = (len(cases), max([1, *(len(links) for _, _, links in cases)]))
        present = np.zeros(shape, bool)
        right = np.zeros(shape, bool)
        signals = np.zeros((*shape, len(SIGNALS)))
        for row, (_, title, links) in enumerate(cases):
            for column, link in enumerate(sorted(links, key=lambda link: (-link.commonness, link.title))):
                present[row, column] = True
                right[row, column] = link.title == title
                signals[row, column] = [getattr(link, signal) for signal in SIGNALS]
        marked = np.array([title is not None for _, title, _ in cases], bool)
        return cls(np.array([page for page, _, _ in cases], object), marked, present, right, signals)

    def where(self, keep: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[keep] for field in fields(self)))

    @property
    def ambiguous(self) -> np.ndarray:
        return self.present.sum(axis=1) > 1

    @property
    def solvable(self) -> np.ndarray:
        return np.asarray(self.right.any(axis=1))

    def winners(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each mention's best score, and whether the candidate that has it is right."""
        scores = np.where(self.present, self.signals @ weights, -np.inf)
        best = np.arange(len(scores)), scores.argmax(axis=1)
        return scores[best], self.right[best]


def collect(linker: Linker, texts: Sequence[Marked]) -> Iterator[Case]:
    """The page, right title (None where nothing should be linked) and candidates of each mention."""
    # Editors link an entity once a page, and never the page's own: a repeat is no evidence against a link.
    on_page = defaultdict(set)
    for text in texts:
        on_page[text.page].update([text.page, *text.titles])
    for start in range(0, len(texts), BATCH_TEXTS):
        batch = texts[start : start + BATCH_TEXTS]
        passages = [text.passage for text in batch]
        mentions = linker.mentions(passages, given=[text.spans for text in batch])
        for text, links in zip(
            batch, linker.rank([[passage] for passage in passages], mentions), strict=True
        ):
            yield from _cases_of(text, links, on_page[text.page])


def _cases_of(text: Marked, links: list[Link], on_page: set[str]) -> Iterator[Case]:
    by_span = defaultdict(list)
    for link in links:
        by_span[link.start, link.end].append(link)
    for span, title in zip(text.spans, text.titles, strict=True):
        yield text.page, title, by_span.pop((span.start, span.end), [])
    for candidates in by_span.values():
        if on_page.isdisjoint(link.title for link in candidates):
            yield text.page, None, candidates
