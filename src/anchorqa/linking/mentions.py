"""Parses the questions and options of a split once, for all linkers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from anchorqa.linking.passages import MENTIONS, Question
from anchorqa.linking.phrases import load_parser, parse, within_limit
from anchorqa.questions.schema import QUESTIONS
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows


def main(questions: Path, model: Path, output: Path) -> None:
    rows = list(read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]))
    texts = [
        within_limit(text, f"{questions}: question {row['id']}")
        for row in rows
        for text in [row["question"], *row["options"]]
    ]
    passages = parse(load_parser(model), texts)
    counts: Counter[str] = Counter()
    progress = Progress("Finding mentions", "questions", len(rows))

    def parsed() -> Iterator[Row]:
        for row in rows:
            question, *options = [next(passages) for _ in range(1 + len(row["options"]))]
            counts.update(questions=1, spans=sum(len(passage.spans) for passage in [question, *options]))
            progress.advance()
            yield asdict(Question(row["id"], row["labels"], question, options))

    write_rows(output, MENTIONS, parsed(), counts)


if __name__ == "__main__":
    run(main)
