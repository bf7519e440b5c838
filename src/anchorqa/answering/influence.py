"""Which evidence decided an answer: its probability with each sentence and abstract left out in turn."""

from typing import NamedTuple

from scipy.special import softmax

from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.stored import Stored
from anchorqa.answering.voting import LoadedMember, vote, voters
from anchorqa.runtime.stage import available_cpus
from anchorqa.runtime.tables import Row


class Influence(NamedTuple):
    kind: str
    source: str
    text: str
    drop: float  # of the option's probability without it


def influences(stored: Stored, option: int) -> list[Influence]:
    """For the one question of `stored`, the greatest first. No text that was cut moves up into a gap."""
    members = voters(stored.run)
    readers = {number: member for number, member in members.items() if member["evidence"]}
    contexts = {number: stored.contexts(member)[0] for number, member in readers.items()}
    read = {}
    for number, member in readers.items():
        pieces = next(stored.encoder(member).readings([contexts[number]]))[option]
        read[number] = {
            piece["text"]: piece for piece in pieces if piece["kept"] and piece["kind"] != "passage"
        }
    distinct = {text: piece for pieces in read.values() for text, piece in pieces.items()}
    gatherer = Gatherer(stored.run, available_cpus())
    scores = {number: list(stored.member_scores(number)) * (len(distinct) + 1) for number in members}
    for number, member in readers.items():
        is_shared = member["settings"]["form"]["prompt"] is not None
        variants = [
            _without(contexts[number], None if is_shared else option, read[number], text)
            for text in (None, *read[number])
        ]
        whole, *others = LoadedMember(member, gatherer).score(variants)
        changed = dict(zip(read[number], others, strict=True))
        scores[number] = [whole, *(changed.get(text, whole) for text in distinct)]
    before, *after = (softmax(logits)[option] for logits in vote(stored.run.summary, dict(scores)))
    found = (
        Influence(piece["kind"], piece["source"], text, float(before - chance))
        for (text, piece), chance in zip(distinct.items(), after, strict=True)
    )
    return sorted(found, key=lambda influence: -influence.drop)


def _without(context: Row, option: int | None, read: dict[str, Row], left_out: str | None) -> Row:
    """The context as far as it was read, less one text: for `option`, or for all if they share a prompt."""

    def trimmed(pieces: list[Row]) -> list[Row]:
        kept = (piece for piece in pieces if piece["text"] in read and piece["text"] != left_out)
        return [piece | {"text": piece["text"][: read[piece["text"]]["kept"]]} for piece in kept]

    evidence = [
        trimmed(own) if option in (None, index) else own for index, own in enumerate(context["evidence"])
    ]
    return context | {"evidence": evidence}
