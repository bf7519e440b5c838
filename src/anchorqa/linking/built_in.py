"""Links the mentions of a split with the built-in linker."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from anchorqa.linking.linker import Linker, Tables
from anchorqa.linking.passages import Question, read_questions
from anchorqa.linking.schema import LINKS, LinkRow
from anchorqa.linking.settings import CandidateRanking
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import in_batches, write_rows

# A batch reads each row group once, and holds its own candidates' vectors.
BATCH_QUESTIONS = 5000


def link_rows(linker: Linker, questions: Iterable[Question], counts: Counter[str]) -> Iterator[LinkRow]:
    progress = Progress("Linking", "questions")
    for batch in in_batches(questions, BATCH_QUESTIONS):
        places = [(question.id, option) for question in batch for option, _ in question.parts]
        by_text = linker.link([[question.question, *question.options] for question in batch])
        for (question_id, option), links in zip(places, by_text, strict=True):
            mentions = len({link.start for link in links})
            linked = sum(link.linked for link in links)
            counts.update({"linked": linked, "under the floor": mentions - linked})
            for link in links:
                yield cast(LinkRow, {"id": question_id, "option": option, **link._asdict()})
        counts.update(questions=len(batch))
        progress.advance(len(batch))


class BuiltInLinker:
    """As a step of a recipe. `tables` are the fields of `Tables`."""

    def __init__(self, settings: CandidateRanking, **tables: Path):
        self.linker = Linker(settings, Tables(**tables))
        self.counts: Counter[str] = Counter()

    def link(self, questions: Iterable[Question]) -> Iterator[LinkRow]:
        return link_rows(self.linker, questions, self.counts)


def main(settings: CandidateRanking, mentions: Path, tables: list[Path], output: Path) -> None:
    linker = BuiltInLinker(settings, **dict(zip(Tables._fields, tables, strict=False)))
    write_rows(output, LINKS, linker.link(read_questions(mentions)), linker.counts)


if __name__ == "__main__":
    run(main)
