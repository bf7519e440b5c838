"""Reads the table of links for the stages that gather evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from anchorqa.linking.schema import LINKS
from anchorqa.runtime.tables import Row, read_table


def read_links(path: Path) -> dict[str, list[Row]]:
    """The candidates that were linked, by question."""
    table = read_table(path, LINKS, ["id", "option", "start", "title", "score", "linked"])
    return by_question(table.filter(table["linked"]).to_pylist())


def by_question(rows: Iterable[Row]) -> dict[str, list[Row]]:
    links = defaultdict(list)
    for row in rows:
        links[row["id"]].append(row)
    return links


def linked_titles(links: Sequence[Row], label: str, order: str = "score") -> list[str]:
    """The entities linked in the question or in the option `label`, by score or as the text has them."""
    own = [link for link in links if link["option"] in (None, label)]
    if order == "text":
        own.sort(key=lambda link: (link["option"] is not None, link["start"]))
    else:
        own.sort(key=lambda link: -link["score"])
    return list(dict.fromkeys(link["title"] for link in own))
