"""Writes an ensemble's answers for a spreadsheet, each with the sentences that it rests on, if any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchorqa import paths
from anchorqa.answering.checking import Checked, check_answers, verifier_of
from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.finished import Finished
from anchorqa.answering.readings import Case
from anchorqa.answering.stored import Stored
from anchorqa.answering.voting import Scorers
from anchorqa.contexts.hops.followed import followed_among
from anchorqa.contexts.schema import Passage, document_of, quotation
from anchorqa.evaluation.coverage import CITATIONS, CitationRow, Quote, place_of
from anchorqa.evaluation.schema import AnswerRow, probabilities_of
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.questions.schema import OWN_COLUMNS, Question, is_short
from anchorqa.reader.verification.claims import Finding, Label
from anchorqa.runtime.files import write_text
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows, write_rows

Cells = dict[str, object]

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not take the file for UTF-8
_BOOLEANS = {True: "true", False: "false", None: None}


@dataclass(frozen=True)
class Settings:
    name: str  # NAME or dev/NAME


def citations(
    finished: Finished, cases: Sequence[Case], threads: int, hardware: Hardware | None = None
) -> Iterator[CitationRow]:
    verifier = verifier_of(finished, Scorers(Gatherer(finished, threads), hardware))
    unchecked = [Checked(Finding(Label.NOT_STATED))] * len(cases)
    for case, (answer, against_key) in zip(
        cases, check_answers(verifier, cases) if verifier else unchecked, strict=True
    ):
        is_known = verifier or not case.passages
        quotes = list(map(_quote, answer.sentences))
        cited = quotes if answer.label == Label.SUPPORTED else []
        yield {
            "id": case.question["id"],
            "covered": bool(cited) if is_known else None,
            "evidence": "\n".join(quote["text"] for quote in cited) or None,
            "document": _lines([quote["document"] for quote in cited]),
            "section": _lines([quote["section"] or "" for quote in cited]),
            "chain": list(map(str, followed_among(case.passages))),
            "verdict": answer.label.value if is_known else None,
            "support": answer.support,
            "quotes": quotes,
            "against_key": list(map(_quote, against_key)) if is_known and case.question["answer"] else None,
        }


def _quote(sentence: Passage) -> Quote:
    document = document_of(sentence) or sentence["source"]
    return {"text": quotation(sentence), "document": document, "section": sentence.get("section")}


def _lines(values: list[str]) -> str | None:
    return "\n".join(values if len(set(values)) > 1 else values[:1]) or None


def texts_of(question: Question, labels: str | None) -> str | None:
    """Of a prediction or a key. Options that tie are all named."""
    if labels is None or is_short(question["options"]):
        return labels
    options = dict(zip(question["labels"], question["options"], strict=True))
    between = " / " if question.get("choose") is None else "\n"
    return between.join(options[label] for label in labels.split(";") if label)


def cells(question: Question, answer: AnswerRow, cited: CitationRow) -> Cells:
    probabilities = probabilities_of(answer)
    against_key = cited.get("against_key")
    return {
        "id": question["id"],
        "group": question["group"],
        "question": question["question"],
        "answer": texts_of(question, answer["prediction"]),
        "key": texts_of(question, question["answer"]),
        "right": None if answer["credit"] is None else {0.0: "no", 1.0: "yes"}.get(answer["credit"], "tied"),
        "confidence": None if probabilities is None else round(float(probabilities.max()), 3),
        "evidence": cited["evidence"],
        "document": cited["document"],
        "section": cited["section"],
        "covered": _BOOLEANS[cited["covered"]],
        "chain": "\n".join(cited.get("chain") or ()) or None,
        "letter": None if is_short(question["options"]) else answer["prediction"].replace(";", ", "),
        "verdict": cited.get("verdict"),
        "doubtful_key": _BOOLEANS[None if against_key is None else bool(against_key)],
        "against_key": "\n".join(f"{place_of(it)}: “{it['text']}”" for it in against_key or ()) or None,
    }


def table_rows(stored: Stored, cited: Sequence[CitationRow]) -> list[Cells]:
    """All have the same columns: ours, then the options, and then the user's own."""
    rows = list(map(cells, stored.questions, stored.answers, cited))
    if any(answer.get("f1") is not None for answer in stored.answers):
        _add_columns(rows, [{"f1": it.get("f1") and round(it["f1"] or 0, 3)} for it in stored.answers], "")
    _add_columns(rows, list(map(_options, stored.questions)), "option ")
    summary = stored.run.summary
    if (table := stored.run.place_of(paths.own_columns(summary.dataset, summary.split))).exists():
        own = read_rows(table, OWN_COLUMNS)
        _add_columns(rows, [dict(zip(row["names"], row["cells"], strict=True)) for row in own], "your ")
    return rows


def _options(question: Question) -> Cells:
    return (
        {}
        if is_short(question["options"])
        else dict(zip(question["labels"], question["options"], strict=True))
    )


def _add_columns(rows: list[Cells], added: Sequence[Cells], prefix: str) -> None:
    """A name that is taken gets the `prefix`."""
    for name in dict.fromkeys(name for new in added for name in new):
        free_name = prefix + name if name in rows[0] else name
        for row, new in zip(rows, added, strict=True):
            row[free_name] = new.get(name)


def computed_rows(results: Path, name: str) -> list[Cells]:
    """The rows of a finished run's CSV, from the tables behind it, since users edit the CSV itself."""
    cited = read_rows(paths.within(results, paths.answers(name, ".parquet")), CITATIONS)
    return table_rows(Stored(Finished.load(results, name)), list(cited))


def main(
    settings: Settings, results: Path, output: Path, threads: int, hardware: Hardware | None = None
) -> None:
    stored = Stored(Finished.load(results, settings.name))
    cited = list(citations(stored.run, stored.cases(), threads, hardware))
    write_rows(output.with_suffix(".parquet"), CITATIONS, cited)
    rows = table_rows(stored, cited)
    write_text(output, BYTE_ORDER_MARK + to_csv([rows[0], *(row.values() for row in rows)]))


if __name__ == "__main__":
    run(main)
