"""Chooses the sentences that a reader is shown, from a question's chains and from its hits."""

from anchorqa.contexts.hops.hop import Hop
from anchorqa.contexts.hops.sentences import Sentences
from anchorqa.contexts.schema import POOLED, Passage, quotation

SENTENCE_DECAY = 0.6  # by which each further sentence of an entity scores less
HIT_DECAY = 0.85  # likewise for each further hit


def chosen_passages(
    hops: list[Hop], hits: list[Passage], sentences: Sentences, corpus: str, threshold: float
) -> list[Passage]:
    """Best first. A sentence comes after those that hold the links to it.

    An entity's first sentence scores its probability. The first hit scores the probability that the best
    chain is wrong, so hits prevail where no chain is likely. Even a certain chain may lack the answer, so the
    first hits score at least 1/2, 1/4 and so on.
    """
    share = hits[0]["share"] if hits else 1.0

    def passage(row: int, hop: Hop) -> Passage:
        made: Passage = {"kind": POOLED, "source": corpus, "text": sentences.text(row), "share": share}
        made["document"], made["section"] = sentences.document(row), sentences.rows[row].get("section")
        made["quote_start"] = sentences.rows[row].get("quote_start")
        if hop.source:
            made["via"] = {"quote": sentences.quote(hop.source_row), "mention": hop.mention}
        return made

    doubt = 1 - max((hop.probability for hop in hops), default=0)
    scored = [(max(doubt * HIT_DECAY**rank, 0.5 ** (rank + 1)), [hit]) for rank, hit in enumerate(hits)]
    for hop in hops:
        links = [passage(step.source_row, step.source) for step in hop.chain() if step.source]
        for place, row in enumerate(hop.rows):
            scored.append((hop.probability * SENTENCE_DECAY**place, [*links, passage(row, hop)]))
    kept = [passages for score, passages in sorted(scored, key=lambda item: -item[0]) if score >= threshold]
    # A hit that a link also leads to is shown as a part of its chain.
    chain_to = {passages[-1]["text"]: passages for passages in reversed(kept) if "via" in passages[-1]}
    chosen: dict[str, Passage] = {}
    for passages in kept:
        for each in chain_to.get(passages[-1]["text"], passages):
            chosen.setdefault(each["text"], each)
    return _without_repeats(list(chosen.values()))


def _without_repeats(passages: list[Passage]) -> list[Passage]:
    """A sentence that starts with a pronoun carries the one before it. Where that is shown, it need not."""
    starts: dict[str, int] = {}  # where the quotation starts in each earlier text
    shown: list[Passage] = []
    for passage in passages:
        context = passage["text"][: passage.get("quote_start") or 0]
        if (start := starts.get(context.rstrip())) is not None:
            shown.append({**passage, "text": context[:start] + quotation(passage), "quote_start": start})
        else:
            shown.append(passage)
        starts[passage["text"]] = len(context)
    return shown
