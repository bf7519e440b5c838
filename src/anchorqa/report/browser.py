"""The data of the question browser. Each text is stored once, and named by its number."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from anchorqa.answering.finished import Member
from anchorqa.answering.stored import Stored
from anchorqa.answering.voting import vote
from anchorqa.contexts.schema import citation
from anchorqa.evaluation.coverage import CitationRow, Quote, place_of
from anchorqa.evaluation.result import MemberSummary, Summary
from anchorqa.evaluation.schema import AnswerRow, probabilities_of
from anchorqa.evaluation.scoring import chosen, credits, read_predictions
from anchorqa.evaluation.verdict import has_confidence
from anchorqa.questions.schema import Question, is_short
from anchorqa.reader.tokens.sequences import ReadPassage
from anchorqa.report.closed_book import accuracy_of, baseline_answers, effect_of_evidence
from anchorqa.report.shown import Shown

# Of what the budget cut, the page holds the start. `anchorqa explain` lists every passage.
CUT_PASSAGES = 2
CUT_CHARACTERS = 200
_TEMPERED = "divides each member's scores by its temperature, and adds them up by these weights."
_COMBINATIONS = {
    "none": "takes the mean of the members' scores, each over its temperature, by these weights.",
    "standardised": "puts the members' scores on one scale, and takes their mean by these weights.",
}


class Texts(dict[str, int]):
    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


def linking_effects(stored: Stored) -> np.ndarray | None:
    """Each question's credit from the members that link, less that from the same models without links.

    It is 0 where linking changed nothing that was read, since the members then differ by training alone.
    """
    run = stored.run
    readers = [member for member in run.voters if member.step.evidence]
    linking = [member for member in readers if run.recipe.evidence[str(member.step.evidence)].linker]
    models = {member.result.model for member in linking}
    plain = [member for member in readers if member not in linking and member.result.model in models]
    if not linking or not plain:
        return None
    with_links, without = (
        credits(
            vote(run, {it.number: stored.member_scores(it.number) for it in group}, stored.questions),
            stored.questions,
        )
        for group in (linking, plain)
    )
    differs = [
        bool(stored.links(row["id"])) and one != other
        for row, one, other in zip(
            stored.questions, _texts_read(stored, linking), _texts_read(stored, plain), strict=True
        )
    ]
    return np.nan_to_num(with_links - without) * differs


def _texts_read(stored: Stored, members: list[Member]) -> list[set[tuple[int, str]]]:
    """For each question, the texts of which any of the members read some, each with its option's number."""
    read: list[set[tuple[int, str]]] = [set() for _ in stored.questions]
    for member in {member.result.reader: member for member in members}.values():
        for texts, by_option in zip(read, stored.readings(member), strict=True):
            for option, passages in enumerate(by_option):
                texts.update((option, passage["text"]) for passage in passages if passage["kept"])
    return read


def browser_data(
    stored: Stored, summary: Summary, citations: list[CitationRow], closed_book: Path | None = None
) -> Shown:
    texts = Texts()
    baseline = baseline_answers(stored.answers, closed_book) if closed_book else None
    effects = linking_effects(stored)
    # The order of document, question and option does not change what is cut.
    shown: dict[str, Member] = {}
    for member, *_ in stored.readers_by_input():
        shown.setdefault(member.result.reader, member)
    views = [_view(stored, member, texts) for member in shown.values()]
    votes = list(zip(*(_votes(stored, member) for member in summary.members), strict=True))
    questions = [
        _question(stored, row, answer, texts)
        | {"votes": votes[index], "linking": 0 if effects is None else int(np.sign(effects[index]))}
        | {"evidence": effect_of_evidence(answer, baseline[index]) if baseline else 0}
        | {"closedBook": baseline[index]["prediction"] if baseline else None}
        | _cited(citations[index])
        for index, (row, answer) in enumerate(zip(stored.questions, stored.answers, strict=True))
    ]
    return {
        "members": [member.label for member in stored.run.members],
        "weights": [round(member.voting_weight, 2) for member in summary.members],
        "combination": _combination(summary),
        "comparesLinking": effects is not None,
        "closedBook": closed_book.stem if closed_book and baseline else None,
        "closedBookAccuracy": accuracy_of(baseline) if baseline else None,
        "questions": questions,
        "views": views,
        "texts": list(texts),
    }


