"""Gathers each option's evidence: retrieved sentences, then the abstracts of linked entities."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchorqa.contexts.abstracts import Articles, random_abstracts, read_abstracts
from anchorqa.contexts.relevance import excerpts
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.linking.linked import linked_titles, read_links
from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval.fusion import Ranking, read_rankings
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows


@dataclass(frozen=True)
class Settings:
    corpora: list[str]
    k: int
    max_abstracts: int | None
    abstract_share: float | None
    abstract_order: str
    abstract_sentences: int | None = None
    random_abstracts: bool = False


def evidence(
    ranking: Ranking, abstracts: Mapping[str, str], question: str, option: str, settings: Settings
) -> list[Row]:
    """An option's pieces. `abstracts` are by title, in the order of their links."""
    if settings.abstract_sentences or settings.abstract_order == "use":
        cut = excerpts(abstracts, question, option, settings.abstract_sentences)
        titles = sorted(cut, key=lambda title: -cut[title].use) if settings.abstract_order == "use" else cut
        abstracts = {title: cut[title].text for title in titles}
    share = settings.abstract_share
    rest = None if share is None else 1 - share
    sentences = [
        {"kind": "sentence", "source": corpus, "text": text, "share": rest} for corpus, text in ranking
    ]
    described = [
        {"kind": "abstract", "source": title, "text": text, "share": share}
        for title, text in abstracts.items()
    ]
    return sentences + described[: settings.max_abstracts]


def contexts(
    questions: Iterable[Row],
    rankings: Iterator[Ranking],
    links: Mapping[str, Sequence[Row]],
    abstracts: Path | None,
    settings: Settings,
    counts: Counter[str],
) -> Iterator[Row]:
    """The questions with their evidence. `rankings` has one for each option of each."""
    articles: Articles = {}
    if abstracts:
        titles = {link["title"] for found in links.values() for link in found}
        articles = read_abstracts(abstracts, titles)
        counts["linked entities without an abstract"] += len(titles) - len(articles)
        if settings.random_abstracts:
            articles = random_abstracts(abstracts, articles)
    for row in questions:
        found = []
        for label, option in zip(row["labels"], row["options"], strict=True):
            entities = linked_titles(links.get(row["id"], []), label, settings.abstract_order)
            texts = dict(articles[title] for title in entities if title in articles)
            found.append(evidence(next(rankings), texts, row["question"], option, settings))
            counts.update(map(_origin, found[-1]) if found[-1] else ["options without evidence"])
        yield row | {"evidence": found}


def _origin(piece: Row) -> str:
    return "abstracts" if piece["kind"] == "abstract" else f"sentences from {piece['source']}"


def main(
    settings: Settings,
    questions: Path,
    hits: list[Path],
    links: Path | None,
    abstracts: Path | None,
    output: Path,
    reranked: Path | None = None,
) -> None:
    counts: Counter[str] = Counter()
    rankings = read_rankings(settings.corpora, hits, reranked, settings.k)
    linked = read_links(links) if links else {}
    rows = contexts(read_rows(questions, QUESTIONS), rankings, linked, abstracts, settings, counts)
    write_rows(output, CONTEXTS, rows, counts, group_size=500)


if __name__ == "__main__":
    run(main)
