"""The recipe of an ensemble: each step from a question to the members' scores, and what feeds it.

The rules are planned from it, and the ensemble's JSON keeps it, so that `ask` runs the same steps in memory.
"""

from collections.abc import Iterator

from anchorqa.contexts.gather import Gathering
from anchorqa.linking.link import LinkerStep
from anchorqa.reader.score import ScorerStep
from anchorqa.reader.verification.settings import VerifierStep
from anchorqa.retrieval.rerank import RerankStep
from anchorqa.retrieval.retrieve import SearchStep
from anchorqa.runtime.steps import Record, Step

FORMAT_VERSION = 4  # of an ensemble's JSON


class EvidenceRecipe(Gathering):
    """Links feed the searches. Their hits are merged and reranked, and go to the sources."""

    linker: LinkerStep | None
    searches: list[SearchStep]
    rerank: RerankStep | None


class Recipe(Record):
    questions: str
    java: str
    spacy_model: str | None
    evidence: dict[str, EvidenceRecipe]
    members: list[ScorerStep]
    # No score depends on it, so its models are not among the `files`.
    verifier: VerifierStep | None = None

    def linkers(self) -> list[LinkerStep]:
        return [evidence.linker for evidence in self.evidence.values() if evidence.linker]

    def evidence_steps(self) -> Iterator[Step]:
        for evidence in self.evidence.values():
            steps = [evidence.linker, *evidence.searches, evidence.rerank, *evidence.sources, evidence.follow]
            yield from filter(None, steps)

    def evidence_models(self) -> list[str]:
        """The folders of the models that find or rank evidence."""
        return sorted({step.files["model"] for step in self.evidence_steps() if "model" in step.files})

    def steps(self) -> Iterator[Step]:
        yield from self.evidence_steps()
        for scorer in self.scorers():
            yield from (*scorer.searches, scorer)

    def scorers(self) -> list[ScorerStep]:
        """The members, and the readers that answer before them."""
        return [scorer for member in self.members for scorer in (member.first, member) if scorer]

    def files(self) -> list[str]:
        """Every file that answering or explaining may open, but for the tools."""
        files = {
            self.questions,
            *(file for step in self.steps() for file in step.inputs()),
            *(linker.links for linker in self.linkers()),
            *(scorer.contexts for scorer in self.scorers()),
        }
        return sorted(files)
