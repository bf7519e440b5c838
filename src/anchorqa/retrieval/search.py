"""Runs one BM25 query for each question and option: over a whole corpus, or within the linked articles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchorqa.linking.linked import linked_titles, read_links
from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval.hits import Hits, hit_rows
from anchorqa.retrieval.lucene import Lucene, Searcher
from anchorqa.retrieval.schema import HITS
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows

MAX_CLAUSES = 1024  # Lucene's limit
BATCH = 500


@dataclass(frozen=True)
class Settings:
    depth: int
    k1: float
    b: float


def query_terms(question: list[str], option: list[str], limit: int = MAX_CLAUSES) -> tuple[list[str], int]:
    """The terms to search for, and how many distinct ones were cut.

    The option's are cut last. Of the question's the last are kept, since a long one ends with what it asks.
    """
    distinct = list(dict.fromkeys([*option, *reversed(question)]))
    kept = set(distinct[:limit])
    return [term for term in (*question, *option) if term in kept], len(distinct) - len(kept)


class Bm25Search:
    def __init__(self, settings: Settings, index: Path, java: Path, threads: int):
        self.lucene, self.depth, self.threads = Lucene(java), settings.depth, threads
        self.searcher = Searcher(self.lucene, index, settings.k1, settings.b)
        self.counts: Counter[str] = Counter()

    def search(self, questions: Sequence[Row], links: Mapping[str, list[Row]] | None = None) -> list[Hits]:
        """The hits of each option. With `links`, only in the articles linked in it or in its question."""
        queries = []
        for row in questions:
            asked = self.lucene.terms(row["question"])
            for label, option in zip(row["labels"], row["options"], strict=True):
                titles = None if links is None else linked_titles(links.get(row["id"], []), label)
                # The filter on articles takes one of Lucene's clauses.
                terms, cut = query_terms(asked, self.lucene.terms(option), MAX_CLAUSES - (links is not None))
                self.counts.update({"queries": 1, "queries cut": int(cut > 0), "terms cut": cut})
                queries.append(self.searcher.query(terms, titles))
        hits = self.searcher.search_all(queries, self.depth, self.threads)
        self.counts["queries without hits"] += sum(not rows for rows, _ in hits)
        return hits


def main(
    settings: Settings,
    questions: Path,
    sentences: Path,
    index: Path,
    java: Path,
    output: Path,
    threads: int,
    links: Path | None = None,
) -> None:
    search = Bm25Search(settings, index, java, threads)
    asked = list(read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]))
    linked = read_links(links) if links else None
    progress = Progress(f"Searching {index}", "questions", len(asked))
    hits: list[Hits] = []
    for first in range(0, len(asked), BATCH):
        hits += search.search(batch := asked[first : first + BATCH], linked)
        progress.advance(len(batch))
    write_rows(output, HITS, hit_rows(asked, hits, sentences), search.counts, group_size=2000)


if __name__ == "__main__":
    run(main)
