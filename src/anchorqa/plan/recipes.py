"""How an ensemble's answers were made: the files and the settings of each stage on the way.

The ensemble's JSON keeps this, so that a finished run answers new questions without its config.
"""

import json
from typing import Any

from anchorqa.config.readers import Reader
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.linking import built_in_settings, linker_tables, wiki_table
from anchorqa.plan.models import model_folder
from anchorqa.plan.readers import Readers, Run
from anchorqa.plan.retrieval import Search
from anchorqa.plan.sources import JAVA, Sources


class Recipes:
    def __init__(self, sources: Sources, contexts: Contexts, readers: Readers):
        self.sources, self.contexts, self.readers = sources, contexts, readers
        self.config, self.retrieval = contexts.config, contexts.retrieval

    def recipe(self, members: list[tuple[Reader, Run | None]], dataset: str, split: str) -> dict[str, Any]:
        names = dict.fromkeys(reader.evidence for reader, run in members if run)
        evidence = {name: self._evidence(name, dataset, split) for name in names}
        parses = any(entry["linker"] for entry in evidence.values()) or any(r.highlight for r, _ in members)
        return {
            "questions": f"results/questions/{dataset}/{split}.parquet",
            "java": f"{JAVA}/home",
            "spacy_model": self.sources.spacy_model() if parses else None,
            "evidence": evidence,
            "members": [self._member(reader, run, dataset, split) for reader, run in members],
        }

    def _member(self, reader: Reader, run: Run | None, dataset: str, split: str) -> dict[str, Any]:
        if not run:
            corpora = sorted(self.contexts.corpora(reader.evidence, dataset))
            return {"evidence": None, "searches": [self._search(Search(corpus)) for corpus in corpora]}
        job = self.readers.prediction(run.name)
        return {
            "evidence": reader.evidence,
            "contexts": job.contexts.format(dataset=dataset, split=split),
            "settings": json.loads(job.settings),
        }

    def _evidence(self, name: str, dataset: str, split: str) -> dict[str, Any]:
        entry = self.contexts.entry(name)
        searches, inputs = self.retrieval.searches(entry, dataset), self.contexts.inputs(name, dataset, split)
        rerank = None
        if searches and entry.rerank:
            settings = json.loads(self.retrieval.reranking(entry, dataset))
            rerank = {"model": model_folder(entry.rerank), "settings": settings}
        links = inputs["links"] or any(search.linker for search in searches)
        return {
            "searches": [self._search(search) for search in searches],
            "rerank": rerank,
            "linker": self._linker(name, dataset, split) if links else None,
            "abstracts": inputs["abstracts"] or None,
            "settings": json.loads(self.contexts.settings(name, dataset)),
        }

    def _search(self, search: Search) -> dict[str, Any]:
        return {
            "sentences": f"results/corpora/{search.corpus}/sentences.parquet",
            "index": search.index,
            "model": model_folder(search.dense) if search.dense else None,
            "within_links": bool(search.linker),
            "settings": json.loads(self.retrieval.settings(search)),
        }

    def _linker(self, name: str, dataset: str, split: str) -> dict[str, Any]:
        entry, wiki = self.contexts.entry(name), str(self.contexts.wiki(name, dataset))
        linker = self.config.linkers[str(entry.linker)]
        record = {
            "kind": linker.kind,
            "links": f"results/links/{self.retrieval.linker(entry, dataset)}/{dataset}/{split}.parquet",
            "abstracts": wiki_table(wiki, "abstracts"),
        }
        if linker.kind == "built-in":
            return record | {"settings": built_in_settings(linker), "tables": linker_tables(wiki)}
        tables = {table: wiki_table(wiki, table) for table in linker.reads}
        return record | {"settings": linker.model_dump(include={"function", "options"}), "tables": tables}
