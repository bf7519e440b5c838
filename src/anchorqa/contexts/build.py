"""Gathers each option's evidence: retrieved sentences, then the abstracts of linked entities."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from anchorqa.contexts.schema import CONTEXTS
from anchorqa.linking.schema import LINKS
from anchorqa.questions.schema import QUESTIONS
from anchorqa.retrieval.schema import HITS
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, open_table, read_rows, read_table, write_rows
from anchorqa.wikipedia.schema import ABSTRACTS


@dataclass(frozen=True)
class Settings:
    corpora: list[str]
    k: int
    max_abstracts: int | None
    abstract_share: float | None
    abstract_order: str


def merge_by_rank(hits: Mapping[str, Sequence[str]], k: int) -> list[tuple[str, str]]:
    """The first `k` distinct sentences with their corpora. Scores from two indexes do not compare."""
    ranked = ([(corpus, sentence) for sentence in sentences] for corpus, sentences in hits.items())
    merged: dict[str, tuple[str, str]] = {}
    for corpus, sentence in filter(None, chain.from_iterable(zip_longest(*ranked))):
        merged.setdefault(sentence, (corpus, sentence))
    return list(merged.values())[:k]


def linked_titles(links: Sequence[Row], label: str, order: str) -> list[str]:
    """The entities linked in the question or in the option `label`, by score or as the text has them."""
    own = [link for link in links if link["option"] in (None, label)]
    if order == "score":
        own.sort(key=lambda link: -link["score"])
    else:
        own.sort(key=lambda link: (link["option"] is not None, link["start"]))
    return list(dict.fromkeys(link["title"] for link in own))


def evidence(
    hits: Mapping[str, Sequence[str]], titles: Sequence[str], abstracts: Mapping[str, str], settings: Settings
) -> list[Row]:
    share = settings.abstract_share
    rest = None if share is None else 1 - share
    sentences = [
        {"kind": "sentence", "source": corpus, "text": sentence, "share": rest}
        for corpus, sentence in merge_by_rank(hits, settings.k)
    ]
    described = [
        {"kind": "abstract", "source": title, "text": abstracts[title], "share": share}
        for title in titles
        if abstracts.get(title)
    ]
    return sentences + described[: settings.max_abstracts]


def read_links(path: Path) -> dict[str, list[Row]]:
    table = read_table(path, LINKS, ["id", "option", "start", "title", "score", "linked"])
    links = defaultdict(list)
    for link in table.filter(table["linked"]).to_pylist():
        links[link["id"]].append(link)
    return links


def read_abstracts(path: Path, titles: set[str]) -> dict[str, str]:
    wanted = pa.array(titles, pa.string())
    abstracts = {}
    for batch in open_table(path, ABSTRACTS).iter_batches():
        for row in batch.filter(pc.is_in(batch["title"], wanted)).to_pylist():
            abstracts[row["title"]] = row["abstract"]
    return abstracts


def _origin(piece: Row) -> str:
    return "abstracts" if piece["kind"] == "abstract" else f"sentences from {piece['source']}"


def main(
    settings: Settings,
    questions: Path,
    hits: list[Path],
    links: Path | None,
    abstracts: Path | None,
    output: Path,
) -> None:
    linked = read_links(links) if links else {}
    titles = {link["title"] for found in linked.values() for link in found}
    texts = read_abstracts(abstracts, titles) if abstracts else {}
    counts = Counter({"linked entities without an abstract": sum(not texts.get(title) for title in titles)})
    corpora = {
        name: read_rows(path, HITS, ["sentences"]) for name, path in zip(settings.corpora, hits, strict=True)
    }

    def rows() -> Iterator[Row]:
        for row in read_rows(questions, QUESTIONS):
            row["evidence"] = []
            for label in row["labels"]:
                found = {name: next(corpus)["sentences"] for name, corpus in corpora.items()}
                entities = linked_titles(linked.get(row["id"], []), label, settings.abstract_order)
                pieces = evidence(found, entities, texts, settings)
                counts.update(map(_origin, pieces) if pieces else ["options without evidence"])
                row["evidence"].append(pieces)
            yield row

    write_rows(output, CONTEXTS, rows(), counts, group_size=500)


if __name__ == "__main__":
    run(main)
