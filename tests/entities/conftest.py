import re

import pytest

from anchorqa.runtime.tables import write_rows
from anchorqa.wikipedia.schema import ARTICLES


def article(title, markup):
    """A row from text in which links are [Title|anchor], and the first line is the abstract."""
    text, links = "", []
    for plain, target, anchor in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", markup):
        text += plain + anchor
        if target:
            links.append({"start": len(text) - len(anchor), "end": len(text), "title": target})
    return {
        "title": title,
        "source": 0,
        "text": text,
        "abstract_end": len(text.split("\n")[0]),
        "links": links,
    }


@pytest.fixture
def make_article():
    return article


@pytest.fixture
def write_articles(tmp_path):
    def write(pages):
        path = tmp_path / "articles.parquet"
        write_rows(path, ARTICLES, (article(title, markup) for title, markup in pages.items()))
        return path

    return write
