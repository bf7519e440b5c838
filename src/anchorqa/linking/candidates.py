"""Looks spans up in the anchor dictionary: which are mentions, and what each may mean."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from anchorqa.linking.passages import Passage, Span
from anchorqa.runtime.tables import open_table
from anchorqa.wikipedia.schema import ANCHORS

_WORK = re.compile(r"\b(album|band|film|magazine|novel|song|TV series|video game)\)$")


class Anchor(NamedTuple):
    title: str
    uses: int
    commonness: float
    salience: float


@dataclass(frozen=True)
class Candidate:
    title: str
    commonness: float
    salience: float


@dataclass(frozen=True)
class Mention:
    span: Span
    candidates: list[Candidate]


Anchors = Mapping[str, list[Anchor]]


class Dictionary:
    """The anchor table on disk, whose row groups' statistics serve as its index."""

    def __init__(self, path: Path):
        self._file = open_table(path, ANCHORS)
        groups = enumerate(map(self._file.metadata.row_group, range(self._file.num_row_groups)))
        statistics = {number: group.column(0).statistics for number, group in groups if group.num_rows}
        self._ranges = {number: (column.min, column.max) for number, column in statistics.items()}

    def read(self, forms: Iterable[str]) -> Anchors:
        keys = sorted(set(forms))
        by_mention = defaultdict(list)
        for group, (low, high) in self._ranges.items():
            if wanted := keys[bisect_left(keys, low) : bisect_left(keys, high + "\0")]:
                table = self._file.read_row_group(group, ANCHORS.names, use_threads=False)
                table = table.filter(pc.is_in(table["mention"], pa.array(wanted)))
                for mention, *anchor in zip(*table.to_pydict().values(), strict=True):
                    by_mention[mention].append(Anchor(*anchor))
        return dict(by_mention)


def candidates_of(
    forms: list[str],
    anchors: Anchors,
    limit: int,
    smoothing: float,
    borrow: int,
    unfit: Callable[[str], bool],
) -> list[Candidate]:
    """The `limit` commonest entities of a mention, with salience renormalised over them.

    Commonness is A(m, e) / (A(m, *) + smoothing), so that one anchor in one is not taken for certainty.
    The singular's anchors count as at most `borrow`: they decide a rare plural, and leave "glasses" alone.
    """
    written = anchors.get(forms[0], [])
    singular = next((anchors[form] for form in forms[1:] if form in anchors), [])
    share = min(1.0, borrow / _total(singular)) if written and singular else 1.0
    total = _total(written) + share * _total(singular) + smoothing
    singular = singular if share else []
    uses: dict[str, float] = defaultdict(float)
    for weight, rows in ((1.0, written), (share, singular)):
        for anchor in rows:
            uses[anchor.title] += weight * anchor.uses
    salience = {anchor.title: anchor.salience for anchor in [*written, *singular]}
    titles = sorted(filterfalse(unfit, uses), key=lambda title: (-uses[title], title))[:limit]
    all_salience = sum(salience[title] for title in titles)
    return [Candidate(title, uses[title] / total, salience[title] / all_salience) for title in titles]


def _total(rows: list[Anchor]) -> float:
    """A(m, *), which also counts anchors that reach no article and so have no row."""
    return rows[0].uses / rows[0].commonness if rows else 0.0


def is_name_for_common_noun(written: str, forms: list[str], title: str) -> bool:
    """Whether `title` is a name, such as Microsoft Windows, and the mention is not: "windows".

    The dictionary is in lower case, so it cannot tell. Titles capitalise their later words only in names.
    """
    name = title.partition(" (")[0]
    is_name = any(word.istitle() and len(word) > 1 for word in name.split()[1:]) and name.lower() not in forms
    return written.islower() and (is_name or bool(_WORK.search(title)))


def choose_spans(passage: Passage, anchors: Anchors, ignore: frozenset[str]) -> list[Span]:
    """The known spans that do not overlap: those of most words first, and of equals the rightmost."""
    known = [
        span
        for span in passage.spans
        if any(form in anchors for form in span.forms)
        and ignore.isdisjoint(span.forms)
        # A letter by itself is a variable or a label far more often than an element's symbol.
        and len(span.forms[0]) > 1
    ]
    taken = bytearray(len(passage.text))
    chosen = []
    for span in sorted(known, key=lambda span: (-span.forms[0].count(" "), -span.end, span.start)):
        if not any(taken[span.start : span.end]):
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            chosen.append(span)
    return sorted(chosen, key=lambda span: span.start)
