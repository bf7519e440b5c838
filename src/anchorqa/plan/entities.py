"""Inputs, settings and resources of the rules that make vectors and the graph."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anchorqa.config.schema import Config
from anchorqa.entities.settings import GraphEdges
from anchorqa.plan.job import refuse, settings
from anchorqa.plan.wikis import HELD_OUT, held_out_file, wiki_named
from anchorqa.runtime.settings import SourceFile


def source_at(config: Config, wildcard: str, key: str) -> SourceFile:
    """The source under a wiki's dotted `key`, which the job cannot do without."""
    value: Any = wiki_named(config, wildcard)
    for name in key.split("."):
        value = getattr(value, name)
    if value is None:
        refuse(f"This target needs a file. Set wikis.{wildcard.removesuffix(HELD_OUT)}.{key} in the config.")
    return value


def initial_vectors(config: Config, wildcard: str, table: str) -> str:
    """Where NTEE starts. NAME and NAME.heldout share one reading of a pretrained file."""
    if wiki_named(config, wildcard).vectors.pretrained:
        return f"results/entities/{wildcard.removesuffix(HELD_OUT)}/pretrained/{table}.parquet"
    return f"results/entities/{wildcard}/skipgram/{table}.parquet"


def ntee_settings(config: Config, wildcard: str) -> str:
    vectors = wiki_named(config, wildcard).vectors
    if vectors.pretrained and not vectors.tune_pretrained:
        return settings(vectors.ntee, epochs=0)
    return settings(vectors.ntee)


def graph_inputs(config: Config, wildcard: str) -> dict[str, str | list[str]]:
    """Wikidata is read once for NAME and NAME.heldout, so the graph itself must leave pages out."""
    if wiki_named(config, wildcard).wikidata:
        claims = f"results/entities/{wildcard.removesuffix(HELD_OUT)}/wikidata.parquet"
        return {"properties": claims, "held_out": held_out_file(wildcard)}
    return {"properties": f"results/wikipedia/{wildcard}/properties.parquet", "held_out": []}


def graph_settings(config: Config, wildcard: str) -> str:
    return settings(wiki_named(config, wildcard).graph.only(GraphEdges))


def wikidata_settings(config: Config, wildcard: str) -> str:
    site = wiki_named(config, wildcard).graph.wikidata_site
    return settings(site=site, member=source_at(config, wildcard, "wikidata").member)


def by_input(name: str, base: int, per_gb: int) -> Callable[..., Any]:
    """A resource that grows with the size of the input `name`, and again with each attempt."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        file = input[name]
        # A dry run has no file to measure. Snakemake asks again before the job starts.
        size = Path(file).stat().st_size if Path(file).exists() else 0
        return attempt * (base + per_gb * size // 10**9)

    return amount
