"""Lists how each article is named: by its title and redirects, and in which letter case its anchors are."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import in_batches, read_rows
from anchorqa.wikipedia.database import add_table, connect, write_query
from anchorqa.wikipedia.letter_case import letter_case
from anchorqa.wikipedia.schema import ANCHORS, ARTICLES, NAMES
from anchorqa.wikipedia.shards import PAGES

ROW_GROUP = 10_000
BATCH = 100_000
_USES = pa.schema({"mention": pa.string(), "title": pa.string(), "letter_case": pa.string()})

# A title's first letter is always a capital, so a title tells its case only if it is all in capitals,
# and not even then if the article has the same name in small letters too, as Sun has with the redirect SUN.
_TITLES = r"""
    CREATE VIEW titles AS
    SELECT lower(name) AS mention, article AS title,
           CASE WHEN bool_and(length(name) > 1 AND name = upper(name) AND name <> lower(name))
                     OVER (PARTITION BY lower(name), article)
                THEN 'upper' END AS letter_case,
           CASE WHEN name = page_title THEN 'whole' ELSE 'qualified' END AS naming
    FROM (SELECT replace(title, '’', '''') AS page_title, article,
                 regexp_replace(page_title, ' \([^()]*\)$', '') AS name
          FROM pages WHERE article IS NOT NULL)
"""
_NAMES = """
    SELECT mention, title, naming, lower, capital, upper, coalesce(salience, 0) AS salience
    FROM (SELECT mention, title, max(naming) AS naming,
                 count(*) FILTER (letter_case = 'lower') AS lower,
                 count(*) FILTER (letter_case = 'capital') AS capital,
                 count(*) FILTER (letter_case = 'upper') AS upper
          FROM (FROM titles UNION ALL BY NAME FROM uses) GROUP BY ALL)
    LEFT JOIN (SELECT title, max(salience) AS salience FROM anchors GROUP BY ALL) USING (title)
    ORDER BY mention, title
"""


def anchor_uses(articles: Path) -> Iterator[dict[str, str]]:
    """Each link in the articles' prose whose letter case says something."""
    for article in read_rows(articles, ARTICLES, ["text", "links"]):
        text = article["text"]
        for link in article["links"]:
            if case := letter_case(text, link["start"], link["end"]):
                mention = text[link["start"] : link["end"]].lower()
                yield {"mention": mention, "title": link["title"], "letter_case": case}


def main(pages: Path, articles: Path, anchors: Path, output: Path, threads: int, memory_mb: int) -> None:
    with connect(output, threads, memory_mb) as database:
        add_table(database, "pages", pages, PAGES)
        add_table(database, "anchors", anchors, ANCHORS)
        database.from_arrow(_USES.empty_table()).create("uses")
        for uses in in_batches(anchor_uses(articles), BATCH):
            database.from_arrow(pa.Table.from_pylist(uses, _USES)).insert_into("uses")
        database.execute(_TITLES)
        write_query(database, _NAMES, output, NAMES, {}, ROW_GROUP)


if __name__ == "__main__":
    run(main)
