"""`anchorqa explain`: everything between one question and its answer."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from anchorqa.answering.finished import Record
from anchorqa.answering.influence import influences
from anchorqa.answering.stored import Stored, member_label
from anchorqa.commands.candidates import show_candidates
from anchorqa.commands.terminal import heading, say, shortened, table
from anchorqa.evaluation.scoring import chosen
from anchorqa.runtime.tables import Row


def explain(stored: Stored) -> None:
    (question,), (answer,) = stored.questions, stored.answers
    say(f"{question['id']}: {question['question']}\n", "bold")
    table(["", "Option", "Probability", ""], _options(question, answer))
    heading("Votes (the ensemble averages logits; it does not count votes)")
    table(["Member", "Weight", "Vote", *question["labels"]], _votes(stored))
    for path, candidates in stored.candidates.items():
        heading(f"Mentions and candidates ({path})")
        show_candidates(candidates[question["id"]])
    for members in stored.readers_by_input():
        _show_reading(stored, members)
    best = int(np.argmax(answer["scores"]))
    if found := influences(stored, best):
        heading(f"What mattered: the probability of {question['labels'][best]} without each piece")
        rows = ((f"{-100 * it.drop:+.1f}", it.kind, it.source, shortened(it.text)) for it in found)
        table(["Change, % points", "Kind", "From", "Text"], rows)


def _options(question: Row, answer: Row) -> Iterator[list[str]]:
    picks = answer["prediction"].split(";")
    for label, text, chance in zip(
        question["labels"], question["options"], softmax(answer["scores"]), strict=True
    ):
        notes = ["chosen"] * (label in picks) + ["the key"] * (label == answer["answer"])
        yield [label, text, f"{chance:6.1%}", ", ".join(notes)]


def _votes(stored: Stored) -> Iterator[list[str]]:
    for number, member in enumerate(stored.run.members):
        (scores,) = stored.member_scores(number)
        pick = ";".join(chosen(scores, stored.questions[0]["labels"]))
        chances = (f"{chance:.1%}" for chance in softmax(scores / member["temperature"]))
        yield [member_label(member), f"{member['voting_weight']:.2f}", pick, *chances]


def _show_reading(stored: Stored, members: list[Record]) -> None:
    encoder, (context,) = stored.encoder(members[0]), stored.contexts(members[0])
    (example,), readings = encoder.encode([context]), next(encoder.readings([context]))
    titles = ["all options"] if example.shared else [f"option {label}" for label in context["labels"]]
    for title, sequence, pieces in zip(titles, example.sequences, readings, strict=False):
        heading(f"What {'; '.join(map(member_label, members))} saw for {title}")
        ids = sequence.ids[: example.shared or None]
        say(encoder.tokenizer.decode(ids), "cyan")
        say(f"{len(ids)} tokens read, {sequence.cut} cut.", "dim")
        if pieces:
            table(["Kind", "From", "Tokens read", "Text"], map(_piece, pieces))


def _piece(piece: Row) -> list[str]:
    read, cut = piece["text"][: piece["kept"]], piece["text"][piece["kept"] :]
    text = f"{read} ⟦cut: {shortened(cut, 160)}⟧".strip() if cut else read
    return [piece["kind"], piece["source"], f"{piece['tokens_kept']} of {piece['tokens']}", text]
