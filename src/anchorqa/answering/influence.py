"""Which evidence decided an answer: its probability with each passage left out in turn."""

from typing import NamedTuple

from scipy.special import softmax

from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.stored import Stored
from anchorqa.answering.voting import Scorers, scores_of, vote
from anchorqa.contexts.schema import Context, Passage, citation
from anchorqa.evaluation.scoring import Scores
from anchorqa.reader.tokens.sequences import ReadPassage, as_read
from anchorqa.runtime.stage import available_cpus

Read = dict[str, ReadPassage]  # by text


class Influence(NamedTuple):
    kind: str
    source: str  # its document and section, or else its corpus
    text: str
    drop: float  # of the option's probability without it


def influences(stored: Stored, option: int) -> list[Influence]:
    """For the one question of `stored`, the greatest first. No text that was cut moves up into a gap."""
    readers = [member for member in stored.run.voters if member.step.evidence]
    read: dict[int, Read] = {}
    for member in readers:
        passages = stored.readings(member)[0][option]
        read[member.number] = {
            passage["text"]: passage
            for passage in passages
            if passage["kept"] and passage["kind"] != "passage"
        }
    distinct = {text: passage for passages in read.values() for text, passage in passages.items()}

    # Each member's scores with all its evidence, and then without each of the distinct texts.
    scores: dict[int, Scores] = {
        member.number: list(stored.member_scores(member.number)) * (len(distinct) + 1)
        for member in stored.run.voters
    }
    scorers = Scorers(Gatherer(stored.run, available_cpus()))
    for member in readers:
        if not (passages_read := read[member.number]):
            continue
        (context,) = stored.contexts(member)
        changed_option = None if member.shares_a_prompt else option
        variants = [_without(context, changed_option, passages_read, text) for text in (None, *passages_read)]
        whole, *others = scores_of(scorers.predict(member.step, variants))
        without = dict(zip(passages_read, others, strict=True))
        scores[member.number] = [whole, *(without.get(text, whole) for text in distinct)]

    questions = stored.questions * (len(distinct) + 1)
    before, *after = (softmax(logits)[option] for logits in vote(stored.run, scores, questions))
    unsorted = (
        Influence(passage["kind"], citation(passage), text, float(before - chance))
        for (text, passage), chance in zip(distinct.items(), after, strict=True)
    )
    return sorted(unsorted, key=lambda influence: -influence.drop)


def _without(context: Context, option: int | None, read: Read, left_out: str | None) -> Context:
    """The context as far as it was read, less one text: for `option`, or for all if they share a prompt."""
    remaining: list[Passage] = [as_read(passage) for text, passage in read.items() if text != left_out]
    evidence = [
        remaining if option in (None, index) else passages
        for index, passages in enumerate(context["evidence"])
    ]
    return {**context, "evidence": evidence}
