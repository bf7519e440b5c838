"""Runs a finished run's recipe in memory, to gather the evidence for new questions."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from anchorqa.answering.finished import Finished
from anchorqa.contexts.gather import LoadedSources
from anchorqa.contexts.schema import Context
from anchorqa.linking.link import LinkerStep
from anchorqa.linking.mentions import parse_questions
from anchorqa.linking.phrases import load_parser
from anchorqa.linking.schema import Links, by_question
from anchorqa.questions.schema import Question
from anchorqa.retrieval.fusion import first_of, merged
from anchorqa.retrieval.origins import origins_by_option
from anchorqa.retrieval.rerank import rerank
from anchorqa.retrieval.retrieve import SearchStep, cited, retrieve
from anchorqa.retrieval.schema import HitRow
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.steps import Step

if TYPE_CHECKING:
    from spacy.language import Language

T = TypeVar("T")


class Gatherer:
    """Loads each index, model and linker once, however many members use it."""

    def __init__(self, run: Finished, threads: int):
        self.run = run
        self.threads = threads
        self._loaded: dict[str, Any] = {}

    @cached_property
    def nlp(self) -> "Language":
        return load_parser(self.run.path(str(self.run.recipe.spacy_model)))

    def contexts(self, name: str, questions: Sequence[Question]) -> tuple[list[Context], Links]:
        """What the rule `contexts` would write for the evidence `name`, and the links behind it."""
        recipe = self.run.recipe.evidence[name]
        links = self._links(recipe.linker, questions) if recipe.linker else {}
        hits = [self.hits(search, questions, links) for search in recipe.searches]
        rankings = merged(recipe.corpora, hits, recipe.rerank.kept if recipe.rerank else recipe.k)
        if step := recipe.rerank:
            reranker = self.once([step], lambda: step.load(self.run.path, threads=self.threads))
            rankings = first_of(rerank(reranker, step.depth, questions, rankings), recipe.k)
        origins = origins_by_option(recipe.corpora, hits)
        java = self.run.java_for(recipe.follow) if recipe.follow else None
        sources = self.once(
            [*recipe.sources, *filter(None, [recipe.follow])],
            lambda: LoadedSources(recipe, self.threads, self.run.path, java),
        )
        return list(sources.contexts(questions, rankings, links, origins)), links

    def hits(self, search: SearchStep, questions: Sequence[Question], links: Links) -> list[HitRow]:
        retriever = self.once(
            [search], lambda: search.retriever(self.run.java_for(search), self.threads, self.run.path)
        )
        return list(cited(retrieve(retriever, search, questions, links), search, self.run.path))

    def _links(self, step: LinkerStep, questions: Sequence[Question]) -> Links:
        if not step.links_new_questions:
            raise UserError(
                f"{self.run.name} takes its links from a table, which has none for a new question. "
                f"Ask an ensemble with another linker."
            )
        linker = self.once([step], lambda: step.load(self.run.path))
        return by_question(row for row in linker.link(parse_questions(self.nlp, questions)) if row["linked"])

    def once(self, steps: Sequence[Step], load: Callable[[], T]) -> T:
        key = repr(steps)
        if key not in self._loaded:
            self.run.prepare_imports()
            self._loaded[key] = load()
        return self._loaded[key]
