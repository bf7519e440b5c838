"""Scores the linker, as configured, on a gold set."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anchorqa.linking.assessment.cases import collect
from anchorqa.linking.assessment.marked import Marked, read_marked
from anchorqa.linking.linker import Linker, Tables
from anchorqa.linking.outside import articles_among
from anchorqa.linking.settings import CandidateRanking
from anchorqa.runtime.files import write_json
from anchorqa.runtime.intervals import wilson
from anchorqa.runtime.stage import run

log = logging.getLogger(__name__)


def rate(hits: Sequence[bool]) -> dict[str, Any]:
    counts = {"count": sum(hits), "of": len(hits)}
    if not hits:
        return counts | {"share": None, "ci95": None}
    return counts | {"share": sum(hits) / len(hits), "ci95": list(wilson(sum(hits), len(hits)))}


def given_spans(linker: Linker, texts: Sequence[Marked], articles: set[str]) -> dict[str, Any]:
    """Disambiguation alone, with no floor, of the gold mentions whose article the wiki has."""
    cases = [(title, links) for _, title, links in collect(linker, texts) if title in articles]
    commonest = [
        min(links, key=lambda link: (-link.commonness, link.title), default=None) for _, links in cases
    ]
    return {
        "right_among_candidates": rate(
            [any(link.title == title for link in links) for title, links in cases]
        ),
        "commonness": rate(
            [bool(link and link.title == title) for (title, _), link in zip(cases, commonest, strict=True)]
        ),
        "linker": rate([bool(links) and links[0].title == title for title, links in cases]),
    }


def end_to_end(linker: Linker, texts: Sequence[Marked], articles: set[str]) -> dict[str, Any]:
    """The linker finds its own mentions. A link is right if it overlaps a gold one and has its title."""
    recalled = []
    right = []
    right_if_marked = []
    for text, candidates in zip(texts, linker.link([[text.passage] for text in texts]), strict=True):
        links = [link for link in candidates if link.linked]
        gold = list(zip(text.spans, text.titles, strict=True))
        for span, title in gold:
            if title in articles:
                titles_here = (link.title for link in links if span.overlaps(link.start, link.end))
                recalled.append(title in titles_here)
        for link in links:
            titles = [title for span, title in gold if span.overlaps(link.start, link.end)]
            right.append(link.title in titles)
            right_if_marked += right[-1:] if titles else []
    return {"recall": rate(recalled), "precision": rate(right), "precision_on_marked": rate(right_if_marked)}


def main(settings: CandidateRanking, marked: Path, abstracts: Path, tables: list[Path], output: Path) -> None:
    linker = Linker(settings, Tables(*tables))
    texts = list(read_marked(marked))
    titles = [title for text in texts for title in text.titles]
    articles = articles_among(set(titles), abstracts)
    report = {
        "coverage": rate([title in articles for title in titles]),
        "given_spans": given_spans(linker, texts, articles),
        "end_to_end": end_to_end(linker, texts, articles),
    }
    recall = report["end_to_end"]["recall"]
    log.info(
        "The wiki has %d of %d gold links' articles; %d were linked",
        recall["of"],
        len(titles),
        recall["count"],
    )
    write_json(output, report, version=1)


if __name__ == "__main__":
    run(main)
