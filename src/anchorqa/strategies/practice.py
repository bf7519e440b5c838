"""Self-assessment (Sun et al. 2018): cloze questions generated from a data set's passages."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import spacy

from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_table, write_rows

MAX_TRIES = 10
WORDS_PER_TRY = 30
MAX_SENTENCES = 3
MIN_TOKENS = 6
MAX_TOKENS = 50
MAX_BLANKS = 4
MAX_SPAN = 4
TOKENS_PER_BLANK = 6
LABELS = ["A", "B", "C", "D"]
_DRAWS = 20

Tokens = Sequence[str]


@dataclass(frozen=True)
class Settings:
    seed: int


def draw_span(tokens: Tokens, length: int, rng: random.Random, taken: Sequence[range] = ()) -> range | None:
    """A run of alphabetic tokens that overlaps none of `taken`, if a few draws find one."""
    for _ in range(_DRAWS if length <= len(tokens) else 0):
        start = rng.randint(0, len(tokens) - length)
        span = range(start, start + length)
        if all(tokens[i].isalpha() and not any(i in other for other in taken) for i in span):
            return span
    return None


def draw_blanks(tokens: Tokens, rng: random.Random) -> list[range]:
    blanks: list[range] = []
    for _ in range(rng.randint(1, min(MAX_BLANKS, len(tokens) // TOKENS_PER_BLANK))):
        if span := draw_span(tokens, rng.randint(1, MAX_SPAN), rng, blanks):
            blanks.append(span)
    return sorted(blanks, key=lambda span: span.start)


def distractor(answer: Sequence[Tokens], passage: Tokens, rng: random.Random) -> list[Tokens]:
    """The answer with some of its spans, one at least, replaced by runs of about their length."""
    spans = list(answer)
    for index in rng.sample(range(len(spans)), rng.randint(1, len(spans))):
        if run := draw_span(passage, max(len(spans[index]) + rng.randint(-1, 1), 1), rng):
            spans[index] = passage[run.start : run.stop]
    return spans


def cloze(sentences: Sequence[Tokens], rng: random.Random) -> Row | None:
    chosen = rng.sample(sentences, rng.randint(1, min(MAX_SENTENCES, len(sentences))))
    tokens = [token for sentence in chosen for token in sentence]
    if not MIN_TOKENS <= len(tokens) <= MAX_TOKENS or not (blanks := draw_blanks(tokens, rng)):
        return None
    answer: list[Tokens] = [tokens[span.start : span.stop] for span in blanks]
    passage = [token for sentence in sentences for token in sentence]
    fillings = [answer, *(distractor(answer, passage, rng) for _ in LABELS[1:])]
    options = [", ".join(" ".join(span) for span in filling) for filling in fillings]
    if len({option.lower() for option in options}) < len(options):
        return None
    for span in reversed(blanks):
        tokens[span.start : span.stop] = ["_"]
    shuffled = rng.sample(options, len(options))
    key = LABELS[shuffled.index(options[0])]
    return {"question": " ".join(tokens), "options": shuffled, "labels": LABELS, "answer": key}


def practice_questions(sentences: Sequence[Tokens], rng: random.Random, counts: Counter[str]) -> list[Row]:
    words = sum(token.isalnum() for sentence in sentences for token in sentence)
    questions: dict[str, Row] = {}
    for _ in range(min(MAX_TRIES, words // WORDS_PER_TRY)):
        row = cloze(sentences, rng)
        if row is None:
            counts["dropped as unfit"] += 1
        elif questions.setdefault(row["question"], row) is not row:
            counts["dropped as a repeat"] += 1
    return list(questions.values())


def main(settings: Settings, questions: Path, output: Path) -> None:
    passages = read_table(questions, QUESTIONS, ["passage"])["passage"].drop_null().unique().to_pylist()
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    rng = random.Random(settings.seed)
    counts: Counter[str] = Counter()

    def rows() -> Iterator[Question]:
        for doc in nlp.pipe(passages):
            sentences = [[token.text for token in sentence if not token.is_space] for sentence in doc.sents]
            for row in practice_questions(sentences, rng, counts):
                counts["questions"] += 1
                yield cast(Question, row | {"id": f"practice-{counts['questions']}", "passage": doc.text})
        if not counts["questions"]:
            raise UserError(f"{questions} has no passage to make questions from. Turn self_assessment off.")

    write_rows(output, QUESTIONS, rows(), counts)


if __name__ == "__main__":
    run(main)
