"""The retriever of sentences that join a question's entity to an option.

Such a sentence stands in the article of an entity of the question and has a word of the option, or stands in
the article of an entity of the option and has a word of a mention in the question.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from anchorqa import paths
from anchorqa.entities.nearest import nearest_keys
from anchorqa.linking.schema import LinkRow, Links
from anchorqa.questions.schema import Question
from anchorqa.retrieval.hits import Hits, with_texts
from anchorqa.retrieval.kinds import RetrieverKind
from anchorqa.retrieval.lexical import BATCH, MAX_CLAUSES, Bm25Search, Lexical, query_terms
from anchorqa.retrieval.schema import Ranked
from anchorqa.retrieval.settings import Bm25Query
from anchorqa.runtime.kind import Files, Place, Values
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import neutral
from anchorqa.runtime.tables import in_batches

MAX_TERMS = MAX_CLAUSES // 4  # of the query, and of each of its two conditions


class JoiningQuery(Bm25Query):
    neighbours: int = 0


class JoiningRetriever:
    def __init__(
        self,
        settings: JoiningQuery,
        index: Path,
        sentences: Path,
        java: Path,
        threads: int,
        line: Path | None = None,
    ):
        self.bm25 = Bm25Search(settings, index, java, threads, sentences)
        self.counts = self.bm25.counts
        self.settings = settings
        self.sentences = sentences
        self.line = line

    def retrieve(self, questions: Sequence[Question], links: Links) -> Iterator[list[Ranked]]:
        titles = {link["title"] for row in questions for link in links.get(row["id"], [])}
        neighbours = nearest_keys(self.line, titles, self.settings.neighbours) if self.line else {}
        progress = Progress("Searching the linked articles", "questions", len(questions))
        hits: list[Hits] = []
        for batch in in_batches(questions, BATCH):
            queries = [
                query for row in batch for query in self._queries(row, links.get(row["id"], []), neighbours)
            ]
            hits += self.bm25.searcher.search_all(queries, self.settings.depth, self.bm25.threads)
            progress.advance(len(batch))
        self.counts["queries"] += len(hits)
        self.counts["queries without hits"] += sum(not rows for rows, _ in hits)
        return with_texts(questions, hits, self.sentences)

    def _queries(
        self, row: Question, links: Sequence[LinkRow], neighbours: Mapping[str, list[str]]
    ) -> Iterator[object]:
        def articles(label: str | None) -> list[str]:
            titles = [link["title"] for link in links if link["option"] == label]
            return [*titles, *(near for title in titles for near in neighbours.get(title, []))]

        terms_of = self.bm25.lucene.terms
        asked = terms_of(row["question"])
        mentioned = terms_of(" ".join(link["mention"] for link in links if link["option"] is None))
        for label, option in zip(row["labels"], row["options"], strict=True):
            offered = terms_of(option)
            # A word that the question has too would join nothing.
            new_terms = [term for term in offered if term not in asked]
            conditions = [
                (articles(None), new_terms[:MAX_TERMS]),
                (articles(label), [term for term in mentioned if term not in offered][:MAX_TERMS]),
            ]
            terms, _ = query_terms(asked, offered, MAX_TERMS)
            yield self.bm25.in_its_document(self.bm25.searcher.query_where(terms, conditions), row)


class Joining(RetrieverKind):
    kind: Literal["joining"] = neutral("joining")
    neighbours: Annotated[int, Field(ge=0, le=100)] = 0
    """For each linked entity, also searches this many articles with the nearest LINE vectors."""

    needs_java = True

    @staticmethod
    def worker() -> type:
        return JoiningRetriever

    def folder(self) -> str:
        return f"joining{self.neighbours}/"

    def step_settings(self, place: Place) -> Values:
        return Lexical().step_settings(place) | {"neighbours": self.neighbours}

    def step_files(self, place: Place) -> Files:
        line = {"line": paths.wiki_table("line", place.corpus_settings.wiki)} if self.neighbours else {}
        return {"index": paths.index(place.corpus), **line}
