"""Adds what the anchor dictionary lacks: titles and redirects as mentions, and letter case."""

from collections.abc import Mapping
from typing import NamedTuple

from anchorqa.linking.candidates import Anchor, total_uses
from anchorqa.wikipedia.letter_case import LetterCase

# The least share of a name's uses that must be in capitals for it to count as an acronym.
ACRONYM = 0.9


class Name(NamedTuple):
    """A row of the table of names, less its mention."""

    title: str
    naming: str | None
    lower: int
    capital: int
    upper: int
    salience: float

    @property
    def cased_uses(self) -> int:
        return self.lower + self.capital + self.upper

    def likelihood(self, case: LetterCase | None) -> float:
        """How likely this name is to be written in `case`. An acronym is never written otherwise."""
        if case != "upper" and self.upper and self.upper >= ACRONYM * self.cased_uses:
            return 0.0
        # Each of the three cases starts with one use.
        return (getattr(self, case) + 1) / (self.cased_uses + 3) if case else 1.0


Names = Mapping[str, list[Name]]


def with_titles(anchors: list[Anchor], names: list[Name], title_anchors: float) -> list[Anchor]:
    """A title or a redirect counts as `title_anchors` anchors, and "Mercury (planet)" as one of "mercury"."""
    counts_as = {"whole": title_anchors, "qualified": min(title_anchors, 1), None: 0}
    uses = {anchor.title: anchor.uses for anchor in anchors}
    salience = {row.title: row.salience for rows in (names, anchors) for row in rows}
    total = total_uses(anchors)
    for name in names:
        if added := counts_as[name.naming]:
            uses[name.title] = uses.get(name.title, 0) + added
            total += added
    return [Anchor(title, count, count / total, salience[title]) for title, count in uses.items()]


def in_case(anchors: list[Anchor], names: list[Name], case: LetterCase | None) -> list[Anchor]:
    """The anchors as they are shared among mentions in this letter case, by Bayes's rule."""
    by_title = {name.title: name for name in names}
    unseen = Name("", None, 0, 0, 0, 0.0)
    weighted = [(anchor, by_title.get(anchor.title, unseen).likelihood(case)) for anchor in anchors]
    possible = [(anchor, likelihood) for anchor, likelihood in weighted if likelihood]
    if not possible:
        return []
    uses = sum(anchor.uses for anchor, _ in possible)
    mean = sum(anchor.uses * likelihood for anchor, likelihood in possible) / uses
    return [
        anchor._replace(
            uses=anchor.uses * likelihood / mean, commonness=anchor.commonness * likelihood / mean
        )
        for anchor, likelihood in possible
    ]
