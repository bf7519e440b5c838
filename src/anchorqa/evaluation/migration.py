"""Reads the recipes that earlier format versions of an ensemble's JSON hold."""

from pathlib import Path
from typing import Any

from anchorqa.contexts.abstracts import AbstractChoice
from anchorqa.evaluation.recipe import Recipe
from anchorqa.reader.verification.settings import VerifierStep, Verifying

Old = dict[str, Any]

# Version 2 named a built-in kind by its worker's class.
_KINDS = {
    "anchorqa.linking.built_in:BuiltInLinker": "built-in",
    "anchorqa.linking.function:FunctionLinker": "function",
    "anchorqa.retrieval.lexical:Bm25Retriever": "bm25",
    "anchorqa.retrieval.dense:DenseRetriever": "dense",
    "anchorqa.retrieval.joining:JoiningRetriever": "joining",
    "anchorqa.retrieval.rerank:Reranker": "cross_encoder",
    "anchorqa.contexts.abstracts:LinkedAbstracts": "abstracts",
    "anchorqa.contexts.pooled:PooledSentences": "pool",
    "anchorqa.contexts.sentences:RetrievedSentences": "sentences",
    "anchorqa.reader.bm25:Bm25Scorer": "bm25",
    "anchorqa.reader.ready:ReadyScorer": "table",
    "anchorqa.reader.server:ServerScorer": "server",
    "anchorqa.reader.similarity:SimilarityScorer": "similarity",
}
_ANY_MODEL = "anchorqa.reader.model_scorer:ModelScorer"


def migrated(recipe: Old, version: int, checkpoints: list[str | None]) -> Recipe:
    """`checkpoints` has that of each member."""
    if version == 1:
        members = zip(recipe["members"], checkpoints, strict=True)
        recipe = recipe | {
            "evidence": {name: _evidence(entry) for name, entry in recipe["evidence"].items()},
            "members": [_member(member, checkpoint, recipe["questions"]) for member, checkpoint in members],
        }
    if version <= 2:
        recipe = _with_kinds_names(recipe)
    return Recipe.model_validate(_with_verifier(recipe) if version <= 3 else recipe)


def _with_verifier(recipe: Old) -> Old:
    """The model of its `judge` now ranks the sentences. The scores that `doubt_all` changed are stored."""
    usual = VerifierStep.of(Verifying()).model_dump()
    judge = recipe.get("judge", {"model": usual["ranker"]})
    return _without_key(recipe, "doubt_all") | {"verifier": judge and usual | {"ranker": judge["model"]}}


def _without_key(part: Any, unwanted: str) -> Any:
    if isinstance(part, dict):
        return {key: _without_key(value, unwanted) for key, value in part.items() if key != unwanted}
    return [_without_key(item, unwanted) for item in part] if isinstance(part, list) else part


def _with_kinds_names(part: Any) -> Any:
    if isinstance(part, list):
        return list(map(_with_kinds_names, part))
    if not isinstance(part, dict):
        return part
    if not isinstance(kind := part.get("kind"), str):
        return {key: _with_kinds_names(value) for key, value in part.items()}
    settings = dict(part["settings"])
    step = part | {"kind": settings["form"]["kind"] if kind == _ANY_MODEL else _KINDS.get(kind, kind)}
    if step["kind"] == "cross_encoder":
        step |= {key: settings.pop(key) for key in ("corpora", "kept", "depth")}
    return step | {"settings": settings, "searches": _with_kinds_names(part.get("searches", []))}


# Version 1 named no kinds.


def _member(old: Old, checkpoint: str | None, questions: str) -> Old:
    if old["evidence"]:
        return old | {"kind": _ANY_MODEL, "files": {"model": checkpoint}, "searches": []}
    return {
        "kind": "bm25",
        "settings": {"corpora": [Path(search["sentences"]).parent.name for search in old["searches"]]},
        "contexts": questions,
        "searches": list(map(_search, old["searches"])),
    }


def _evidence(old: Old) -> Old:
    rerank = old["rerank"]
    return {
        "corpora": old["settings"]["corpora"],
        "k": old["settings"]["k"],
        "sources": _sources(old["settings"], old["abstracts"]),
        "linker": old["linker"] and _linker(old["linker"]),
        "searches": list(map(_search, old["searches"])),
        "rerank": rerank and rerank | {"kind": "cross_encoder", "files": {"model": rerank["model"]}},
    }


def _search(old: Old) -> Old:
    model = {"model": old["model"]} if old["model"] else {}
    files = {"index": old["index"], **model}
    return old | {"kind": "dense" if model else "bm25", "files": files, "depth": old["settings"]["depth"]}


def _sources(settings: Old, abstracts: str | None) -> list[Old]:
    share = settings["abstract_share"]
    rest = None if share is None else 1 - share
    sentences: Old = {"kind": "sentences", "settings": {}, "piece_kind": "sentence", "share": rest}
    linked = {
        "kind": "abstracts",
        "settings": {key: value for key, value in settings.items() if key in AbstractChoice.model_fields},
        "files": {"abstracts": abstracts},
        "piece_kind": "abstract",
        "share": share,
    }
    return [sentences, linked] if abstracts else [sentences]


def _linker(old: Old) -> Old:
    if old["kind"] == "table":
        return {"kind": "table", "settings": {}, "links": old["links"]}
    titles = {"titles_from": old["abstracts"]} if old["kind"] == "function" else {}
    return old | {"files": old["tables"] | titles}
