"""The built-in linker as a kind."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, cast

from pydantic import Field

from anchorqa import paths
from anchorqa.linking.linker import Linker, Tables
from anchorqa.linking.passages import Question
from anchorqa.linking.schema import LinkRow
from anchorqa.linking.settings import CandidateRanking, LinkerKind
from anchorqa.runtime.kind import Place, Values
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Name, SourceFile
from anchorqa.runtime.tables import in_batches

# A batch reads each row group once, and holds its own candidates' vectors.
BATCH_QUESTIONS = 5000


class BuiltInLinker:
    """`tables` are the fields of `Tables`."""

    def __init__(self, settings: CandidateRanking, **tables: Path):
        self.linker = Linker(settings, Tables(**tables))
        self.counts: Counter[str] = Counter()

    def link(self, questions: Iterable[Question]) -> Iterator[LinkRow]:
        progress = Progress("Linking", "questions")
        for batch in in_batches(questions, BATCH_QUESTIONS):
            places = [(question.id, option) for question in batch for option, _ in question.parts]
            by_text = self.linker.link([[question.question, *question.options] for question in batch])
            for (question_id, option), links in zip(places, by_text, strict=True):
                mentions = len({link.start for link in links})
                linked = sum(link.linked for link in links)
                self.counts.update({"linked": linked, "under the floor": mentions - linked})
                for link in links:
                    yield cast(LinkRow, {"id": question_id, "option": option, **link._asdict()})
            self.counts.update(questions=len(batch))
            progress.advance(len(batch))


class BuiltIn(LinkerKind, CandidateRanking):
    kind: Literal["built-in"] = "built-in"
    gold: dict[Name, SourceFile] = Field(default_factory=dict)
    """`{SET: SOURCE}` of gold links: JSONL with `text`, and `mentions` of `start`, `end` and `title`."""

    @staticmethod
    def worker() -> type:
        return BuiltInLinker

    def step_settings(self, place: Place) -> Values:
        settings = self.only(CandidateRanking).model_copy(update={"ignore": sorted(set(self.ignore))})
        return settings.model_dump(mode="json")

    def step_files(self, place: Place) -> dict[str, str]:
        return {table: paths.wiki_table(table, place.wiki) for table in Tables._fields}
