"""The scorer that asks a model behind an OpenAI-compatible address."""

import logging
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from anchorqa.contexts.schema import Context
from anchorqa.questions.schema import is_short
from anchorqa.reader.predictions import BY_LIKELIHOOD, CUT_SHORT, FILTERED, SERVED_BY, TOO_LONG, Prediction
from anchorqa.reader.servers.asking import Asker, check_whole_prompt_was_read, letter_request
from anchorqa.reader.servers.client import Fields, RefusedError, Reply, ServerClient
from anchorqa.reader.servers.identity import present_models_folder
from anchorqa.reader.servers.kept import kept_or_asked
from anchorqa.reader.servers.replies import (
    Reading,
    ending_log_probabilities,
    is_filtered,
    read_letter,
    read_letters,
    whole_text,
    why_no_answer,
    with_fewer_lists,
)
from anchorqa.reader.servers.settings import ServerScoring
from anchorqa.reader.short_answers import short_answer
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.shots import pool_for
from anchorqa.reader.tokens.words import WordTokenizer
from anchorqa.reader.views import combined
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Hardware

log = logging.getLogger(__name__)

CHAT_TOKENS = 8192  # room to think. A model that does not think stops by itself
PLAIN_TOKENS = 8  # plain text does not stop, and gives its letter at once
ASKING_FOR_SEVERAL = "If several options are right, give all their letters, with commas between them."


