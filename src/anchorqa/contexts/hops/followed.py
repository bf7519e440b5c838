"""The links that were followed to a question's passages, for people to read."""

from collections.abc import Sequence
from typing import NamedTuple

from anchorqa.contexts.schema import Passage, citation, quotation


class Followed(NamedTuple):
    source: Passage
    mention: str  # empty after a second search
    target: Passage  # the first that it led to

    def __str__(self) -> str:
        source, target = (f"{citation(it)}: “{quotation(it)}”" for it in (self.source, self.target))
        return f"{source} → {self.mention or 'a second search'} → {target}"


def followed_among(passages: Sequence[Passage]) -> list[Followed]:
    """Those whose two ends are both among the passages, each once."""
    by_quote = {quotation(passage): passage for passage in reversed(passages)}
    links: dict[tuple[str, str, str | None], Followed] = {}
    for passage in passages:
        if (via := passage.get("via")) and via["quote"] in by_quote:
            key = (via["quote"], via["mention"], passage.get("document"))
            links.setdefault(key, Followed(by_quote[via["quote"]], via["mention"], passage))
    return list(links.values())
