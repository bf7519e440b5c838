"""The inputs and settings of the rules that read questions and gather their evidence."""

from typing import Any

from anchorqa import paths
from anchorqa.config.document_wikis import SUFFIX
from anchorqa.config.schema import Config
from anchorqa.contexts.gather import FollowStep, Gathering, SourceStep
from anchorqa.contexts.settings import Evidence
from anchorqa.evaluation.recipe import EvidenceRecipe
from anchorqa.plan.job import lookup, refuse
from anchorqa.plan.retrieval import Retrieval
from anchorqa.plan.steps import StepJob, tracked
from anchorqa.runtime.kind import Kind, Place, as_json
from anchorqa.runtime.settings import SourceFile


def split_source(config: Config, dataset: str, split: str) -> SourceFile:
    splits = lookup(config.datasets, dataset, "datasets").splits
    if split not in splits:
        refuse(f"the data set {dataset} has no {split} split. Set datasets.{dataset}.{split} in the config.")
    return splits[split]


def question_settings(config: Config, dataset: str, split: str) -> str:
    member = split_source(config, dataset, split).member
    entry = config.datasets[dataset]
    given = {"columns": entry.columns, "first": dict[str, int](entry.first.items()).get(split)}
    return as_json(member=member, **{key: value for key, value in given.items() if value})


class Contexts:
    def __init__(self, retrieval: Retrieval):
        self.retrieval = retrieval
        self.linkers = retrieval.linkers
        self.steps = retrieval.steps
        self.config = retrieval.config

    def entry(self, evidence: str) -> Evidence:
        return lookup(self.config.evidence, evidence, "evidence")

    def corpora(self, evidence: str, dataset: str) -> list[str]:
        searches = self.retrieval.searches(self.entry(evidence), dataset)
        return list(dict.fromkeys(search.corpus for search in searches if search.has_corpus))

    def sentences(self, evidence: str, dataset: str) -> list[str]:
        return [paths.sentences(corpus) for corpus in self.corpora(evidence, dataset)]

    def wiki(self, evidence: str, dataset: str) -> str | None:
        """The wiki that this evidence links to, or whose tables its sources read."""
        entry = self.entry(evidence)
        needs_one = entry.linker or any(source.reads for source in entry.sources)
        return self.linkers.wiki(entry.wiki, dataset) if needs_one else None

    def recipe(self, evidence: str, dataset: str, split: str) -> EvidenceRecipe:
        entry = self.entry(evidence)
        searches = self.retrieval.searches(entry, dataset)
        uses_links = _sources_get_links(entry) or any(search.linker for search in searches)
        return EvidenceRecipe(
            **dict(self._gathering(evidence, dataset, split)),
            linker=self.linkers.step(self.linkers.of(entry, dataset), dataset, split) if uses_links else None,
            searches=[self.retrieval.step(search) for search in searches],
            rerank=self.retrieval.rerank_step(entry, dataset),
        )

    def job(self, wildcards: Any) -> StepJob:
        dataset, split = wildcards.dataset, wildcards.split
        entry = self.entry(wildcards.evidence)
        gathering = self._gathering(wildcards.evidence, dataset, split)
        kinds: list[Kind] = [kind for kind, _ in entry.sources_and_shares()]
        kinds += [entry.follow] if entry.follow and gathering.follow else []
        steps = [*gathering.sources, *filter(None, [gathering.follow])]
        inputs = {
            "questions": paths.questions(dataset, split),
            "reranked": self.retrieval.reranked(entry, dataset, split),
            # Also beside a reranking, since they say where each sentence stands.
            "hits": self.retrieval.all_hits(entry, dataset, split),
            "sentences": self.sentences(wildcards.evidence, dataset),
            "links": paths.links(self.linkers.of(entry, dataset), dataset, split)
            if _sources_get_links(entry)
            else [],
            **self.steps.inputs(kinds, steps),
        }
        settings = {"corpora": gathering.corpora, "k": gathering.k, "sources": list(map(tracked, steps))}
        return StepJob(gathering, settings, kinds, inputs)

    def gold_facts(self, dataset: str) -> SourceFile:
        return lookup(self.config.datasets, dataset, "datasets").gold_facts or refuse(
            f"{dataset} has no gold facts to look for. Set datasets.{dataset}.gold_facts."
        )

    def recall_inputs(self, wildcards: Any) -> dict[str, str | list[str]]:
        entry, dataset = self.entry(wildcards.evidence), wildcards.dataset
        split = wildcards.of_split[1:] or self._usual_split(dataset)
        return {
            "questions": paths.questions(dataset, split),
            "hits": self.retrieval.all_hits(entry, dataset, split),
            "reranked": self.retrieval.reranked(entry, dataset, split),
            "contexts": [paths.contexts(wildcards.evidence, dataset, split)] if entry.pool else [],
            "sentences": self.sentences(wildcards.evidence, dataset),
        }

    def recall_settings(self, wildcards: Any) -> str:
        usual = self._usual_split(wildcards.dataset)
        return as_json(
            corpora=self.retrieval.labels(self.entry(wildcards.evidence), wildcards.dataset),
            member=self.gold_facts(wildcards.dataset).member,
            split=wildcards.of_split[1:] or usual,
            usual_split=usual,
        )

    def _usual_split(self, dataset: str) -> str:
        splits = lookup(self.config.datasets, dataset, "datasets").splits
        return next((split for split in ("dev", "test") if split in splits), "train")

    def _gathering(self, evidence: str, dataset: str, split: str) -> Gathering:
        entry = self.entry(evidence)
        place = self.steps.place(dataset, split, self.wiki(evidence, dataset))
        sources = [
            self.steps.make(
                SourceStep,
                kind,
                place,
                f"evidence.{evidence}.sources",
                piece_kind=kind.piece_kind,
                share=share if entry.budget == "shared" else None,
            )
            for kind, share in entry.sources_and_shares()
        ]
        corpora = self.retrieval.labels(entry, dataset)
        # The corpora's hits are merged in turns, so a pool gets about k of each.
        k = entry.k * len(set(corpora)) if entry.pool else entry.k
        return Gathering(corpora=corpora, k=k, sources=sources, follow=self._follow_step(evidence, dataset))

    def _follow_step(self, evidence: str, dataset: str) -> FollowStep | None:
        entry, corpora = self.entry(evidence), self.corpora(evidence, dataset)
        if not (follow := entry.follow) or not entry.pool or not corpora:
            return None
        key = f"evidence.{evidence}.follow"
        if (corpus := follow.corpus or corpora[0]) not in corpora:
            refuse(f"{key}: {corpus} is not searched for {dataset}. Name one of {', '.join(corpora)}.")
        settings = self.retrieval.corpus(corpus)
        place = Place(corpus=corpus, corpus_settings=settings, wiki=settings.wiki or corpus + SUFFIX)
        return self.steps.make(
            FollowStep, follow, place, key, corpus=corpus, files={"model": entry.pool.model_folder}
        )


def _sources_get_links(entry: Evidence) -> bool:
    return bool(entry.linker and (entry.has_abstracts or entry.sources))
