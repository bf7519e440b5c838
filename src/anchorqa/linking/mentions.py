"""Parses the questions and options of a split once, for all linkers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from anchorqa.linking.passages import MENTIONS, Question
from anchorqa.linking.phrases import load_parser, parse
from anchorqa.questions import schema
from anchorqa.questions.schema import QUESTIONS
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows

if TYPE_CHECKING:
    from spacy.language import Language


def parse_questions(nlp: "Language", rows: Sequence[schema.Question]) -> Iterator[Question]:
    passages = parse(nlp, (text for row in rows for text in [row["question"], *row["options"]]))
    for row in rows:
        question, *options = [next(passages) for _ in range(1 + len(row["options"]))]
        yield Question(row["id"], row["labels"], question, options)


def main(questions: Path, model: Path, output: Path) -> None:
    rows = list(read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]))
    counts: Counter[str] = Counter()
    progress = Progress("Finding mentions", "questions", len(rows))

    def parsed() -> Iterator[Row]:
        for question in parse_questions(load_parser(model), rows):
            counts.update(questions=1, spans=sum(len(passage.spans) for _, passage in question.parts))
            progress.advance()
            yield asdict(question)

    write_rows(output, MENTIONS, parsed(), counts)


if __name__ == "__main__":
    run(main)
