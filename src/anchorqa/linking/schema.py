"""The table of links, which any linker writes, and what the stages that gather evidence read from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from anchorqa.runtime.tables import declare_rows, read_table


class LinkRow(TypedDict):
    """A candidate of a mention. Rows follow the questions, then the mentions, and the best comes first."""

    id: str
    option: str | None  # the option's label, or None for the question
    mention: str
    start: int  # `start` and `end` count characters of the question or of the option
    end: int
    title: str
    score: float
    linked: bool
    # The four signals are None where a linker does not have them.
    commonness: float | None
    salience: float | None
    similarity: float | None
    coherence: float | None


Links = Mapping[str, Sequence[LinkRow]]  # by the question's id
LINKS = declare_rows(1, LinkRow)


def read_links(path: Path) -> dict[str, list[LinkRow]]:
    """The candidates that were linked, by question."""
    table = read_table(path, LINKS)
    return by_question(table.filter(table["linked"]).to_pylist())


def by_question(rows: Iterable[LinkRow]) -> dict[str, list[LinkRow]]:
    links = defaultdict(list)
    for row in rows:
        links[row["id"]].append(row)
    return links


def linked_titles(links: Sequence[LinkRow], label: str, order: str = "score") -> list[str]:
    """The entities linked in the question or in the option `label`, by score or as the text has them."""
    relevant = [link for link in links if link["option"] in (None, label)]
    if order == "text":
        relevant.sort(key=lambda link: (link["option"] is not None, link["start"]))
    else:
        relevant.sort(key=lambda link: -link["score"])
    return list(dict.fromkeys(link["title"] for link in relevant))
