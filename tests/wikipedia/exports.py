"""Writes small MediaWiki exports, and builds a wiki's tables from them."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pyarrow.parquet as pq

from anchorqa.runtime.tables import read_record
from anchorqa.wikipedia import abstracts, anchors, articles, heldout, pages, parse, properties

TABLES = ("pages", "redirects", "articles", "abstracts", "anchors", "properties")


def page(title, text="", redirect=None, ns=0):
    element = f"<redirect title={quoteattr(redirect)} />" if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"  <page>\n<title>{escape(title)}</title><ns>{ns}</ns>{element}{revision}</page>\n"


def export(elements, version="0.10", case="first-letter", namespaces=""):
    root = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{version}/" version="{version}">'
    info = f"<siteinfo><case>{case}</case><namespaces>{namespaces}</namespaces></siteinfo>"
    return f"{root}\n{info}\n{''.join(elements)}</mediawiki>\n".encode()


def write(path, content):
    path.write_bytes(content)
    return path


def parse_shards(folder, dumps, shards=1, threads=1, member=None):
    files = [folder / f"shard-{shard}.parquet" for shard in range(shards)]
    for shard, file in enumerate(files):
        parse.main(parse.Settings([member] * len(dumps), shard, shards), dumps, file, threads)
    return files


class Built:
    """Every stage, run in this process."""

    def __init__(self, folder: Path, dumps, shards=1, threads=1, held_out=None):
        self.folder = folder
        files = parse_shards(folder, dumps, shards, threads)
        pages.main(files, self.path("pages"), self.path("redirects"), threads, 1000)
        inputs = {"shards": files, "pages": self.path("pages"), "threads": threads, "memory_mb": 1000}
        if held_out:
            heldout.main(held_out, self.path("pages"), self.path("titles"))
            inputs["held_out"] = self.path("titles")
            articles.main(articles.Settings(held_out=True), output=self.path("heldout"), **inputs)
        articles.main(articles.Settings(held_out=False), output=self.path("articles"), **inputs)
        articles.main(articles.Settings(held_out=False, kind="list"), output=self.path("lists"), **inputs)
        for name, stage in {"abstracts": abstracts, "anchors": anchors, "properties": properties}.items():
            stage.main(output=self.path(name), **inputs)

    def path(self, name):
        return self.folder / f"{name}.parquet"

    def rows(self, name, *columns):
        table = pq.ParquetFile(self.path(name)).read()
        return [tuple(row.values()) for row in table.select(columns or table.column_names).to_pylist()]

    def counts(self, name):
        return read_record(self.path(name))["counts"]

    def tables(self):
        """All but the index of the source, which part files change."""
        read = {name: pq.ParquetFile(self.path(name)).read().to_pydict() for name in TABLES}
        return {name: table | {"source": None} for name, table in read.items()}
