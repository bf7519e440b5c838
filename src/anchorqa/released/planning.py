"""What planning had before the rules took their jobs from the recipe."""

from typing import Any

from anchorqa.contexts.settings import AbstractChoice
from anchorqa.linking.settings import CandidateRanking
from anchorqa.plan.job import settings
from anchorqa.plan.models import model_folder, model_inputs

BUILT_IN_KEYS = set(CandidateRanking.model_fields)


class ContextsMethods:
    def settings(self: Any, evidence: str, dataset: str) -> str:
        entry = self.entry(evidence)
        share = entry.abstract_share if entry.has_abstracts else 0.0
        return settings(
            entry.only(AbstractChoice) if entry.has_abstracts else AbstractChoice(),
            corpora=self.retrieval.labels(entry, dataset),
            k=entry.k,
            abstract_share=share if entry.budget == "shared" else None,
        )


class RetrievalMethods:
    def search_settings(self: Any, wildcards: Any) -> str:
        return self.settings(_search(wildcards.corpus, int(wildcards.depth)))

    def dense_inputs(self: Any, wildcards: Any) -> dict[str, Any]:
        entry = self.dense(wildcards)
        return model_inputs(model_folder(entry)) | {"index_dir": _search(wildcards.corpus, dense=entry).index}

    def dense_settings(self: Any, wildcards: Any) -> str:
        return self.settings(_search(wildcards.corpus, int(wildcards.depth), dense=self.dense(wildcards)))


def _search(*arguments: Any, **keywords: Any) -> Any:
    from anchorqa.plan.retrieval import Search  # which imports this module as it loads

    return Search(*arguments, **keywords)
