"""Lists each article's abstract: the prose before its first heading."""

from pathlib import Path

from anchorqa.runtime.stage import run
from anchorqa.wikipedia.database import add_wiki, connect, tally, write_query
from anchorqa.wikipedia.schema import ABSTRACTS

ROW_GROUP = 2_000

_ARTICLES = "FROM parsed SEMI JOIN kept USING (page) WHERE kind = 'article'"
_ABSTRACTS = f"SELECT title, abstract {_ARTICLES} ORDER BY title"
_EMPTY = f"SELECT 'empty abstracts', count(*) {_ARTICLES} AND abstract_end = 0"


def main(
    shards: list[Path], pages: Path, output: Path, threads: int, memory_mb: int, held_out: Path | None = None
) -> None:
    with connect(output, threads, memory_mb) as database:
        add_wiki(database, shards, pages, held_out)
        write_query(database, _ABSTRACTS, output, ABSTRACTS, tally(database, _EMPTY), ROW_GROUP)


if __name__ == "__main__":
    run(main)
