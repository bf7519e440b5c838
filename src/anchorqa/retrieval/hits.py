"""What the kinds of search share: the query of each option, and the text of its hits."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from anchorqa.retrieval.schema import SENTENCES
from anchorqa.runtime.tables import Row, open_table

Hits = tuple[list[int], list[float]]  # rows of the corpus and their scores, best first
MAX_QUESTION = 600  # characters


def neural_queries(questions: Iterable[Row]) -> list[str]:
    """A text for each option. Its end matters most: what the question asks, and the option."""
    return [f"{row['question'][-MAX_QUESTION:]} {option}" for row in questions for option in row["options"]]


def option_keys(questions: Iterable[Row]) -> list[Row]:
    return [{"id": row["id"], "option": label} for row in questions for label in row["labels"]]


def hit_rows(questions: Sequence[Row], hits: Sequence[Hits], sentences: Path) -> Iterator[Row]:
    texts = sentences_at(sentences, (row for rows, _ in hits for row in rows))
    for key, (rows, scores) in zip(option_keys(questions), hits, strict=True):
        yield {**key, "rows": rows, "scores": scores, "sentences": [texts[row] for row in rows]}


def sentences_at(path: Path, rows: Iterable[int]) -> dict[int, str]:
    """The text of the given rows, read one row group at a time."""
    table, wanted = open_table(path, SENTENCES), np.unique(np.fromiter(rows, dtype=np.int64))
    texts: dict[int, str] = {}
    first = 0
    for group in range(table.num_row_groups):
        end = first + table.metadata.row_group(group).num_rows
        here = wanted[slice(*wanted.searchsorted([first, end]))]
        if len(here):
            found = table.read_row_group(group, ["text"], use_threads=False)["text"].take(here - first)
            texts.update(zip(here.tolist(), found.to_pylist(), strict=True))
        first = end
    return texts
