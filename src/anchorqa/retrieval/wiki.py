"""Makes a corpus of a wiki's sentences, each with its article's title and its heading."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from anchorqa.retrieval.passages import Excerpt, heading_line, passages
from anchorqa.retrieval.schema import SENTENCE_GROUP, SENTENCES, Sentence
from anchorqa.retrieval.settings import WikiPart
from anchorqa.retrieval.splitting import split_sentences
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import LEFT_OUT, Row, read_rows, write_rows
from anchorqa.wikipedia.schema import ARTICLES

# Shorter ones are headings and items of lists, which BM25 prizes for their brevity.
MIN_WORDS = 5
MAX_WORDS = 80
LIST_WORDS = 30  # of a run of a list's items, which mean nothing without their page's title
TOO_SHORT = f"{LEFT_OUT}sentences of under {MIN_WORDS} words"
TOO_LONG = f"{LEFT_OUT}sentences of over {MAX_WORDS} words"


def article_sentences(article: Row, part: str, counts: Counter[str]) -> Iterator[Sentence]:
    for heading, text in _sections(article, part):
        for sentence in _sentences(text, counts):
            yield {"text": sentence, "title": article["title"], "section": heading or None}


def article_passages(
    article: Row, part: str, counts: Counter[str], max_words: int, is_list: bool = False
) -> Iterator[Sentence]:
    for heading, text in _sections(article, part):
        context = heading_line(article["title"], [heading])
        sentences = _sentences(text, counts, is_list)
        for passage in passages((Excerpt("", sentence) for sentence in sentences), max_words):
            yield {
                "text": context + passage.quote,
                "title": article["title"],
                "section": heading or None,
                "quote_start": len(context),
            }


def _sections(article: Row, part: str) -> list[tuple[str, str]]:
    """Each with its heading. The lead has none."""
    text = article["text"]
    if part == "abstracts":
        return [("", text[: article["abstract_end"]])]
    headings: list[Row] = [{"start": 0, "text": ""}, *(article.get("headings") or [])]
    ends = [*(heading["start"] for heading in headings[1:]), len(text)]
    return [(it["text"], text[it["start"] : end]) for it, end in zip(headings, ends, strict=True)]


def _sentences(text: str, counts: Counter[str], is_list: bool = False) -> Iterator[str]:
    for paragraph in text.split("\n"):
        for sentence in split_sentences(paragraph):
            words = sentence.count(" ") + 1
            if is_list or MIN_WORDS <= words <= MAX_WORDS:
                counts["sentences"] += 1
                yield f"{sentence};" if is_list and sentence[-1].isalnum() else sentence
            else:
                counts[TOO_SHORT if words < MIN_WORDS else TOO_LONG] += 1


def main(settings: WikiPart, articles: Path, output: Path, lists: Path | None = None) -> None:
    counts: Counter[str] = Counter()

    def rows() -> Iterator[Sentence]:
        progress = Progress(f"Reading {articles}", "articles")
        columns = ["title", "text", "abstract_end", "headings"]
        for article in read_rows(articles, ARTICLES, columns):
            progress.advance()
            if settings.passage_words:
                yield from article_passages(article, settings.part, counts, settings.passage_words)
            else:
                yield from article_sentences(article, settings.part, counts)
        for page in read_rows(lists, ARTICLES, columns) if lists else ():
            words = settings.passage_words or LIST_WORDS
            yield from article_passages(page, settings.part, counts, words, is_list=True)
        if not counts["sentences"]:
            raise UserError(f"{articles} holds no sentences. Name another wiki for this corpus.")

    write_rows(output, SENTENCES, rows(), counts, group_size=SENTENCE_GROUP)


if __name__ == "__main__":
    run(main)
