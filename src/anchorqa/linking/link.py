"""Links the mentions of a split with the built-in linker."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from anchorqa.linking.linker import Linker, Settings, Tables
from anchorqa.linking.passages import Question, read_questions
from anchorqa.linking.schema import LINKS
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, write_rows

# A batch reads each row group once, and holds its own candidates' vectors.
BATCH_QUESTIONS = 5000


def link_rows(linker: Linker, questions: Iterator[Question], counts: Counter[str]) -> Iterator[Row]:
    progress = Progress("Linking", "questions")
    while batch := list(islice(questions, BATCH_QUESTIONS)):
        places = [(question.id, option) for question in batch for option, _ in question.parts]
        found = linker.link([[question.question, *question.options] for question in batch])
        for (question_id, option), links in zip(places, found, strict=True):
            mentions, linked = len({link.start for link in links}), sum(link.linked for link in links)
            counts.update({"linked": linked, "under the floor": mentions - linked})
            yield from ({"id": question_id, "option": option, **link._asdict()} for link in links)
        counts.update(questions=len(batch))
        progress.advance(len(batch))


def main(settings: Settings, mentions: Path, tables: list[Path], output: Path) -> None:
    linker = Linker(settings, Tables(*tables))
    counts: Counter[str] = Counter()
    write_rows(output, LINKS, link_rows(linker, read_questions(mentions), counts), counts)


if __name__ == "__main__":
    run(main)
