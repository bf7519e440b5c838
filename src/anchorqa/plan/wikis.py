"""The wiki that a `{wiki}` wildcard names."""

from anchorqa.config.schema import Config
from anchorqa.config.wikipedia import Wiki
from anchorqa.plan.job import lookup

# NAME.heldout is the wiki NAME without the pages on which linkers are evaluated.
HELD_OUT = ".heldout"


def wiki_named(config: Config, wildcard: str) -> Wiki:
    return lookup(config.wikis, wildcard.removesuffix(HELD_OUT), "wikis")
