"""Counts the anchor dictionary: A(m, e), commonness and salience."""

from pathlib import Path

from anchorqa.runtime.stage import run
from anchorqa.wikipedia.database import add_wiki, connect, tally, write_query
from anchorqa.wikipedia.schema import ANCHORS

ROW_GROUP = 10_000

# `title` is null for anchors that reach no article. They still count in A(m, *) and A(*, *).
_COUNT = """
    CREATE TABLE counted AS
    SELECT mention, article AS title, kind, count(*) AS count
    FROM (SELECT unnest(mentions) AS mention, unnest(targets) AS target
          FROM parsed SEMI JOIN kept USING (page)) AS anchors
    LEFT JOIN pages ON target = pages.title
    GROUP BY ALL
"""
_REASONS = """
    SELECT CASE WHEN title IS NOT NULL THEN 'anchors to articles'
                WHEN kind IS NULL THEN 'dropped: anchors to missing pages'
                WHEN kind = 'redirect' THEN 'dropped: anchors to redirects that reach no article'
                ELSE 'dropped: anchors to ' || kind || ' pages' END, sum(count)
    FROM counted GROUP BY ALL
"""
_PAIRS = """
    CREATE TABLE pairs AS
    SELECT mention, title, sum(count)::BIGINT AS count FROM counted WHERE title IS NOT NULL GROUP BY ALL
"""
_SCORES = """
    SELECT mention, title, count, count / of_mention AS commonness,
           of_title / (SELECT sum(count)::BIGINT FROM counted) AS salience
    FROM pairs
    JOIN (SELECT mention, sum(count)::BIGINT AS of_mention FROM counted GROUP BY ALL) USING (mention)
    JOIN (SELECT title, sum(count)::BIGINT AS of_title FROM pairs GROUP BY ALL) USING (title)
    ORDER BY mention, count DESC, title
"""


def main(
    shards: list[Path], pages: Path, output: Path, threads: int, memory_mb: int, held_out: Path | None = None
) -> None:
    with connect(output, threads, memory_mb) as database:
        add_wiki(database, shards, pages, held_out)
        database.execute(_COUNT)
        database.execute(_PAIRS)
        write_query(database, _SCORES, output, ANCHORS, tally(database, _REASONS), ROW_GROUP)


if __name__ == "__main__":
    run(main)
