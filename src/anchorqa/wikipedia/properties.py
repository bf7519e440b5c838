"""Lists each article's categories and linked infobox values."""

from pathlib import Path

from anchorqa.runtime.stage import run
from anchorqa.wikipedia.database import add_wiki, connect, tally, write_query
from anchorqa.wikipedia.schema import PROPERTIES

ROW_GROUP = 100_000

# A value that reaches no article keeps the title as written: two articles can still share it.
_PROPERTIES = """
    CREATE TABLE properties AS
    WITH articles AS NOT MATERIALIZED (FROM parsed SEMI JOIN kept USING (page) WHERE kind = 'article')
    SELECT title, 'category:' || unnest(categories) AS property FROM articles
    UNION
    SELECT pairs.title, 'infobox:' || field || '=' || coalesce(article, value)
    FROM (SELECT title, unnest(fields) AS field, unnest("values") AS value FROM articles) AS pairs
    LEFT JOIN pages ON value = pages.title
"""
_BARE = """
    SELECT 'articles without properties', count(*)
    FROM kept ANTI JOIN properties USING (title) WHERE kind = 'article'
"""


def main(
    shards: list[Path], pages: Path, output: Path, threads: int, memory_mb: int, held_out: Path | None = None
) -> None:
    with connect(output, threads, memory_mb) as database:
        add_wiki(database, shards, pages, held_out)
        database.execute(_PROPERTIES)
        counts = tally(database, _BARE)
        write_query(database, "FROM properties ORDER BY ALL", output, PROPERTIES, counts, ROW_GROUP)


if __name__ == "__main__":
    run(main)
