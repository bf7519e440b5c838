"""The follower that goes from a sentence to the entities that it mentions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import ClassVar, Literal

import pyarrow as pa
import pyarrow.compute as pc

from anchorqa import paths
from anchorqa.contexts.hops.chains import Follower
from anchorqa.contexts.hops.hop import Hop, Lead
from anchorqa.contexts.hops.kinds import FollowerKind, FollowerSettings
from anchorqa.contexts.relevance import stems
from anchorqa.linking.candidates import Candidate, Mention
from anchorqa.linking.linker import Link, Linker, Tables
from anchorqa.linking.matching import Matcher, is_whole_name, match_key
from anchorqa.linking.passages import Span
from anchorqa.linking.settings import CandidateRanking
from anchorqa.retrieval.passages import anchor_places
from anchorqa.runtime.kind import Files, Place
from anchorqa.runtime.tables import open_table, read_table
from anchorqa.wikipedia.schema import ANCHORS, ARTICLES, NAMES

CANDIDATES = 3  # of a mention
_NAME = re.compile(r"[A-Z][\w'’-]+(?:(?: [A-Z]\.)*(?: (?:of|de|van|von))? [A-Z][\w'’-]+){0,5}")


class LinkFollower(Follower):
    """`tables` are the fields of the linker's `Tables`."""

    def __init__(
        self,
        settings: FollowerSettings,
        sentences: Path,
        index: Path,
        model: Path,
        java: Path,
        threads: int,
        articles: Path,
        **tables: Path,
    ):
        super().__init__(settings, sentences, index, model, java, threads)
        self.articles = articles
        self.linker = Linker(CandidateRanking(skip_names=False, ignore=[]), Tables(**tables))
        self.matcher = Matcher(read_table(tables["names"], NAMES, ["mention"])["mention"].to_pylist())
        self.uses: Counter[str] = Counter()  # of each mention, as an anchor
        anchors = read_table(tables["anchors"], ANCHORS, ["mention", "count"]).to_pydict()
        for mention, count in zip(anchors["mention"], anchors["count"], strict=True):
            self.uses[match_key(mention)] += count

    def starts(self, questions: Sequence[str]) -> list[list[Hop]]:
        passages = list(map(self.matcher.passage, questions))
        ranked = self.linker.link([[passage] for passage in passages])
        return [
            [Hop(link.title, self._signals(question, link), mention=link.mention) for link in _best(links)]
            for question, links in zip(questions, ranked, strict=True)
        ]

    def hops(self, leads: Sequence[Lead]) -> list[list[Hop]]:
        hops = []
        for links, backlinks in zip(self._links(leads), self._backlinks(leads), strict=True):
            # Where both lead to one article, the link has the whole mention: "Blue loop", and not "Blue".
            mentions = {link.title: link.mention for link in links}
            hops.append(links + [replace(it, mention=mentions.get(it.title, it.mention)) for it in backlinks])
        return hops

    def _links(self, leads: Sequence[Lead]) -> Iterator[list[Hop]]:
        """An article's own anchors lead where its author said. The linker ranks other candidates."""
        anchors = self._anchors({self.outline.title_of(lead.row) for lead in leads})
        passages = [self.matcher.passage(lead.quote) for lead in leads]
        written = [list(_placed(anchors[self.outline.title_of(lead.row)], lead.quote)) for lead in leads]
        contexts, mentions = [], []
        for lead, passage, own, found in zip(
            leads, passages, written, self.linker.mentions(passages), strict=True
        ):
            free = [it for it in found if not any(it.span.overlaps(a.span.start, a.span.end) for a in own)]
            # The question is context for the sentence, and the sentence's own entity counts for coherence.
            contexts.append([self.matcher.passage(lead.question), passage])
            mentions += [[Mention(Span(0, 0, 0, []), [Candidate(lead.hop.title, 1, 1)])], [*own, *free]]
        for lead, own, links in zip(leads, written, self.linker.rank(contexts, mentions)[1::2], strict=True):
            starts = {anchor.span.start for anchor in own}
            yield [self._hop(lead, link, link.start in starts) for link in _best(links)]

    def _backlinks(self, leads: Sequence[Lead]) -> list[list[Hop]]:
        """To other passages that mention one of the sentence's names, which need have no article."""
        names = [
            (number, name)
            for number, lead in enumerate(leads)
            for name in (_NAME.finditer(lead.quote) if lead.row in lead.hop.rows else ())
            if is_whole_name(lead.quote, *name.span()) and stems(name[0]) - stems(lead.question)
        ]
        found = self.search.by_name([leads[number] for number, _ in names], [name[0] for _, name in names])
        hops: list[list[Hop]] = [[] for _ in leads]
        for (number, name), sharing in zip(names, found, strict=True):
            for hop in sharing[:CANDIDATES]:
                hop.mention, hop.cue = name[0], leads[number].cue(name.start())
                hop.signals |= {"name": 1, "frequency": math.log1p(len(sharing))}
                hops[number].append(hop)
        return hops

    def _hop(self, lead: Lead, link: Link, is_anchor: bool) -> Hop:
        signals = self._signals(lead.quote, link) | ({"name": 1.0} if is_anchor else {})
        return Hop(link.title, signals, lead.hop, lead.row, link.mention, lead.cue(link.start))

    def _signals(self, text: str, link: Link) -> dict[str, float]:
        return {
            "commonness": link.commonness,
            "similarity": link.similarity,
            "coherence": link.coherence,
            "frequency": math.log1p(self.uses[match_key(link.mention)]),
            "name": float(is_whole_name(text, link.start, link.end)),
        }

    def _anchors(self, titles: set[str]) -> dict[str, dict[str, list[str]]]:
        """For each of these articles, where each of its anchor texts leads."""
        anchors: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        table = open_table(self.articles, ARTICLES)
        for group in range(table.num_row_groups if titles else 0):
            is_wanted = pc.is_in(table.read_row_group(group, ["title"])["title"], pa.array(titles))
            if pc.any(is_wanted).as_py():
                for row in (
                    table.read_row_group(group, ["title", "text", "links"]).filter(is_wanted).to_pylist()
                ):
                    for link in row["links"]:
                        anchors[row["title"]][row["text"][link["start"] : link["end"]]].append(link["title"])
        return anchors


