"""The wiki that a `{wiki}` wildcard names."""

from typing import Any

from anchorqa.config.schema import Config, Wiki
from anchorqa.plan.job import lookup, refuse, settings

# NAME.heldout is the wiki NAME without the pages on which linkers are evaluated.
HELD_OUT = ".heldout"


def wiki_named(config: Config, wildcard: str) -> Wiki:
    return lookup(config.wikis, wildcard.removesuffix(HELD_OUT), "wikis")


def shard_files(config: Config, wildcard: str) -> list[str]:
    """The parsed shards, which NAME and NAME.heldout share."""
    name = wildcard.removesuffix(HELD_OUT)
    count = wiki_named(config, wildcard).shards
    return [f"results/wikipedia/{name}/shards/{shard}-of-{count}.parquet" for shard in range(1, count + 1)]


def pages_file(wildcard: str) -> str:
    return f"results/wikipedia/{wildcard.removesuffix(HELD_OUT)}/pages.parquet"


def held_out_file(wildcard: str) -> list[str]:
    return [f"results/wikipedia/{wildcard}/titles.parquet"] if wildcard.endswith(HELD_OUT) else []


def shard_settings(config: Config, wildcards: Any) -> str:
    shard = int(wildcards.shard)
    shards = int(wildcards.shards)
    if shard > shards:
        refuse(f"There is no shard {shard} of {shards}.")
    members = [source.member for source in wiki_named(config, wildcards.wiki).dump]
    return settings(members=members, shard=shard - 1, shards=shards)