def _cited(row: CitationRow) -> Shown:
    def shown(quotes: list[Quote] | None) -> list[list[str]]:
        return [[place_of(quote), quote["text"]] for quote in quotes or ()]

    quotes = row.get("quotes")
    if quotes is None and row["evidence"]:  # an earlier release cited one sentence
        quotes = [{"text": row["evidence"], "document": row["document"] or "", "section": row["section"]}]
    return {
        "covered": row["covered"],
        "cited": shown(quotes),
        "againstKey": shown(row.get("against_key")),
        "chain": row.get("chain") or [],
    }


def _combination(summary: Summary) -> str:
    if summary.logit:
        how = (
            "adds up the members' scores and each option's length, by fitted weights. A member's score can "
            "count against an option; the weight shown is its share in moving the sum."
        )
    else:
        how = _COMBINATIONS.get(summary.calibration, _TEMPERED)
    folds = " This question's weights were fitted without it, and differ a little from these."
    return f"The ensemble {how}{folds * (summary.calibration == 'cross-validated')}"


def _votes(stored: Stored, member: MemberSummary) -> Iterator[Shown]:
    """For each question, the member's choice, its probabilities if it gave any, and what it wrote."""
    predictions = read_predictions(stored.run.path(member.predictions), stored.questions)
    for prediction, row in zip(predictions, stored.questions, strict=True):
        scores = np.array(prediction["scores"])
        percents = (100 * softmax(scores / member.temperature)).round().astype(int).tolist()
        parts = {
            "percents": percents if has_confidence([prediction]) else None,
            "unanswered": prediction.get("unanswered"),
            "reply": prediction.get("reply"),
        }
        choice = "" if parts["unanswered"] else prediction.get("text") or ";".join(chosen(scores, row))
        yield {"choice": choice} | {name: part for name, part in parts.items() if part}


def _question(stored: Stored, row: Question, answer: AnswerRow, texts: Texts) -> Shown:
    probabilities = probabilities_of(answer)
    return {
        "id": row["id"],
        "group": row.get("group"),
        "passage": texts[row["passage"] or ""],
        "question": row["question"],
        "options": row["options"],
        "labels": row["labels"],
        "answer": " / ".join(row.get("answers") or ()) or row["answer"],
        "isShort": is_short(row["options"]),
        "prediction": answer["prediction"],
        "credit": answer["credit"],
        "probabilities": None if probabilities is None else probabilities.round(3).tolist(),
        "unanswered": answer.get("unanswered"),
        "isTrainedOn": bool(answer.get("is_trained_on")),
        "links": [
            {"option": link["option"], "start": link["start"], "end": link["end"], "title": link["title"]}
            for link in stored.links(row["id"])
        ],
    }


def _view(stored: Stored, member: Member, texts: Texts) -> Shown:
    is_shared = member.shares_a_prompt
    documents = [
        [_document(passages, texts) for passages in (by_option[:1] if is_shared else by_option)]
        for by_option in stored.readings(member)
    ]
    return {"reader": member.result.reader, "shared": is_shared, "documents": documents}


def _document(passages: list[ReadPassage], texts: Texts) -> list[Any]:
    """The passages shown, each as kind, citation, what was read and what was cut; and how many are not."""
    shown = []
    cut: dict[str, int] = {}
    for passage in passages:
        kind = passage["kind"]
        text = passage["text"]
        read_to = passage["kept"]
        cut[kind] = cut.get(kind, 0) + (not read_to)
        if read_to or cut[kind] <= CUT_PASSAGES:
            rest = text[read_to : read_to + CUT_CHARACTERS] + "…" * (len(text) > read_to + CUT_CHARACTERS)
            shown.append([texts[part] for part in (kind, citation(passage), text[:read_to], rest)])
    return [shown, len(passages) - len(shown)]
