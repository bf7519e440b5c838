"""Gathers evidence for new questions, with the stages' own classes and a finished run's files."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from anchorqa.answering.finished import Finished, Record
from anchorqa.contexts import build as contexts
from anchorqa.linking import function, linker
from anchorqa.linking.link import link_rows
from anchorqa.linking.linked import by_question
from anchorqa.linking.mentions import parse_questions
from anchorqa.linking.outside import articles_among
from anchorqa.linking.phrases import load_parser
from anchorqa.retrieval import search
from anchorqa.retrieval.fusion import Ranking, fuse
from anchorqa.retrieval.hits import hit_rows
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import build
from anchorqa.runtime.tables import Row

if TYPE_CHECKING:
    from spacy.language import Language

Links = dict[str, list[Row]]  # those that were made, by question


class Gatherer:
    """Loads each index, model and linker once, however many members use it."""

    def __init__(self, run: Finished, threads: int):
        self.run, self.threads = run, threads
        self._loaded: dict[str, Any] = {}

    @cached_property
    def nlp(self) -> "Language":
        return load_parser(self.run.path(self.run.recipe["spacy_model"]))

    def contexts(self, name: str, questions: Sequence[Row]) -> tuple[list[Row], Links]:
        """What the rule `contexts` would write for the evidence `name`, and the links behind it."""
        recipe = self.run.recipe["evidence"][name]
        links = self._links(recipe["linker"], questions) if recipe["linker"] else {}
        abstracts = recipe["abstracts"] and self.run.path(recipe["abstracts"])
        settings = build(contexts.Settings, recipe["settings"])
        rankings = iter(self._rankings(recipe, questions, links))
        return list(contexts.contexts(questions, rankings, links, abstracts, settings, Counter())), links

    def hits(self, recipe: Record, questions: Sequence[Row], links: Links) -> list[Row]:
        engine = self.engine(recipe)
        found = engine.search(questions, links) if recipe["within_links"] else engine.search(questions)
        return list(hit_rows(questions, found, self.run.path(recipe["sentences"])))

    def engine(self, recipe: Record) -> Any:
        return self._once(recipe, self._dense_search if recipe["model"] else self._bm25_search)

    def _rankings(self, recipe: Record, questions: Sequence[Row], links: Links) -> list[Ranking]:
        corpora, k, rerank = recipe["settings"]["corpora"], recipe["settings"]["k"], recipe["rerank"]
        hits = [self.hits(step, questions, links) for step in recipe["searches"]]
        rankings = [
            fuse(
                corpora,
                [own[option]["sentences"] for own in hits],
                rerank["settings"]["kept"] if rerank else k,
            )
            for option in range(sum(len(row["options"]) for row in questions))
        ]
        if not rerank:
            return rankings
        reranked = self._once(rerank, self._reranker).rerank(questions, rankings)
        return [list(zip(row["sources"], row["sentences"], strict=True))[:k] for row in reranked]

    def _links(self, recipe: Record, questions: Sequence[Row]) -> Links:
        if recipe["kind"] == "table":
            raise UserError(
                f"{self.run.name} takes its links from a table, which has none for a new question. "
                f"Ask an ensemble with another linker."
            )
        parsed = parse_questions(self.nlp, questions)
        if recipe["kind"] == "built-in":
            rows = list(link_rows(self._once(recipe, self._linker), parsed, Counter()))
        else:
            rows = self._call_function(recipe, function.texts_of(parsed))
        return by_question(row for row in rows if row["linked"])

    def _call_function(self, recipe: Record, texts: list[function.Text]) -> list[Row]:
        if (directory := str(self.run.results.parent)) not in sys.path:
            sys.path.append(directory)
        tables = [self.run.path(path) for path in recipe["tables"].values()]
        found = function.call(build(function.Settings, recipe["settings"]), texts, tables)
        rows = [row for links in found for row in sorted(links, key=lambda row: (row["start"], row["end"]))]
        articles = articles_among({row["title"] for row in rows}, self.run.path(recipe["abstracts"]))
        return [row for row in rows if row["title"] in articles]

    def _once(self, recipe: Record, load: Callable[[Record], Any]) -> Any:
        if (key := json.dumps(recipe, sort_keys=True)) not in self._loaded:
            self._loaded[key] = load(recipe)
        return self._loaded[key]

    def _linker(self, recipe: Record) -> linker.Linker:
        tables = linker.Tables(**{name: self.run.path(path) for name, path in recipe["tables"].items()})
        return linker.Linker(build(linker.Settings, recipe["settings"]), tables)

    def _bm25_search(self, recipe: Record) -> search.Bm25Search:
        index, java = self.run.path(recipe["index"]), self.run.path(self.run.recipe["java"])
        return search.Bm25Search(build(search.Settings, recipe["settings"]), index, java, self.threads)

    def _dense_search(self, recipe: Record) -> Any:
        from anchorqa.retrieval.dense_search import DenseSearch, Settings

        model, index = self.run.path(recipe["model"]), self.run.path(recipe["index"])
        return DenseSearch(build(Settings, recipe["settings"]), model, index, self.threads)

    def _reranker(self, recipe: Record) -> Any:
        from anchorqa.retrieval.rerank import Reranker, Settings

        return Reranker(build(Settings, recipe["settings"]), self.run.path(recipe["model"]), self.threads)
