"""What a member read of the evidence that it was given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from anchorqa.answering.finished import Finished, Member
from anchorqa.contexts.schema import Context, Passage
from anchorqa.questions.schema import ANY_NUMBER, Question, is_short
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.sequences import Encoder, ReadPassage, as_read, document
from anchorqa.reader.tokens.shots import pool_for
from anchorqa.reader.tokens.words import WordTokenizer

Reading = list[list[ReadPassage]]  # for each option of a question, the passages of its document


class Case(NamedTuple):
    question: Question
    answers: Sequence[str]  # the texts of the chosen options, or the short answer
    passages: Sequence[Passage]  # as far as they were read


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


def case_of(question: Question, prediction: str, readings: Iterable[Reading]) -> Case:
    """The answer, with the text that was read for it. A tie rests on nothing."""
    if is_short(question["options"]):
        chosen, answers = [0], [prediction]
    else:
        chosen = [question["labels"].index(label) for label in prediction.split(";") if label]
        answers = [question["options"][index] for index in chosen]
    choose = question.get("choose")
    if not prediction or (choose != ANY_NUMBER and len(chosen) > (choose or 1)):
        return Case(question, [], [])
    passages = (passage for reading in readings for index in chosen for passage in reading[index])
    return Case(question, answers, [as_read(passage) for passage in passages if passage["kept"]])


def _whole(passage: Passage) -> ReadPassage:
    """A scorer without a token budget is given every passage uncut."""
    return {**passage, "kept": len(passage["text"]), "tokens": 0, "tokens_kept": 0}
