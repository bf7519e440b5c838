"""Word and entity vectors from a wikipedia2vec file in word2vec's text format."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from anchorqa.entities.storing import Vectors, write_vectors
from anchorqa.entities.words import words
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_table
from anchorqa.sources.opening import reading, source_files
from anchorqa.wikipedia.schema import ARTICLES

ENTITY = "ENTITY/"
MAX_DIMENSIONS = 2048
MAX_LINE_BYTES = 2**20
_ADVICE = (
    "Set vectors.pretrained to a wikipedia2vec file in word2vec's text format, such as NAME_300d.txt.bz2."
)


@dataclass(frozen=True)
class Settings:
    member: str | None


class Collected:
    """Vectors in a buffer that grows without a second copy."""

    def __init__(self, dimensions: int):
        self._dimensions = dimensions
        self._buffer = bytearray()
        self._keys: dict[str, None] = {}
        self.counts: Counter[str] = Counter()

    def add(self, key: str, vector: np.ndarray) -> None:
        if key in self._keys:
            self.counts["dropped_repeated"] += 1
        else:
            self._keys[key] = None
            self._buffer += vector.tobytes()

    def vectors(self) -> Vectors:
        return Vectors(
            list(self._keys), np.frombuffer(self._buffer, np.float32).reshape(-1, self._dimensions)
        )


def read_header(name: str, stream: IO[bytes]) -> tuple[int, int]:
    fields = stream.readline(MAX_LINE_BYTES).split()
    if len(fields) != 2 or not all(field.isdigit() and len(field) < 12 for field in fields):
        raise UserError(f"{name}, line 1: expected the number of vectors and their length. {_ADVICE}")
    rows, dimensions = map(int, fields)
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise UserError(
            f"{name}, line 1: vectors of length {dimensions:,}. Give some of 1 to {MAX_DIMENSIONS:,}."
        )
    return rows, dimensions


def read_entries(
    name: str, stream: IO[bytes], rows: int, dimensions: int
) -> Iterator[tuple[str, np.ndarray]]:
    progress = Progress("Reading vectors", "vectors", rows)
    for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), b""), 2):
        if line.isspace():
            continue
        # A key may hold spaces, so the numbers are counted from the right.
        key, *values = line.rsplit(None, dimensions)
        try:
            text = key.decode()
            vector = np.array(values, np.float32)
        except ValueError:
            text = ""
            vector = np.empty(0, np.float32)
        if np.isfinite(vector).sum() != dimensions:
            raise UserError(
                f"{name}, line {number}: expected a key and {dimensions} finite numbers. {_ADVICE}"
            )
        yield text, vector
        progress.advance()
    if progress.done != rows:
        raise UserError(f"{name} announces {rows:,} vectors and holds {progress.done:,}. Download it again.")


def collect(
    entries: Iterable[tuple[str, np.ndarray]], dimensions: int, titles: Container[str]
) -> tuple[Collected, Collected]:
    """The words that our tokenisation can produce, and the entities that are in `titles`."""
    found_words = Collected(dimensions)
    found_entities = Collected(dimensions)
    for key, vector in entries:
        if key.startswith(ENTITY):
            title = key.removeprefix(ENTITY).replace("_", " ")
            if title in titles:
                found_entities.add(title, vector)
            else:
                found_entities.counts["dropped_no_article"] += 1
        elif words(key) == [key]:
            found_words.add(key, vector)
        else:
            found_words.counts["dropped_no_word"] += 1
    return found_words, found_entities


def main(settings: Settings, file: Path, articles: Path, words: Path, entities: Path) -> None:
    titles = set(read_table(articles, ARTICLES, ["title"])["title"].to_pylist())
    files = source_files(file, settings.member)
    name, stream = next(files)
    with reading(name):
        rows, dimensions = read_header(name, stream)
        tables = collect(read_entries(name, stream, rows, dimensions), dimensions, titles)
    if next(files, None):
        raise UserError(
            f"{file} holds several files. Set vectors.pretrained.member to the one with the vectors."
        )
    if not tables[1].vectors().keys:
        raise UserError(f"{name} has no {ENTITY} vector for any article of this wiki. {_ADVICE}")
    for path, collected in zip((words, entities), tables, strict=True):
        write_vectors(path, collected.vectors(), collected.counts)


if __name__ == "__main__":
    run(main)
