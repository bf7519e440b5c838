"""NTEE's training examples: each abstract's words and entities, as row numbers."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from anchorqa.entities.words import words
from anchorqa.runtime.tables import Row


class Ragged:
    """Lists of row numbers, stored end to end at four bytes each."""

    def __init__(self) -> None:
        self._values = array("i")
        self._starts = array("q", [0])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def append(self, values: Iterable[int]) -> None:
        self._values.extend(values)
        self._starts.append(len(self._values))

    def take(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lists at `places`, joined, and for each value the index in `places` of its list."""
        lists = [self._values[self._starts[place] : self._starts[place + 1]] for place in places]
        return np.concatenate(lists), np.repeat(np.arange(len(lists)), [len(values) for values in lists])


@dataclass(frozen=True)
class Descriptions:
    titles: list[str] = field(default_factory=list)
    words: Ragged = field(default_factory=Ragged)
    entities: Ragged = field(default_factory=Ragged)
    counts: Counter[str] = field(default_factory=Counter)


def describe(
    articles: Iterable[Row], vocabulary: Sequence[str], titles: Sequence[str], max_words: int
) -> Descriptions:
    """Number the abstracts' words and entities. Entities not in `titles` are numbered after those."""
    word_rows = {word: row for row, word in enumerate(vocabulary)}
    entity_rows = {title: row for row, title in enumerate(titles)}
    descriptions = Descriptions()
    for article in articles:
        end = article["abstract_end"]
        known = [word_rows[word] for word in words(article["text"][:end]) if word in word_rows]
        if not known:
            descriptions.counts["dropped_abstracts_without_words"] += 1
            continue
        descriptions.counts["abstracts"] += 1
        descriptions.counts["abstracts_cut"] += len(known) > max_words
        linked = [link["title"] for link in article["links"] if link["end"] <= end][:max_words]
        named = dict.fromkeys([article["title"], *linked])
        descriptions.words.append(known[:max_words])
        descriptions.entities.append(entity_rows.setdefault(title, len(entity_rows)) for title in named)
    descriptions.titles.extend(entity_rows)
    return descriptions
