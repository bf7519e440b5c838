"""What a member read of the evidence that it was given."""

from collections.abc import Iterable, Sequence

from anchorqa.answering.claims import Case
from anchorqa.answering.finished import Finished, Member
from anchorqa.contexts.schema import Context, Passage
from anchorqa.questions.schema import Question
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.sequences import Encoder, ReadPassage, as_read, document
from anchorqa.reader.tokens.shots import pool_for
from anchorqa.reader.tokens.words import WordTokenizer

Reading = list[list[ReadPassage]]  # for each option of a question, the passages of its document


class Readings:
    """Loads each member's tokenizer once, and none of its weights."""

    def __init__(self, run: Finished):
        self.run = run
        self._encoders: dict[int, Encoder] = {}

    def encoder(self, member: Member) -> Encoder:
        """The tokenizer and the budget of a member that has a form."""
        if member.number not in self._encoders:
            self._encoders[member.number] = self._load(member)
        return self._encoders[member.number]

    def of(self, member: Member, contexts: Sequence[Context]) -> list[Reading]:
        if member.step.form:
            return list(self.encoder(member).readings(contexts))
        return [
            [list(map(_whole, document(row, index))) for index in range(len(row["options"]))]
            for row in contexts
        ]

    def _load(self, member: Member) -> Encoder:
        form = member.step.form
        assert form
        tokenizer = WordTokenizer()
        if checkpoint := member.result.checkpoint:
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(self.run.path(checkpoint), trust_remote_code=False)
        if not form.prompt:
            return Encoder(tokenizer, form)
        shots = member.step.files.get("shots")
        return PromptEncoder(tokenizer, form, pool_for(form, self.run.path(shots) if shots else None))


def case_of(question: Question, scores: Sequence[float], readings: Iterable[Reading]) -> Case:
    """The best option, with the text that was read for it. A tie rests on nothing."""
    best, *tied = (number for number, score in enumerate(scores) if score == max(scores))
    passages = [as_read(passage) for reading in readings for passage in reading[best] if passage["kept"]]
    return Case(question, best, [] if tied else passages)


def _whole(passage: Passage) -> ReadPassage:
    """A scorer without a token budget is given every passage uncut."""
    return {**passage, "kept": len(passage["text"]), "tokens": 0, "tokens_kept": 0}
