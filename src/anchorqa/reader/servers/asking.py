"""Words a request so that the server takes it, and checks that the server read the whole prompt."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from anchorqa.reader import predictions
from anchorqa.reader.servers.client import Fields, RefusedError, Reply, ServerClient
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.words import WordTokenizer

LISTED_TOKENS = 20  # the most that OpenAI's interface allows
LIMITS = ("max_tokens", "max_completion_tokens")
# Ollama's smallest default context has 2,048 tokens, and it cuts a prompt to half of its context.
OLLAMAS_SHORTEST_CUT = 1000


class Adaptation(NamedTuple):
    """A change to a request, for a server whose refusal matches `complaint`."""

    complaint: str
    changes: Callable[[Fields], Fields]
    replaces: str | None = None


# In the order in which they are tried, under the names by which they are counted.
ADAPTATIONS = {
    predictions.WITH_FEWER_LISTED: Adaptation(
        "logprob", lambda fields: {"top_logprobs" if "messages" in fields else "logprobs": 5}
    ),
    predictions.WITHOUT_LOGPROBS: Adaptation(
        "logprob", lambda _: {"logprobs": None, "top_logprobs": None}, predictions.WITH_FEWER_LISTED
    ),
    predictions.WITHOUT_TEMPERATURE: Adaptation("temperature", lambda _: {"temperature": None}),
    predictions.WITH_OTHER_LIMIT: Adaptation(
        "max_tokens", lambda fields: {"max_tokens": None, "max_completion_tokens": fields["max_tokens"]}
    ),
    predictions.WITHOUT_LIMIT: Adaptation(
        r"max_\w*tokens|context (length|window)",
        lambda _: dict.fromkeys(LIMITS),
        predictions.WITH_OTHER_LIMIT,
    ),
}


def letter_request(
    conversation: Conversation, system: str | None, is_chat: bool, limit: int | None
) -> Fields:
    """Asks for a reply of at most `limit` tokens, with the most probable tokens in each place."""
    fields = {"max_tokens": limit, "temperature": 0}
    if is_chat:
        listing = {"logprobs": True, "top_logprobs": LISTED_TOKENS}
        return {"messages": conversation.messages(system), **fields, **listing}
    return {"prompt": conversation.text(), **fields, "logprobs": LISTED_TOKENS}


def adapted(fields: Fields, adaptations: Sequence[str]) -> Fields:
    for name in adaptations:
        fields = fields | ADAPTATIONS[name].changes(fields)
    return fields


class Asker:
    """Remembers what the server refused. The user's own fields are sent as they are."""

    def __init__(self, client: ServerClient, users_fields: Fields):
        self.client = client
        self.users_fields = users_fields
        self.adaptations: list[str] = []

    def ask(self, fields: Fields) -> Reply:
        adaptations = self.adaptations
        tried = set(adaptations)
        while True:
            body = adapted(fields, adaptations) | self.users_fields
            try:
                reply = self.client.send(body)
                break
            except RefusedError as refusal:
                name = remedy(refusal.said, tried)
                if name is None:
                    raise
                tried.add(name)
                adaptations = [*(old for old in adaptations if old != ADAPTATIONS[name].replaces), name]
        if reply["choice"].get("finish_reason") != "content_filter":  # a filter acts before other checks
            self.adaptations = adaptations
        check_whole_prompt_was_read(self.client, body, reply)
        reply["adaptations"] = adaptations
        return reply


def remedy(said: str, tried: set[str]) -> str | None:
    """The next adaptation to try, for a server that refused a request with these words."""
    spent = tried | {ADAPTATIONS[name].replaces for name in tried}
    for name, adaptation in ADAPTATIONS.items():
        if name not in spent and re.search(adaptation.complaint, said, re.IGNORECASE):
            return name
    return None


def check_whole_prompt_was_read(client: ServerClient, body: Fields, reply: Reply) -> None:
    """Ollama drops a chat's first turns, and then a prompt's start, and only its count of tokens shows it.

    The tokenizer is not known. So where the count is in doubt, the first turn is sent with a few more
    words. If the count stays the same, the prompt was cut.
    """
    count = reply["prompt_tokens"]
    text = body.get("prompt") or " ".join(message["content"] for message in body["messages"])
    if not count:
        return
    is_long_for_ollama = reply["fingerprint"] == "fp_ollama" and count >= OLLAMAS_SHORTEST_CUT
    if not is_long_for_ollama and count >= len(WordTokenizer()(text)["input_ids"]):
        return
    limits = {name: 1 for name in LIMITS if body.get(name)}
    if client.send(body | _lengthened(body) | limits)["prompt_tokens"] == count:
        raise RefusedError(
            f"{client.settings.url} cut a prompt of {len(text.split()):,} words to {count:,} tokens. "
            f"Give the model a longer context, as in 'OLLAMA_CONTEXT_LENGTH=16384 ollama serve' or by "
            f"num_ctx in its Modelfile, or lower the reader's max_length or its shots."
        )


def _lengthened(body: Fields) -> Fields:
    more = " and so on"
    if "prompt" in body:
        return {"prompt": body["prompt"] + more}
    messages = [dict(message) for message in body["messages"]]
    next(message for message in messages if message["role"] == "user")["content"] += more
    return {"messages": messages}
