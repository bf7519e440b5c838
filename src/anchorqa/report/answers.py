"""Writes an ensemble's answers for a spreadsheet, each with the sentence that it rests on, if any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchorqa import paths
from anchorqa.answering.claims import Case
from anchorqa.answering.finished import Finished
from anchorqa.answering.judge import Judge
from anchorqa.answering.stored import Stored
from anchorqa.contexts.hops.followed import followed_among
from anchorqa.contexts.schema import document_of, quotation
from anchorqa.evaluation.coverage import CITATIONS, CitationRow
from anchorqa.evaluation.schema import AnswerRow, probabilities_of
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.questions.schema import Question
from anchorqa.runtime.files import write_text
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows, write_rows

HEADER = [
    "id",
    "group",
    "question",
    "answer",
    "key",
    "right",
    "confidence",
    "evidence",
    "document",
    "section",
    "covered",
    "chain",
]
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not take the file for UTF-8


@dataclass(frozen=True)
class Settings:
    name: str  # NAME or dev/NAME


def citations(judge: Judge | None, cases: Sequence[Case]) -> Iterator[CitationRow]:
    for case, passage in zip(cases, judge.cite(cases) if judge else [None] * len(cases), strict=True):
        yield {
            "id": case.question["id"],
            "covered": bool(passage) if judge or not case.passages else None,
            "evidence": quotation(passage) if passage else None,
            "document": document_of(passage) or passage["source"] if passage else None,
            "section": passage.get("section") if passage else None,
            "chain": list(map(str, followed_among(case.passages))),
        }


def chosen_texts(question: Question, answer: AnswerRow) -> str:
    """Options that tie are all named."""
    options = dict(zip(question["labels"], question["options"], strict=True))
    return " / ".join(options[label] for label in answer["prediction"].split(";") if label)


def cells(question: Question, answer: AnswerRow, cited: CitationRow) -> list[object]:
    """Those under `HEADER`."""
    probabilities = probabilities_of(answer)
    return [
        question["id"],
        question["group"],
        question["question"],
        chosen_texts(question, answer),
        question["options"][question["labels"].index(question["answer"])] if question["answer"] else None,
        None if answer["credit"] is None else {0.0: "no", 1.0: "yes"}.get(answer["credit"], "tied"),
        None if probabilities is None else round(float(probabilities.max()), 3),
        cited["evidence"],
        cited["document"],
        cited["section"],
        {True: "true", False: "false", None: None}[cited["covered"]],
        "\n".join(cited.get("chain") or ()) or None,
    ]


def computed_rows(results: Path, name: str) -> list[dict[str, object]]:
    """The rows of a finished run's CSV, from the tables behind it, since users edit the CSV itself."""
    stored = Stored(Finished.load(results, name))
    cited = read_rows(paths.within(results, paths.answers(name, ".parquet")), CITATIONS)
    return [
        dict(zip(HEADER, row, strict=True)) for row in map(cells, stored.questions, stored.answers, cited)
    ]


def main(settings: Settings, results: Path, output: Path, threads: int) -> None:
    stored = Stored(Finished.load(results, settings.name))
    cited = list(citations(Judge.of(stored.run, threads), stored.cases()))
    write_rows(output.with_suffix(".parquet"), CITATIONS, cited)
    rows = map(cells, stored.questions, stored.answers, cited)
    write_text(output, BYTE_ORDER_MARK + to_csv([HEADER, *rows]))


if __name__ == "__main__":
    run(main)
