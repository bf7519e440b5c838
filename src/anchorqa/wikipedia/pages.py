"""Decides which page holds each title, and which article a link to that title reaches."""

from pathlib import Path

from anchorqa.runtime.stage import run
from anchorqa.wikipedia.database import Connection, add_shards, connect, tally, write_query
from anchorqa.wikipedia.shards import PAGES, REDIRECTS

MAX_REDIRECT_STEPS = 10
ROW_GROUP = 100_000


def main(shards: list[Path], pages: Path, redirects: Path, threads: int, memory_mb: int) -> None:
    with connect(pages, threads, memory_mb) as database:
        add_shards(database, shards)
        database.execute("""
            CREATE TABLE firsts AS SELECT page, title, source, kind, redirect FROM parsed
            SEMI JOIN (SELECT min(page) AS page FROM parsed GROUP BY title) USING (page)
        """)
        follow_redirects(database)
        database.execute("""
            CREATE VIEW pages AS
            SELECT page, title, source, kind, article FROM firsts LEFT JOIN reached USING (title)
        """)
        write_query(database, "FROM pages ORDER BY page", pages, PAGES, count_pages(database), ROW_GROUP)
        query = "SELECT title, article AS target FROM reached WHERE steps > 0 ORDER BY title"
        write_query(database, query, redirects, REDIRECTS, {}, ROW_GROUP)


def follow_redirects(database: Connection) -> None:
    """Fill `reached`, working back from the articles, so that loops are never entered."""
    database.execute("""
        CREATE TABLE reached AS SELECT title, title AS article, 0 AS steps FROM firsts WHERE kind = 'article'
    """)
    for steps in range(1, MAX_REDIRECT_STEPS + 1):
        added = database.execute(
            """
            INSERT INTO reached SELECT firsts.title, article, $steps
            FROM firsts JOIN reached ON redirect = reached.title WHERE steps = $steps - 1
            """,
            {"steps": steps},
        )
        if added.fetchall() == [(0,)]:
            return


def count_pages(database: Connection) -> dict[str, int]:
    return tally(
        database,
        """
        SELECT CASE WHEN article IS NOT NULL THEN kind || 's'
                    WHEN kind = 'redirect' THEN 'dropped: redirects that reach no article'
                    ELSE 'dropped: ' || kind || ' pages' END, count(*)
        FROM pages GROUP BY ALL
        UNION ALL SELECT 'dropped: repeated titles', (SELECT count(*) FROM parsed) - count(*) FROM firsts
        """,
    )


if __name__ == "__main__":
    run(main)