class ServerScorer:
    def __init__(
        self,
        settings: ServerScoring,
        hardware: Hardware,
        shots: Path | None = None,
        kept_replies: Path | None = None,
        progress_label: str | None = None,
    ):
        self.settings = settings
        self.client = ServerClient(settings, hardware)
        self.asker = Asker(self.client, settings.request)
        self.encoder = PromptEncoder(WordTokenizer(), settings.form, pool_for(settings.form, shots))
        self.prompt = self.encoder.prompt
        self.counts = self.encoder.counts
        self.requests = hardware.requests
        self.kept_replies = kept_replies
        self.progress_label = progress_label
        self._grown: set[str] = set()  # the questions whose options made their prompts longer

    def score(self, contexts: Sequence[Context]) -> Iterator[Prediction]:
        questions = list(map(self._with_instruction, contexts, self.encoder.conversations(contexts)))
        conversations = [view for views in questions for view in views]
        self._grown = {row["id"] for row in contexts if self.encoder.growth(row["options"])}
        progress = Progress(self.progress_label, "questions", len(questions))
        predictions = []
        with closing(self._replies(conversations, self._present_models_folder())) as replies:
            for row, views in zip(contexts, questions, strict=True):
                predictions.append(self._prediction(row, views, list(islice(replies, len(views)))))
                progress.advance()
        if len(conversations) > 1:
            self._present_models_folder()  # refuses a model that was changed meanwhile
        if cut := sum(row["unanswered"] == CUT_SHORT for row in predictions):
            log.warning(
                "%d questions have no answer, since the reply was cut short. Raise max_tokens in the "
                "reader's 'request', or give the served model a longer context.",
                cut,
            )
        yield from predictions

    def log_odds_of_yes(self, questions: Sequence[str]) -> list[float]:
        """A reply without an answer says nothing either way."""
        text = "{}\nA. Yes\nB. No\nAnswer with the right option's letter alone.".format
        asked = [Conversation("", [], text(question), ["A", "B"], 0) for question in questions]
        ask = partial(self._ask_for_letter, self._present_models_folder())
        with ThreadPoolExecutor(self.requests) as pool:
            readings = [read_letter(reply["choice"], "AB", Counter()) for (reply,) in pool.map(ask, asked)]
        return [yes - no for (yes, no), *_ in readings]

    def _with_instruction(self, row: Context, views: list[Conversation]) -> list[Conversation]:
        if row.get("choose") is None or not self.prompt.chat:
            return views
        return [replace(view, asked=f"{view.asked}\n{ASKING_FOR_SEVERAL}") for view in views]

    def _present_models_folder(self) -> Path | None:
        return self.kept_replies and present_models_folder(self.client, self.kept_replies)

    def _prediction(self, row: Context, views: list[Conversation], replies: list[list[Reply]]) -> Prediction:
        """From the views that were answered. Likelihoods need them all, since PMI subtracts the last."""
        if is_short(row["options"]):
            return self._short_answer(views[0], replies[0])
        readings = list(map(partial(self._reading, row), views, replies))
        answered = [reading for reading in readings if not reading.unanswered]
        by_letter = self.prompt.score == "letter"
        if answered and (by_letter or len(answered) == len(readings)):
            scores = np.array([reading.scores for reading in answered])
            prediction = combined(views[0].id, scores, self.prompt, self.counts)
            prediction["unanswered"] = None
            prediction["is_bare"] = any(reading.is_bare for reading in answered)
        else:
            failed = next(reading for reading in readings if reading.unanswered)
            prediction = {"id": views[0].id, "scores": failed.scores, "unanswered": failed.unanswered}
        prediction["reply"] = (
            whole_text(replies[0][0]["choice"]) or None if by_letter and replies[0] else None
        )
        return prediction

    def _short_answer(self, conversation: Conversation, replies: list[Reply]) -> Prediction:
        self._count(replies)
        choice = replies[0]["choice"]
        prediction = short_answer(conversation.id, whole_text(choice)) | {"reply": whole_text(choice) or None}
        reason = why_no_answer(choice)
        return prediction | {"text": None, "unanswered": reason} if reason else prediction

    def _count(self, replies: list[Reply]) -> None:
        for reply in replies:
            self.counts.update(reply["adaptations"])
            if not is_filtered(reply["choice"]):
                self.counts[SERVED_BY + (reply["model"] or self.settings.model)] += 1

    def _reading(self, row: Context, conversation: Conversation, replies: list[Reply]) -> Reading:
        if not replies:
            return Reading([0.0] * len(conversation.replies), TOO_LONG)
        self._count(replies)
        if self.prompt.score == "letter":
            read = read_letter if row.get("choose") is None else read_letters
            return read(replies[0]["choice"], conversation.replies, self.counts)
        return self._likelihoods(conversation, replies)

    def _replies(
        self, conversations: list[Conversation], folder: Path | None
    ) -> Generator[list[Reply], None, None]:
        ask = partial(self._ask, folder)
        # The first goes alone: it shows what the server can do, and lets it keep what the prompts share.
        yield from map(ask, conversations[:1])
        pool = ThreadPoolExecutor(self.requests)
        try:
            yield from pool.map(ask, conversations[1:])
        finally:
            pool.shutdown(cancel_futures=True)

    def _ask(self, folder: Path | None, conversation: Conversation) -> list[Reply]:
        """No reply, if the server refuses or cuts a prompt that is longer than the others."""
        is_written = self.prompt.score == "letter" or is_short(conversation.replies)
        ask = self._ask_for_letter if is_written else self._ask_for_echoes
        try:
            return ask(folder, conversation)
        except RefusedError:
            if conversation.id not in self._grown:
                raise
            return []

    def _ask_for_letter(self, folder: Path | None, conversation: Conversation) -> list[Reply]:
        usual_limit = (
            CHAT_TOKENS if self.prompt.chat else PLAIN_TOKENS * (3 if is_short(conversation.replies) else 1)
        )
        limit = None if "max_completion_tokens" in self.settings.request else usual_limit
        fields = letter_request(conversation, self.prompt.system, self.prompt.chat, limit)
        return [kept_or_asked(folder, fields, self._letter_reply)]

    def _letter_reply(self, fields: Fields) -> Reply:
        reply = self.asker.ask(fields)
        reply["choice"] = with_fewer_lists(reply["choice"])
        return reply

    def _ask_for_echoes(self, folder: Path | None, conversation: Conversation) -> list[Reply]:
        replies = []
        for option in conversation.replies:
            fields = {
                "prompt": f"{conversation.text()} {option}",
                "echo": True,
                "logprobs": 1,
                "temperature": 0,
            }
            replies.append(kept_or_asked(folder, fields, partial(self._echo, option)))
        return replies

    def _echo(self, option: str, fields: Fields) -> Reply:
        body = fields | self.settings.request | {"max_tokens": 1}
        reply = self.client.send(body)
        if (
            not is_filtered(reply["choice"])
            and ending_log_probabilities(reply["choice"], f" {option}") is None
        ):
            raise UserError(
                f"{self.settings.url} gives no log-probabilities for a prompt, as vLLM does and Ollama "
                f"and llama.cpp do not. Set the reader's prompt.score to 'letter'."
            )
        check_whole_prompt_was_read(self.client, body, reply)
        return reply

    def _likelihoods(self, conversation: Conversation, replies: list[Reply]) -> Reading:
        if any(is_filtered(reply["choice"]) for reply in replies):
            return Reading([0.0] * len(replies), FILTERED)
        self.counts[BY_LIKELIHOOD] += 1
        scores = []
        for option, reply in zip(conversation.replies, replies, strict=True):
            values = ending_log_probabilities(reply["choice"], f" {option}") or []
            divisor = {"tokens": len(values), "characters": len(option)}.get(self.prompt.normalise, 1)
            scores.append(sum(values) / divisor)
        return Reading(scores)
