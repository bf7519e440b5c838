"""The BM25 retriever: a query for each option, over a whole corpus or within the linked articles."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from anchorqa import paths
from anchorqa.linking.schema import Links, linked_titles
from anchorqa.questions.schema import Question
from anchorqa.retrieval.bulk import is_worthwhile, search_in_bulk
from anchorqa.retrieval.hits import Hits, with_texts
from anchorqa.retrieval.kinds import RetrieverKind
from anchorqa.retrieval.lucene import Lucene, Searcher
from anchorqa.retrieval.schema import Ranked
from anchorqa.retrieval.scope import Documents
from anchorqa.retrieval.settings import Bm25, Bm25Query
from anchorqa.runtime.files import read_json
from anchorqa.runtime.kind import Files, Place, Values
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.tables import in_batches

MAX_CLAUSES = 1024  # Lucene's limit
BATCH = 500


def query_terms(question: list[str], option: list[str], limit: int = MAX_CLAUSES) -> tuple[list[str], int]:
    """The terms to search for, and how many distinct ones were cut.

    The option's are cut last. Of the question's the last stay, since a long one ends with what it asks.
    """
    distinct = list(dict.fromkeys([*option, *reversed(question)]))
    searched = set(distinct[:limit])
    return [term for term in (*question, *option) if term in searched], len(distinct) - len(searched)


class Bm25Search:
    """Searches an index for the rows of its sentences."""

    def __init__(
        self, settings: Bm25Query, index: Path, java: Path, threads: int, sentences: Path | None = None
    ):
        self.lucene = Lucene(java)
        if (record := index / "anchorqa.json").is_file():
            self.lucene.folds = read_json(record).get("folded", False)
            self.lucene.spells_signs = read_json(record).get("spelt_signs", False)
        self.searcher = Searcher(self.lucene, index, settings.k1, settings.b)
        self.settings = settings
        self.depth = settings.depth
        self.index = index
        self.java = java
        self.threads = threads
        self.counts: Counter[str] = Counter()
        self._documents = Documents(sentences or index.with_name("sentences.parquet"))
        self._conditions: dict[str, Any] = {}  # by document

    def search(self, questions: Sequence[Question], links: Links | None = None) -> list[Hits]:
        """The hits of each option. With `links`, only in the articles linked in it or in its question."""
        return [hits for options in self.by_question(questions, links) for hits in options]

    def by_question(self, questions: Sequence[Question], links: Links | None = None) -> Iterator[list[Hits]]:
        queries = sum(len(row["options"]) for row in questions)
        is_confined = links is not None or any(row.get("document") for row in questions)
        if not is_confined and is_worthwhile(self.java, self.searcher.sentences, queries):
            terms = [self._terms(row, MAX_CLAUSES) for row in questions]
            found = search_in_bulk(terms, self.settings, self.index, self.java, self.threads)
        else:
            found = self._query_by_query(questions, links)
        for options in found:
            self.counts["queries without hits"] += sum(not rows for rows, _ in options)
            yield options

    def in_its_document(self, query: Any, question: Question) -> Any:
        if not (document := question.get("document")):
            return query
        if document not in self._conditions:
            self._conditions[document] = self.searcher.of_rows(self._documents.rows(document))
        return self.searcher.within(query, self._conditions[document])

    def _query_by_query(self, questions: Sequence[Question], links: Links | None) -> Iterator[list[Hits]]:
        for batch in in_batches(questions, BATCH):
            queries = []
            for row in batch:
                # The conditions on articles and on the document each take one of Lucene's clauses.
                limit = MAX_CLAUSES - (links is not None) - bool(row.get("document"))
                for label, terms in zip(row["labels"], self._terms(row, limit), strict=True):
                    titles = None if links is None else linked_titles(links.get(row["id"], []), label)
                    queries.append(self.in_its_document(self.searcher.query(terms, titles), row))
            hits = iter(self.searcher.search_all(queries, self.depth, self.threads))
            for row in batch:
                yield list(islice(hits, len(row["options"])))

    def _terms(self, question: Question, limit: int) -> list[list[str]]:
        """Those of each option's query."""
        asked = self.lucene.terms(question["question"])
        queries = []
        for option in question["options"]:
            terms, cut = query_terms(asked, self.lucene.terms(option), limit)
            self.counts.update({"queries": 1, "queries cut": int(cut > 0), "terms cut": cut})
            queries.append(terms)
        return queries


class Bm25Retriever(Bm25Search):
    def __init__(self, settings: Bm25Query, index: Path, sentences: Path, java: Path, threads: int):
        super().__init__(settings, index, java, threads, sentences)
        self.sentences = sentences

    def retrieve(self, questions: Sequence[Question], links: Links) -> Iterator[list[Ranked]]:
        progress = Progress(f"Searching {self.index}", "questions", len(questions))
        hits: list[Hits] = []
        for options in self.by_question(questions, links or None):
            hits += options
            progress.advance()
        return with_texts(questions, hits, self.sentences)


class Lexical(RetrieverKind):
    """BM25's parameters are those of the corpus."""

    kind: Literal["bm25"] = "bm25"

    needs_java = True

    @staticmethod
    def worker() -> type:
        return Bm25Retriever

    def folder(self) -> str:
        return ""

    def step_settings(self, place: Place) -> Values:
        return place.corpus_settings.only(Bm25).model_dump() | {"depth": place.depth}

    def step_files(self, place: Place) -> Files:
        return {"index": paths.index(place.corpus)}
