"""The entities of a corpus: each document or article, and each section under a heading."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from anchorqa.retrieval.schema import SENTENCES, Sentence
from anchorqa.runtime.tables import read_rows

NESTING = " > "  # in the title of a section, as in "metals.md > Iron > Uses"


class Outline:
    """An entity's title is its document's name, and then its headings. It holds its subsections' rows too.

    A heading that spans all of its document or section is only one more name for that.
    """

    def __init__(self, sentences: Path):
        self.rows: dict[str, list[range]] = defaultdict(list)
        self.names: dict[str, list[str]] = defaultdict(list)
        self._starts: list[int] = []  # of each run of rows under the same headings
        self._titles: list[str] = []  # of the innermost entity of each run
        runs = list(self._runs(sentences))
        sizes: Counter[tuple[str, ...]] = Counter()
        for path, span in runs:
            sizes.update({path[:depth]: len(span) for depth in range(1, len(path) + 1)})
        for path, span in runs:
            title = path[0]
            self.rows[title].append(span)
            for depth in range(2, len(path) + 1):
                if sizes[path[:depth]] < sizes[path[: depth - 1]]:
                    title = NESTING.join(path[:depth])
                    self.rows[title].append(span)
                if path[depth - 1] not in self.names[title]:
                    self.names[title].append(path[depth - 1])
            self._starts.append(span.start)
            self._titles.append(title if self.names.get(title) else "")

    def title_of(self, row: int) -> str:
        """That of the innermost entity which holds the row. A file that only lists sentences is none: ""."""
        return self._titles[bisect_right(self._starts, row) - 1]

    def holds(self, title: str, row: int) -> bool:
        return any(row in span for span in self.rows.get(title, ()))

    def _runs(self, sentences: Path) -> Iterator[tuple[tuple[str, ...], range]]:
        rows = read_rows(sentences, SENTENCES, ["title", "document", "headings", "names"])
        start = stop = 0
        for path, run in groupby(rows, _path):
            for row in run:
                stop += 1
                if names := row.get("names") or (row.get("title") and path[:1]):
                    self.names[path[0]] = list(dict.fromkeys([*self.names[path[0]], *names]))
            yield path, range(start, stop)
            start = stop


def _path(row: Sentence) -> tuple[str, ...]:
    return (row.get("document") or row.get("title") or "", *(row.get("headings") or ()))
