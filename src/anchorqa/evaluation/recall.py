"""Scores evidence without a reader: how often the right option's ranking holds the question's gold.

No other stage opens the file of gold facts.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from anchorqa.contexts.schema import CONTEXTS, document_of
from anchorqa.evaluation.copies import identity_of
from anchorqa.questions.read import read_records
from anchorqa.questions.schema import QUESTIONS, is_short
from anchorqa.retrieval.fusion import read_rankings
from anchorqa.retrieval.origins import Origin, origins_by_option
from anchorqa.retrieval.schema import HITS
from anchorqa.retrieval.scope import Documents, check_document, plain_name
from anchorqa.retrieval.splitting import split_sentences
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import read_json, write_json
from anchorqa.runtime.intervals import accuracy_interval
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows

log = logging.getLogger(__name__)

DEPTHS = (1, 5, 10)
MAX_HITS = 50
MIN_WORDS = 4  # of a sentence that counts for a longer text. A shorter one may stand anywhere

Hit = tuple[str, Origin]


@dataclass(frozen=True)
class Settings:
    corpora: list[str]
    member: str | None
    split: str = "dev"
    usual_split: str = "dev"  # the one that results/recall/EVIDENCE/DATASET.json scores


class Gold(NamedTuple):
    """A hit must have each of the first three that is given."""

    fact1: str = ""
    document: str = ""
    section: str = ""
    split: str = ""


def read_gold(source: Path, member: str | None, corpora: list[Documents]) -> dict[str, list[Gold]]:
    by_id = defaultdict(list)
    for place, record in read_records(source, member):
        gold = _gold(record, place)
        if gold.document and corpora:
            check_document(gold.document, corpora, place)
        by_id[str(record["id"]).strip()].append(gold)
    return by_id


def _gold(record: Any, place: str) -> Gold:
    values = [record.get(key) or "" for key in Gold._fields] if isinstance(record, dict) else []
    if all(isinstance(value, str) for value in values):
        gold = Gold(*(value.strip() for value in values))
        if (gold.fact1 or gold.document or gold.section) and "id" in record:
            return gold
    raise UserError(
        f'{place}: expected a record such as {{"id": "q1", "fact1": "ice melts"}}, '
        f'or one with a "document" or a "section" as text.'
    )


def is_gold(text: str, origin: Origin, gold: Gold) -> bool:
    document, section, quote_start, _ = origin
    context, quote = text[: quote_start or 0], text[quote_start or 0 :]
    headings = [section or "", *context.split(" > ")[:-1]]  # its own, and those above
    return (
        (not gold.document or plain_name(gold.document) == plain_name(document or ""))
        and (not gold.section or _words(gold.section) in map(_words, headings))
        and (not gold.fact1 or _holds(text, quote, gold.fact1))
    )


def _holds(text: str, quote: str, fact: str) -> bool:
    """Whether a hit has the fact or, where that is a longer text, a sentence or a line of it."""
    if _words(fact) in _words(text):
        return True
    sentences = list(split_sentences(fact))
    if len(sentences) == 1 and "\n" not in fact:
        return False
    pairs = [(quote, fact), *((sentence, text) for sentence in sentences)]
    return any(len(part.split()) >= MIN_WORDS and _words(part) in _words(whole) for part, whole in pairs)


def _words(text: str) -> str:
    """Without case and punctuation, and with a space on both sides of each word."""
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def described(result: Path) -> str:
    report = read_json(result)

    def shares(by_depth: dict[str, Any]) -> str:
        return ", ".join(f"{entry['recall']:.1%} at {depth}" for depth, entry in by_depth.items())

    whole = f" All of it, by documents: {shares(report['all_gold'])}." if "all_gold" in report else ""
    split = report.get("split", "dev")
    return f"Recall of the gold of {report['questions']:,} {split} questions: {shares(report['at'])}.{whole}"


def first_documents(hits: list[Hit], count: int) -> list[Hit]:
    """The hits in the first `count` documents. One from no document counts as a document of its own."""
    documents = list(dict.fromkeys(origin.document or text for text, origin in hits))[:count]
    return [(text, origin) for text, origin in hits if (origin.document or text) in documents]


def _searched(corpora: list[str], hits: list[Path], reranked: Path | None) -> Iterator[list[Hit]]:
    """For each option in turn."""
    rankings = read_rankings(corpora, hits, reranked, MAX_HITS)
    origins = origins_by_option(corpora, [read_rows(path, HITS) for path in hits])
    for ranking, places in zip(rankings, origins, strict=False):
        yield [(hit[1], places.get(hit, Origin())) for hit in ranking]


def _pooled(contexts: Path) -> Iterator[list[Hit]]:
    """Likewise, after pooling and following."""
    for row in read_rows(contexts, CONTEXTS, ["evidence"]):
        for passages in row["evidence"]:
            yield [
                (it["text"], Origin(document_of(it), it.get("section"), it.get("quote_start")))
                for it in passages
            ]


def main(
    settings: Settings,
    questions: Path,
    facts: Path,
    hits: list[Path],
    reranked: Path | None,
    output: Path,
    sentences: list[Path] | None = None,
    contexts: Path | None = None,
) -> None:
    by_id = read_gold(facts, settings.member, list(map(Documents, sentences or [])))
    rankings = _pooled(contexts) if contexts else _searched(settings.corpora, hits, reranked)
    cases: list[tuple[list[Hit], list[Gold]]] = []
    identities = []
    for row in read_rows(questions, QUESTIONS):
        by_label = {label: next(rankings) for label in row["labels"]}
        # Questions without ids are numbered, so that each split has a question 1.
        unnamed = settings.usual_split if row["id"].isdecimal() else settings.split
        golds = [gold for gold in by_id.get(row["id"], []) if (gold.split or unnamed) == settings.split]
        if row["answer"] and golds:
            cases.append(
                (
                    by_label[row["labels"][0] if is_short(row["labels"]) else row["answer"].split(";")[0]],
                    golds,
                )
            )
            identities.append(identity_of(row))
    if not cases:
        raise UserError(
            f"no id in {facts} is that of an answered question in {questions}. Correct gold_facts. "
            f"A record whose id is a number is of {settings.usual_split}, unless it names another 'split'."
        )

    def share(marks: Iterator[bool]) -> dict[str, object]:
        mean, low, high = accuracy_interval(np.array(list(marks)), identities)
        return {"recall": mean, "ci95": [low, high]}

    report: dict[str, Any] = {"questions": len(cases), "split": settings.split, "at": {}, "all_gold": {}}
    for depth in DEPTHS:
        report["at"][depth] = share(any(_found(ranking[:depth], golds)) for ranking, golds in cases)
        report["all_gold"][depth] = share(
            all(_found(first_documents(ranking, depth), golds)) for ranking, golds in cases
        )
    write_json(output, report | {"corpora": sorted(set(settings.corpora))}, version=1)
    log.info("%s", described(output))


def _found(hits: list[Hit], golds: list[Gold]) -> list[bool]:
    return [any(is_gold(*hit, gold) for hit in hits) for gold in golds]


if __name__ == "__main__":
    run(main)
