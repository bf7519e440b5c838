"""Parses the held-out pages' paragraphs. Their anchors are the right links."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from anchorqa.linking.assessment.marked import MARKED, Unparsed, marked_rows
from anchorqa.linking.phrases import MAX_CHARACTERS
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows
from anchorqa.wikipedia.schema import ARTICLES


def paragraphs(article: Row, counts: Counter[str]) -> Iterator[Unparsed]:
    """The paragraphs that hold a link, with spans that count from their own start."""
    waiting = sorted(article["links"], key=lambda link: -link["start"])
    offset = 0
    for text in article["text"].split("\n"):
        links = []
        while waiting and waiting[-1]["start"] <= offset + len(text):
            link = waiting.pop()
            if link["start"] < link["end"] <= offset + len(text):
                links.append(link | {"start": link["start"] - offset, "end": link["end"] - offset})
        offset += len(text) + 1
        if not links or len(text) > MAX_CHARACTERS:
            counts["paragraphs too long" if links else "paragraphs without links"] += 1
        else:
            counts["anchors"] += len(links)
            yield Unparsed(article["title"], text, links)


def main(pages: Path, model: Path, output: Path) -> None:
    counts: Counter[str] = Counter()
    texts = [text for article in read_rows(pages, ARTICLES) for text in paragraphs(article, counts)]
    write_rows(output, MARKED, marked_rows(model, texts), counts, group_size=1000)


if __name__ == "__main__":
    run(main)
