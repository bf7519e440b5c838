"""Runs one BM25 query for each question and option."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval.lucene import Hits, Lucene, Searcher
from anchorqa.retrieval.schema import HITS, SENTENCES
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table, read_rows, write_rows

MAX_CLAUSES = 1024  # Lucene's limit
BATCH = 2000


@dataclass(frozen=True)
class Settings:
    depth: int
    k1: float
    b: float


def query_terms(question: list[str], option: list[str]) -> tuple[list[str], int]:
    """The terms to search for, and how many distinct ones were cut.

    The option's are cut last. Of the question's the last are kept, since a long one ends with what it asks.
    """
    distinct = list(dict.fromkeys([*option, *reversed(question)]))
    kept = set(distinct[:MAX_CLAUSES])
    return [term for term in (*question, *option) if term in kept], len(distinct) - len(kept)


def sentences_at(path: Path, rows: Iterable[int]) -> dict[int, str]:
    """The text of the given rows, read one row group at a time."""
    table, wanted = open_table(path, SENTENCES), np.unique(np.fromiter(rows, dtype=np.int64))
    texts: dict[int, str] = {}
    first = 0
    for group in range(table.num_row_groups):
        end = first + table.metadata.row_group(group).num_rows
        here = wanted[(first <= wanted) & (wanted < end)]
        if len(here):
            found = table.read_row_group(group)["text"].take(here - first)
            texts.update(zip(here.tolist(), found.to_pylist(), strict=True))
        first = end
    return texts


def main(
    settings: Settings, questions: Path, sentences: Path, index: Path, java: Path, output: Path, threads: int
) -> None:
    lucene = Lucene(java)
    counts: Counter[str] = Counter()
    keys, queries = [], []
    for row in read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]):
        asked = lucene.terms(row["question"])
        for label, option in zip(row["labels"], row["options"], strict=True):
            terms, cut = query_terms(asked, lucene.terms(option))
            counts.update({"queries": 1, "queries cut": int(cut > 0), "terms cut": cut})
            keys.append({"id": row["id"], "option": label})
            queries.append(terms)

    searcher = Searcher(lucene, index, settings.k1, settings.b)
    progress = Progress(f"Searching {index}", "queries", len(queries))
    hits: list[Hits] = []
    for first in range(0, len(queries), BATCH):
        hits += searcher.search_all(queries[first : first + BATCH], settings.depth, threads)
        progress.advance(len(hits) - first)
    counts["queries without hits"] = sum(not rows for rows, _ in hits)

    texts = sentences_at(sentences, (row for rows, _ in hits for row in rows))
    table = (
        {**key, "rows": rows, "scores": scores, "sentences": [texts[row] for row in rows]}
        for key, (rows, scores) in zip(keys, hits, strict=True)
    )
    write_rows(output, HITS, table, counts, group_size=BATCH)


if __name__ == "__main__":
    run(main)
