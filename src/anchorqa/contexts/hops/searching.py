"""Searches the corpus from the sentences of a chain."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from anchorqa.contexts.hops.hop import Hop, Lead
from anchorqa.retrieval.lexical import MAX_CLAUSES, Bm25Search
from anchorqa.retrieval.outline import Outline
from anchorqa.retrieval.settings import Bm25, Bm25Query

DEPTH = 30  # sentences for each query


class LeadSearch:
    def __init__(self, bm25: Bm25, index: Path, java: Path, outline: Outline, threads: int):
        search = Bm25Search(Bm25Query(k1=bm25.k1, b=bm25.b, depth=DEPTH), index, java, threads)
        self.lucene, self.searcher = search.lucene, search.searcher
        self.outline = outline
        self.threads = threads

    def by_new_words(self, leads: Sequence[Lead]) -> Iterator[list[Hop]]:
        """With what each sentence adds to its question, and what the question asks beyond the sentence."""
        terms = (set(self.lucene.terms(lead.question)) ^ set(self.lucene.terms(lead.quote)) for lead in leads)
        return self._hops(leads, [self.searcher.query(sorted(it)[:MAX_CLAUSES]) for it in terms])

    def by_name(self, leads: Sequence[Lead], names: Sequence[str]) -> Iterator[list[Hop]]:
        """Among the sentences that hold each name, with what the question asks beyond its lead."""
        queries = []
        for lead, name in zip(leads, names, strict=True):
            asked = set(self.lucene.terms(lead.question)) - set(self.lucene.terms(lead.quote))
            terms = self.lucene.terms(name)
            query = self.searcher.query([*terms, *sorted(asked)][: MAX_CLAUSES - len(terms)])
            for term in terms:
                query = self.searcher.within(query, self.searcher.query([term]))
            queries.append(query)
        return self._hops(leads, queries)

    def _hops(self, leads: Sequence[Lead], queries: list[Any]) -> Iterator[list[Hop]]:
        found = self.searcher.search_all(queries, DEPTH, self.threads)
        for lead, (rows, scores) in zip(leads, found, strict=True):
            best: dict[str, tuple[int, float]] = {}
            for row, score in zip(rows, scores, strict=True):
                if (title := self.outline.title_of(row)) and not self.outline.holds(lead.hop.title, row):
                    best.setdefault(title, (row, score))
            top = max((score for _, score in best.values()), default=1)
            yield [
                Hop(title, {"rank": 1 / rank, "score": score / top}, lead.hop, lead.row, found_row=row)
                for rank, (title, (row, score)) in enumerate(best.items(), 1)
            ]
