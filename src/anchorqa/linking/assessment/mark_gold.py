"""Parses a gold set: JSONL with `text` and `mentions`, each with `start`, `end` and `title`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, ValidationError

from anchorqa.linking.assessment.marked import MARKED, Unparsed, marked_rows
from anchorqa.linking.phrases import within_limit
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import write_rows
from anchorqa.sources.opening import reading, source_files


@dataclass(frozen=True)
class Settings:
    member: str | None


class _Mention(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt
    title: str


class _Line(BaseModel):
    text: str
    mentions: list[_Mention]


def gold_texts(path: Path, member: str | None) -> Iterator[Unparsed]:
    for name, stream in source_files(path, member):
        with reading(name):
            lines = list(stream)
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield _gold_text(line, f"{name}, line {number}")


def _gold_text(line: bytes, place: str) -> Unparsed:
    try:
        gold = _Line.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(
            f"{place}: {' '.join(map(str, [*fault['loc'], fault['msg']]))}. "
            f"A line needs 'text', and 'mentions' with 'start', 'end' and 'title'."
        ) from None
    for mention in gold.mentions:
        if not mention.start < mention.end <= len(gold.text):
            raise UserError(f"{place}: {mention.start} to {mention.end} is no span of the text. Correct it.")
    links = [mention.model_dump() | {"title": mention.title.replace("_", " ")} for mention in gold.mentions]
    return Unparsed(place, within_limit(gold.text, place), links)


def main(settings: Settings, gold: Path, model: Path, output: Path) -> None:
    texts = list(gold_texts(gold, settings.member))
    write_rows(output, MARKED, marked_rows(model, texts), {"links": sum(len(text.links) for text in texts)})


if __name__ == "__main__":
    run(main)
