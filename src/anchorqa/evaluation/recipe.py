"""The recipe of an ensemble: each step from a question to the members' scores, and what feeds it.

The rules are planned from it, and the ensemble's JSON keeps it, so that `ask` runs the same steps in memory.
"""

from collections.abc import Iterator
from typing import TypedDict

from anchorqa.contexts.gather import Gathering
from anchorqa.retrieval.retrieve import SearchStep
from anchorqa.runtime.steps import Step

FORMAT_VERSION = 2  # of an ensemble's JSON
READY_LINKS = "table"  # the kind of a linker that has no class, and cannot link a new question


class LinkerStep(Step):
    links: str  # the table that it wrote


class EvidenceRecipe(Gathering):
    """Links feed the searches. Their hits are merged and reranked, and go to the sources."""

    linker: LinkerStep | None
    searches: list[SearchStep]
    rerank: Step | None


class MemberRecipe(Step):
    """A scorer. It reads the contexts of an `evidence`, or else the questions with the hits of `searches`."""

    evidence: str | None
    contexts: str
    searches: list[SearchStep]


class Recipe(TypedDict):
    questions: str
    java: str
    spacy_model: str | None
    evidence: dict[str, EvidenceRecipe]
    members: list[MemberRecipe]


def steps_of(recipe: Recipe) -> Iterator[Step]:
    for evidence in recipe["evidence"].values():
        steps = [evidence["linker"], *evidence["searches"], evidence["rerank"], *evidence["sources"]]
        yield from filter(None, steps)
    for member in recipe["members"]:
        yield from (*member["searches"], member)


def users_module(step: Step) -> str:
    """The module of a step that has `code`: that of its class, or of a linker's function."""
    name = step["settings"]["function"] if "links" in step else step["kind"]
    return name.partition(":")[0]


def files_of_step(step: Step) -> list[str]:
    corpus = step.get("sentences")
    return [*step["files"].values(), *([str(corpus)] if corpus else [])]


def files_of(recipe: Recipe) -> list[str]:
    """Every file that answering or explaining may open, but for the tools."""
    linkers = (evidence["linker"] for evidence in recipe["evidence"].values())
    files = {
        recipe["questions"],
        *(file for step in steps_of(recipe) for file in files_of_step(step)),
        *(linker["links"] for linker in linkers if linker),
        *(member["contexts"] for member in recipe["members"]),
    }
    return sorted(files)