def _placed(anchors: dict[str, list[str]], text: str) -> Iterator[Mention]:
    """An author links a name once, and means the same by it throughout the article."""
    for anchor, titles in anchors.items():
        for start in anchor_places([anchor], text):
            candidates = [
                Candidate(title, count / len(titles), 1) for title, count in Counter(titles).items()
            ]
            yield Mention(Span(start, start + len(anchor), 0, [anchor]), candidates)


def _best(links: list[Link]) -> Iterator[Link]:
    for _, candidates in groupby(links, lambda link: link.start):
        yield from islice(candidates, CANDIDATES)


class Links(FollowerKind):
    kind: Literal["links"] = "links"

    fitted: ClassVar = {
        "start_weights": {
            "bias": -5.22,
            "coherence": 1.05,
            "commonness": 2.19,
            "frequency": -0.62,
            "hit": 2.36,
            "name": 3.41,
            "option": 1.36,
            "question_cosine": 2.79,
            "similarity": 0.0,
            "title": 0.44,
            "words": 0.61,
        },
        "hop_weights": {
            "bias": -8.11,
            "coherence": 1.37,
            "commonness": 2.37,
            "cue_cosine": 2.55,
            "depth": -2.03,
            "first_sentence": 1.22,
            "frequency": -0.88,
            "hit": 1.69,
            "name": 2.01,
            "option": 2.03,
            "question_cosine": 4.77,
            "rank": 1.98,
            "score": 0.57,
            "similarity": 0.0,
            "source_cosine": 0.65,
            "title": 0.62,
            "words": 1.55,
        },
    }

    @staticmethod
    def worker() -> type:
        return LinkFollower

    def step_files(self, place: Place) -> Files:
        tables = {table: paths.wiki_table(table, place.wiki) for table in ("articles", *Tables._fields)}
        return {**super().step_files(place), **tables}
