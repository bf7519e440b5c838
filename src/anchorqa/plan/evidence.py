"""The inputs and settings of the rules that read questions and gather their evidence."""

from typing import Any

from anchorqa.config.base import Source
from anchorqa.config.evidence import Evidence
from anchorqa.config.schema import Config
from anchorqa.plan.job import lookup, refuse, settings
from anchorqa.plan.retrieval import Retrieval


def split_source(config: Config, dataset: str, split: str) -> Source:
    splits = lookup(config.datasets, dataset, "datasets").splits
    if split not in splits:
        refuse(f"the data set {dataset} has no {split} split. Set datasets.{dataset}.{split} in the config.")
    return splits[split]


class Contexts:
    def __init__(self, retrieval: Retrieval):
        self.config, self.retrieval = retrieval.config, retrieval

    def entry(self, evidence: str) -> Evidence:
        return lookup(self.config.evidence, evidence, "evidence")

    def corpora(self, evidence: str, dataset: str) -> list[str]:
        return list(
            dict.fromkeys(found.corpus for found in self.retrieval.searches(self.entry(evidence), dataset))
        )

    def wiki(self, evidence: str, dataset: str) -> str | None:
        return self.retrieval.wiki(self.entry(evidence), dataset)

    def inputs(self, evidence: str, dataset: str, split: str) -> dict[str, Any]:
        entry = self.entry(evidence)
        linker = self.retrieval.linker(entry, dataset) if entry.max_abstracts != 0 else None
        return {
            "questions": f"results/questions/{dataset}/{split}.parquet",
            **self.retrieval.ranking_inputs(entry, dataset, split),
            "links": f"results/links/{linker}/{dataset}/{split}.parquet" if linker else [],
            "abstracts": f"results/wikipedia/{self.wiki(evidence, dataset)}/abstracts.parquet"
            if linker
            else [],
        }

    def settings(self, evidence: str, dataset: str) -> str:
        entry = self.entry(evidence)
        # Without abstracts, their settings must not count.
        shown = entry if entry.linker and entry.max_abstracts != 0 else Evidence(abstract_share=0)
        return settings(
            corpora=self.retrieval.labels(entry, dataset),
            k=entry.k,
            abstract_share=shown.abstract_share if entry.budget == "shared" else None,
            **shown.model_dump(
                include={"abstract_order", "abstract_sentences", "max_abstracts", "random_abstracts"}
            ),
        )

    def gold_facts(self, dataset: str) -> Source:
        return lookup(self.config.datasets, dataset, "datasets").gold_facts or refuse(
            f"{dataset} has no gold facts to look for. Set datasets.{dataset}.gold_facts."
        )

    def recall_settings(self, evidence: str, dataset: str) -> str:
        labels = self.retrieval.labels(self.entry(evidence), dataset)
        return settings(corpora=labels, member=self.gold_facts(dataset).member)
