"""The data of the question browser. Each text is stored once, and named by its number."""

from typing import Any

import numpy as np
from scipy.special import softmax

from anchorqa.answering.finished import Record
from anchorqa.answering.stored import Stored, member_label, shares_a_prompt
from anchorqa.answering.voting import vote, voters
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.evaluation.scoring import chosen, credits
from anchorqa.questions.schema import Question
from anchorqa.reader.sequences import ReadPiece

# Of what the budget cut, the page holds the start. `anchorqa explain` lists every piece.
CUT_PIECES = 2
CUT_CHARACTERS = 200


class Texts(dict[str, int]):
    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


def linking_effects(stored: Stored) -> np.ndarray | None:
    """Each question's credit from the members that link, less that from the readers that do not."""
    run = stored.run
    links = {name: bool(entry["linker"]) for name, entry in run.recipe["evidence"].items()}
    earned = []
    for wanted in (True, False):
        group = [number for number, member in voters(run).items() if links.get(member["evidence"]) is wanted]
        if not group:
            return None
        scores = vote(
            run.summary, {number: stored.member_scores(number) for number in group}, stored.questions
        )
        earned.append(credits(scores, stored.questions))
    return np.nan_to_num(earned[0] - earned[1])


def browser_data(stored: Stored) -> Record:
    texts = Texts()
    effects = linking_effects(stored)
    # The order of document, question and option does not change what is cut.
    shown: dict[str, Record] = {}
    for member, *_ in stored.readers_by_input():
        shown.setdefault(member["reader"], member)
    views = [_view(stored, member, texts) for member in shown.values()]
    questions = [
        _question(stored, row, answer) | {"linking": 0 if effects is None else int(np.sign(effects[index]))}
        for index, (row, answer) in enumerate(zip(stored.questions, stored.answers, strict=True))
    ]
    return {
        "members": [member_label(member) for member in stored.run.members],
        "comparesLinking": effects is not None,
        "questions": questions,
        "views": views,
        "texts": list(texts),
    }


def _question(stored: Stored, row: Question, answer: AnswerRow) -> Record:
    return {
        "id": row["id"],
        "question": row["question"],
        "options": row["options"],
        "labels": row["labels"],
        "answer": row["answer"],
        "prediction": answer["prediction"],
        "credit": answer["credit"],
        "probabilities": softmax(answer["scores"]).round(3).tolist(),
        "votes": [";".join(chosen(np.array(scores), row["labels"])) for scores in answer["member_scores"]],
        "links": [
            {"option": link["option"], "start": link["start"], "end": link["end"], "title": link["title"]}
            for link in stored.links(row["id"])
        ],
    }


def _view(stored: Stored, member: Record, texts: Texts) -> Record:
    is_shared = shares_a_prompt(member)
    documents = [
        [_document(pieces, texts) for pieces in (by_option[:1] if is_shared else by_option)]
        for by_option in stored.readings(member)
    ]
    return {"reader": member["reader"], "shared": is_shared, "documents": documents}


def _document(pieces: list[ReadPiece], texts: Texts) -> list[Any]:
    """The pieces shown, each as kind, source, what was read and what was cut; and how many are not shown."""
    shown = []
    cut: dict[str, int] = {}
    for piece in pieces:
        kind = piece["kind"]
        text = piece["text"]
        read_to = piece["kept"]
        cut[kind] = cut.get(kind, 0) + (not read_to)
        if read_to or cut[kind] <= CUT_PIECES:
            rest = text[read_to : read_to + CUT_CHARACTERS] + "…" * (len(text) > read_to + CUT_CHARACTERS)
            shown.append([texts[part] for part in (kind, piece["source"], text[:read_to], rest)])
    return [shown, len(pieces) - len(shown)]
