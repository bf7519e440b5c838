"""Gathers each option's evidence from the sources of an evidence: sentences, abstracts, or a user's own."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, Protocol, TypedDict

from anchorqa.contexts.schema import CONTEXTS, POOLED, Context, Passage
from anchorqa.linking.schema import LinkRow, Links, read_links
from anchorqa.questions.schema import QUESTIONS, Question, without_answer
from anchorqa.retrieval.fusion import Ranking, read_rankings
from anchorqa.retrieval.origins import Origin, Origins, origins_by_option
from anchorqa.retrieval.schema import HITS
from anchorqa.retrieval.scope import Documents, check_documents
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import neutral
from anchorqa.runtime.stage import run
from anchorqa.runtime.steps import Locate, Record, Step, name_of, one_each
from anchorqa.runtime.tables import in_batches, read_rows, write_rows

BATCH = 2000  # questions


class Findings(NamedTuple):
    """A question, and what retrieval and linking found for it."""

    question: Question
    rankings: list[Ranking]  # for each option, its (corpus, sentence) pairs, best first
    links: Sequence[LinkRow]


class Text(TypedDict):
    text: str
    source: NotRequired[str]  # where it comes from
    document: NotRequired[str]
    section: NotRequired[str]


class Source(Protocol):
    def gather(self, batch: Sequence[Findings]) -> Iterable[Sequence[Sequence[Text]]]:
        """For each question, and for each of its options, the texts to show, best first."""


class SourceStep(Step):
    piece_kind: str  # the `kind` and the `share` of its passages
    share: float | None

    job = "source"
    method = "gather"


class FollowStep(Step):
    corpus: str

    job = "follower"
    method = "follow"


class Gathering(Record):
    corpora: list[str]  # the name of each list of hits
    k: int
    sources: list[SourceStep]
    follow: FollowStep | None = neutral(None)


class LoadedSources:
    """The sources of one evidence, loaded."""

    def __init__(
        self, gathering: Gathering, threads: int = 1, locate: Locate = Path, java: Path | None = None
    ):
        self.counts: Counter[str] = Counter()
        self._steps = gathering.sources
        self._sources: list[Source] = [
            step.load(locate, threads=threads, counts=self.counts) for step in self._steps
        ]
        self._follow = gathering.follow
        self._follower = self._follow and self._follow.load(locate, threads=threads, java=java)

    def contexts(
        self,
        questions: Iterable[Question],
        rankings: Iterator[Ranking],
        links: Links,
        origins: Iterator[Origins] | None = None,
    ) -> Iterator[Context]:
        """The questions with their evidence. `rankings` and `origins` have one for each option of each."""
        for rows in in_batches(questions, BATCH):
            batch = [
                Findings(
                    without_answer(row), [next(rankings) for _ in row["options"]], links.get(row["id"], [])
                )
                for row in rows
            ]
            by_source = [
                _passages(source, step, batch)
                for source, step in zip(self._sources, self._steps, strict=True)
            ]
            contexts: list[Context] = []
            places: list[Origins] = []
            for number, row in enumerate(rows):
                evidence = [
                    [passage for passages in by_source for passage in passages[number][option]]
                    for option in range(len(row["options"]))
                ]
                places.append(ChainMap(*(dict(next(origins)) for _ in row["options"] if origins)))
                _cite(evidence, places[-1])
                contexts.append({**row, "evidence": evidence})
            for context in self._followed(contexts, places) if self._follow else contexts:
                self._count(context["evidence"])
                yield context

    def _followed(self, contexts: list[Context], places: list[Origins]) -> Iterator[Context]:
        """Chains take the place of the pooled sentences, which all options share."""
        assert self._follow and self._follower
        corpus = self._follow.corpus
        hits = [
            [
                (passage, origins.get((corpus, passage["text"]), Origin()).row)
                for passage in context["evidence"][0]
                if passage["kind"] == POOLED
            ]
            for context, origins in zip(contexts, places, strict=True)
        ]
        questions = list(map(without_answer, contexts))
        for context, chains in zip(contexts, self._follower.follow(corpus, questions, hits), strict=True):
            others = ([it for it in passages if it["kind"] != POOLED] for passages in context["evidence"])
            yield {**context, "evidence": [chains + passages for passages in others]}

    def _count(self, evidence: list[list[Passage]]) -> None:
        for passages in evidence:
            self.counts.update(map(_origin, passages) if passages else ["options without evidence"])


def _cite(evidence: list[list[Passage]], origins: Origins) -> None:
    """Give each passage that is a retrieved sentence its document and its section."""
    for passage in (passage for passages in evidence for passage in passages):
        if origin := origins.get((passage["source"], passage["text"])):
            passage["document"], passage["section"], passage["quote_start"], _ = origin


def _passages(source: Source, step: SourceStep, batch: Sequence[Findings]) -> list[list[list[Passage]]]:
    """What a source returns, checked: by question, by option."""
    name = name_of(source)
    returned = one_each(source.gather(batch), len(batch), name, "questions")
    passages = []
    for findings, options in zip(batch, returned, strict=True):
        place = f"{name}, question {findings.question['id']}"
        texts_by_option = one_each(options, len(findings.rankings), place, "options")
        passages.append([_checked(texts, step, place) for texts in texts_by_option])
    return passages


def _checked(texts: Any, step: SourceStep, place: str) -> list[Passage]:
    if not isinstance(texts, list | tuple) or not all(map(_is_text, texts)):
        raise UserError(
            f'{place}: expected a list of {{"text": …, "source": …}} for each option, and got {texts!r:.60}.'
        )
    kind = step.piece_kind
    passages: list[Passage] = []
    for text in texts:
        passage: Passage = {
            "kind": kind,
            "source": str(text.get("source", kind)),
            "text": text["text"],
            "share": step.share,
        }
        if text.get("document") is not None:
            passage["document"] = str(text["document"])
        if text.get("section") is not None:
            passage["section"] = str(text["section"])
        passages.append(passage)
    return passages


def _is_text(item: Any) -> bool:
    return isinstance(item, Mapping) and isinstance(item.get("text"), str)


def _origin(passage: Passage) -> str:
    is_sentence = passage["kind"] in ("sentence", POOLED)
    return f"sentences from {passage['source']}" if is_sentence else f"{passage['kind']}s"


def main(
    gathering: Gathering,
    questions: Path,
    hits: list[Path],
    output: Path,
    threads: int,
    links: Path | None = None,
    reranked: Path | None = None,
    sentences: list[Path] | None = None,
    java: Path | None = None,
) -> None:
    check_documents(
        read_rows(questions, QUESTIONS, ["id", "document"]), list(map(Documents, sentences or []))
    )
    sources = LoadedSources(gathering, threads, Path, java)
    rankings = read_rankings(gathering.corpora, hits, reranked, gathering.k)
    origins = origins_by_option(gathering.corpora, [read_rows(path, HITS) for path in hits])
    rows = sources.contexts(
        read_rows(questions, QUESTIONS), rankings, read_links(links) if links else {}, origins
    )
    write_rows(output, CONTEXTS, rows, sources.counts, group_size=500)


if __name__ == "__main__":
    run(main)
