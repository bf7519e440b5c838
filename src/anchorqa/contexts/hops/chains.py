"""Builds chains of evidence by beam search. A kind of follower proposes the hops, and they are scored here.

A hop's probability is a logistic regression on its signals, times the probability of the hop before it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from anchorqa.contexts.hops.hop import Hop, Lead, Search
from anchorqa.contexts.hops.kinds import FollowerSettings
from anchorqa.contexts.hops.searching import LeadSearch
from anchorqa.contexts.hops.selection import chosen_passages
from anchorqa.contexts.hops.sentences import Sentences
from anchorqa.contexts.hops.signals import QuestionFit
from anchorqa.contexts.schema import Passage
from anchorqa.questions.schema import Question, is_short
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.tables import in_batches

BATCH = 200  # questions
BEAM = 4  # hops from which a question's chains go on
LEADS = 10  # sentences of each
PROPOSALS = 16  # that are read, for each question and step


class Follower:
    def __init__(
        self, settings: FollowerSettings, sentences: Path, index: Path, model: Path, java: Path, threads: int
    ):
        self.settings = settings
        self.sentences = Sentences(sentences)
        self.outline = self.sentences.outline
        self.search = LeadSearch(settings.bm25, index, java, self.outline, threads)
        self.fit = QuestionFit(self.sentences, model, threads)

    def starts(self, questions: Sequence[str]) -> list[list[Hop]]:
        """For each question, where a chain may start beside its hits."""
        return [[] for _ in questions]

    def hops(self, leads: Sequence[Lead]) -> list[list[Hop]]:
        """For each lead, where it may go."""
        raise NotImplementedError

    def follow(
        self, corpus: str, questions: Sequence[Question], hits: Sequence[list[tuple[Passage, int | None]]]
    ) -> Iterator[list[Passage]]:
        """Each question's passages with its chains. A hit comes with its row, if it is of this corpus."""
        progress = Progress("Following links", "questions", len(questions))
        for batch in in_batches(zip(questions, hits, strict=True), BATCH):
            searches = [Search(row, [it for _, it in found if it is not None]) for row, found in batch]
            self.explore(searches)
            for search, (_, found) in zip(searches, batch, strict=True):
                hops, passages = list(search.reached.values()), [passage for passage, _ in found]
                if is_short(search.question["options"]):
                    self._favour_likeliest_link(hops)
                yield chosen_passages(hops, passages, self.sentences, corpus, self.settings.threshold)
            progress.advance(len(batch))

    def explore(self, searches: Sequence[Search]) -> None:
        self.sentences.rows.clear()
        self.fit.vectors.clear()
        named = self.starts([search.text for search in searches])
        beams = self._advance(searches, list(map(self._with_hits, searches, named)))
        for _ in range(self.settings.hops):
            leads = list(map(self._leads, searches, beams))
            proposed = iter(self.hops(list(chain.from_iterable(leads))))
            beams = self._advance(searches, [list(chain(*islice(proposed, len(it)))) for it in leads])

    def _favour_likeliest_link(self, hops: list[Hop]) -> None:
        """Where no option points the way, it is scored as if it led to one."""
        if best := max((hop for hop in hops if hop.source), key=lambda hop: hop.probability, default=None):
            best.signals["option"] = 1.0
            best.probability = self._probability(best)

    def _with_hits(self, search: Search, named: list[Hop]) -> list[Hop]:
        """A corpus may have parts without a name, such as a list of sentences. No chain starts there."""
        hops = {hop.title: hop for hop in named}
        for row in search.hits:
            if title := self.outline.title_of(row):
                hops.setdefault(title, Hop(title, {}, found_row=row))
        return list(hops.values())

    def _leads(self, search: Search, beam: list[Hop]) -> list[Lead]:
        quote = self.sentences.quote
        return [Lead(search.text, hop, row, quote(row)) for hop in beam for row in hop.ranked_rows[:LEADS]]

    def _advance(self, searches: Sequence[Search], proposals: list[list[Hop]]) -> list[list[Hop]]:
        """Score the proposals, and return those from which each question's chains go on."""
        proposals = list(map(self._shortlist, searches, proposals))
        pairs = [(search, hop) for search, hops in zip(searches, proposals, strict=True) for hop in hops]
        self.sentences.read(pairs)
        for search, hop in pairs:
            hop.ranked_rows = self.sentences.best_first(search, hop)
        pairs = [(search, hop) for search, hop in pairs if hop.rows]
        self.fit.add_signals(pairs)
        for search, hop in pairs:
            hop.probability = self._probability(hop)
            search.scored.append(hop)
            if hop.probability > search.reached.setdefault(hop.title, hop).probability:
                search.reached[hop.title] = hop
        return list(map(self._beam, searches, proposals))

    def _shortlist(self, search: Search, hops: list[Hop]) -> list[Hop]:
        """The likeliest by the signals that need no reading.

        A hop cannot be likelier than its source, so none is kept that leads to an entity which is as likely
        already. That also rules out circles. Nor does a section lead to its own document.
        """
        ranks = {self.outline.title_of(row): rank for rank, row in reversed(list(enumerate(search.hits, 1)))}
        useful = []
        for hop in hops:
            hop.signals |= {"bias": 1, "hit": 1 / ranks.get(hop.title, math.inf)}
            if hop.source:
                is_first = hop.source_row == self.outline.rows[hop.source.title][0].start
                hop.signals |= {"depth": len(hop.chain()) - 2, "first_sentence": float(is_first)}
            earlier = search.reached.get(hop.title)
            is_no_gain = hop.source and earlier and earlier.probability >= hop.source.probability
            if not is_no_gain and not (hop.source and self.outline.holds(hop.title, hop.source_row)):
                useful.append(hop)
        return sorted(useful, key=lambda hop: -self._probability(hop))[:PROPOSALS]

    def _beam(self, search: Search, hops: list[Hop]) -> list[Hop]:
        best = (hop for hop in hops if search.reached.get(hop.title) is hop)
        likely = (hop for hop in best if hop.probability >= self.settings.threshold)
        return sorted(likely, key=lambda hop: -hop.probability)[:BEAM]

    def _probability(self, hop: Hop) -> float:
        weights = self.settings.hop_weights if hop.source else self.settings.start_weights
        logit = sum(weights.get(name, 0) * value for name, value in hop.signals.items())
        return (hop.source.probability if hop.source else 1) * (1 + math.tanh(logit / 2)) / 2
