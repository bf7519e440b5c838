"""`anchorqa explain`: everything between one question and its answer."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from anchorqa.answering.finished import Member
from anchorqa.answering.influence import influences
from anchorqa.answering.stored import Stored
from anchorqa.commands.candidates import show_candidates
from anchorqa.commands.terminal import heading, say, shortened, table
from anchorqa.contexts.hops.followed import followed_among
from anchorqa.contexts.schema import citation
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.evaluation.scoring import chosen
from anchorqa.evaluation.verdict import has_confidence
from anchorqa.questions.schema import Question, is_short
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.sequences import ReadPassage


def explain(stored: Stored) -> None:
    (question,) = stored.questions
    (answer,) = stored.answers
    say(f"{question['id']}: {question['question']}\n", "bold")
    if is_short(question["options"]):
        say(f"Answer: {answer['prediction']}\nKey: {' / '.join(question.get('answers') or ['none'])}")
    else:
        table(["", "Option", "Probability", ""], _options(question, answer))
    heading("Votes (the ensemble adds up weighted scores; it does not count votes)")
    table(["Member", "Weight", "Vote", *question["labels"]], _votes(stored))
    for path, candidates in stored.candidates.items():
        heading(f"Mentions and candidates ({path})")
        show_candidates(candidates[question["id"]])
    if chain := followed_among(stored.cases()[0].passages):
        heading("Links that were followed")
        say("\n".join(map(str, chain)))
    for members in stored.readers_by_input():
        step = members[0].step
        if step.first_predictions and not step.is_asked_after(stored.predictions(step.first_predictions)[0]):
            heading(f"{_labels(members)} was not asked, since the reader that answers first was sure")
        elif not step.form:
            _show_evidence(stored, members)
        elif members[0].result.checkpoint:
            _show_reading(stored, members)
        else:
            _show_request(stored, members)
    _show_replies(stored)
    best = int(np.argmax(answer["scores"]))
    if not answer.get("is_bare") and (mattered := influences(stored, best)):
        heading(f"What mattered: the probability of {question['labels'][best]} without each passage")
        rows = (
            (f"{-100 * drop:+.1f}", kind, source, shortened(text)) for kind, source, text, drop in mattered
        )
        table(["Change, % points", "Kind", "From", "Text"], rows)


def _options(question: Question, answer: AnswerRow) -> Iterator[list[str]]:
    picks = answer["prediction"].split(";")
    chances = _chances(answer["scores"], not answer.get("is_bare"))
    for label, text, chance in zip(question["labels"], question["options"], chances, strict=True):
        notes = {"chosen": label in picks, "the key": label in (answer["answer"] or "").split(";")}
        yield [label, text, chance, ", ".join(note for note, applies in notes.items() if applies)]


def _votes(stored: Stored) -> Iterator[list[str]]:
    for member in stored.run.members:
        (scores,) = stored.member_scores(member.number)
        (vote,) = stored.predictions(member.result.predictions)
        pick = vote.get("unanswered") or vote.get("text") or ";".join(chosen(scores, stored.questions[0]))
        chances = _chances(scores / member.result.temperature, has_confidence([vote]))
        yield [member.label, f"{member.result.voting_weight:.2f}", pick, *chances]


def _chances(logits: ArrayLike, has_any: bool) -> list[str]:
    return [f"{chance:6.1%}" if has_any else "" for chance in softmax(logits)]


def _show_replies(stored: Stored) -> None:
    for member in stored.run.members:
        (prediction,) = stored.predictions(member.result.predictions)
        if reply := prediction.get("reply"):
            heading(f"What {member.label} replied")
            say(reply, "cyan")


def _labels(members: list[Member]) -> str:
    return "; ".join(member.label for member in members)


def _show_reading(stored: Stored, members: list[Member]) -> None:
    encoder = stored.encoder(members[0])
    (context,) = stored.contexts(members[0])
    (example,) = encoder.encode([context])
    (readings,) = encoder.readings([context])
    titles = ["all options"] if example.shared else [f"option {label}" for label in context["labels"]]
    for title, sequence, passages in zip(titles, example.sequences, readings, strict=False):
        heading(f"What {_labels(members)} saw for {title}")
        ids = sequence.ids[: example.shared or None]
        say(encoder.tokenizer.decode(ids), "cyan")
        say(f"{len(ids)} tokens read, {sequence.cut} cut.", "dim")
        if passages:
            table(["Kind", "From", "Tokens read", "Text"], map(_passage, passages))


def _show_request(stored: Stored, members: list[Member]) -> None:
    """For a model behind a server."""
    encoder = stored.encoder(members[0])
    assert isinstance(encoder, PromptEncoder)
    (context,) = stored.contexts(members[0])
    conversation = next(encoder.conversations([context]))[0]
    heading(f"What {_labels(members)} was sent")
    if encoder.prompt.chat:
        for message in conversation.messages(encoder.prompt.system):
            say(f"{message['role']}: {message['content']}", "cyan")
    else:
        say(conversation.text(), "cyan")
    say(f"{conversation.cut} words and marks cut.", "dim")
    if passages := next(encoder.readings([context]))[0]:
        table(["Kind", "From", "Words read", "Text"], map(_passage, passages))


def _show_evidence(stored: Stored, members: list[Member]) -> None:
    """For a scorer without a token budget."""
    (readings,) = stored.readings(members[0])
    for label, passages in zip(stored.questions[0]["labels"], readings, strict=True):
        if passages:
            heading(f"What {_labels(members)} was given for option {label}")
            table(
                ["Kind", "From", "Text"],
                ((passage["kind"], citation(passage), passage["text"]) for passage in passages),
            )


def _passage(passage: ReadPassage) -> list[str]:
    read = passage["text"][: passage["kept"]]
    cut = passage["text"][passage["kept"] :]
    text = f"{read} ⟦cut: {shortened(cut, 160)}⟧".strip() if cut else read
    return [passage["kind"], citation(passage), f"{passage['tokens_kept']} of {passage['tokens']}", text]
