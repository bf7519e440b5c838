"""Chooses the articles on which linkers are evaluated."""

import hashlib
import heapq
from collections.abc import Iterable
from pathlib import Path

from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows
from anchorqa.wikipedia.settings import HeldOut
from anchorqa.wikipedia.shards import HELD_OUT, PAGES


def draw(title: str) -> float:
    """A number in [0, 1) that depends on the title alone, so a newer dump holds out the same pages."""
    return int.from_bytes(hashlib.blake2b(title.encode(), digest_size=6).digest()) / 2**48


def choose(pages: Iterable[Row], settings: HeldOut) -> list[Row]:
    eligible = (page for page in pages if page["kind"] == "article" and page["source"] in settings.sources)
    lowest = heapq.nsmallest(settings.max_pages, eligible, key=lambda page: draw(page["title"]))
    chosen = [page for page in lowest if draw(page["title"]) < settings.share]
    return sorted(chosen, key=lambda page: page["page"])


def main(settings: HeldOut, pages: Path, output: Path) -> None:
    chosen = choose(read_rows(pages, PAGES, ["page", "title", "source", "kind"]), settings)
    write_rows(output, HELD_OUT, chosen, {"rows": len(chosen)})


if __name__ == "__main__":
    run(main)
