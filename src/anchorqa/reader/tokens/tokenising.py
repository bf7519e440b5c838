"""Turns a conversation into the tokens that a model knows, through its chat template if that is asked for."""

import re
from typing import Any

import numpy as np

from anchorqa.reader.tokens.chat import ChatTemplate
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.sequences import Example, Tokens, common_length
from anchorqa.reader.tokens.settings import Prompt
from anchorqa.runtime.errors import UserError

MIN_PREAMBLE = 8  # tokens. Fewer are not worth keeping
# While a chat's template is applied, a special token in a user's text is hidden as its number between these.
_OPEN, _CLOSE = "\ue000", "\ue001"
_HIDDEN = re.compile(f"{_OPEN}(\\d+){_CLOSE}")


class ConversationTokenizer:
    def __init__(self, tokenizer: Any, prompt: Prompt):
        self.tokenizer = tokenizer
        self.prompt = prompt
        self.chat = ChatTemplate(tokenizer, prompt) if prompt.chat else None
        added = tokenizer.added_tokens_decoder.values()
        specials = {
            _OPEN,
            *tokenizer.all_special_tokens,
            *(token.content for token in added if token.special),
        }
        self._specials = sorted(specials, key=lambda token: (-len(token), token))
        self._special = re.compile("|".join(map(re.escape, self._specials)))
        self._preambles: dict[str, list[int]] = {}

    def example(self, conversation: Conversation, answer: int | None = None, written: str = "") -> Example:
        """`written` is what a model that reasons wrote before its verdict."""
        text = self._text(conversation) + written.replace(_OPEN, "")
        prompt = self._ids(text, framed=True)
        # A reply is tokenised in its place. Alone, it would gain a word's first mark with some tokenizers.
        bare = self._ids(text)
        wholes = [self._ids(text + self._following(conversation, reply)) for reply in conversation.replies]
        # Where a reply fuses with the prompt's last token, that token is scored with every reply.
        start = min(common_length(bare, *wholes), min(map(len, wholes)) - 1)
        prompt = prompt[: len(prompt) - (len(bare) - start)]
        if not prompt:
            raise UserError(
                f"the prompt of question {conversation.id} is empty, so an option has nothing to follow. "
                f"Add some words, such as 'Answer:', to prompt.template."
            )
        sequences = []
        for reply, whole in zip(conversation.replies, wholes, strict=True):
            divisor = {"tokens": len(whole) - start, "characters": len(reply)}.get(self.prompt.normalise, 1)
            ids = np.array(prompt + whole[start:], np.int32)
            sequences.append(Tokens(ids, len(prompt), conversation.cut, None, divisor))
        return Example(conversation.id, sequences, answer, len(prompt), self._preamble(conversation, prompt))

    def prompt_ids(self, conversation: Conversation) -> list[int]:
        """The tokens after which a model writes its reply."""
        return self._ids(self._text(conversation), framed=True)

    def _preamble(self, conversation: Conversation, prompt: list[int]) -> int:
        """How many of the prompt's tokens come before the question's own."""
        if not conversation.shots and not self.prompt.chat:
            return 0
        text = self._text(Conversation("", conversation.shots, "?", [], 0))
        if text not in self._preambles:
            self._preambles[text] = self._ids(text, framed=True)
        length = common_length(self._preambles[text], prompt[:-1])
        return length if length >= MIN_PREAMBLE else 0

    def _text(self, conversation: Conversation) -> str:
        if not self.chat:
            return conversation.text()
        messages = conversation.messages(self.prompt.system)
        hidden = [message | {"content": self._hide(message["content"])} for message in messages]
        return self.chat.up_to_reply(hidden) + self._hide(self._reply_start(conversation))

    def _reply_start(self, conversation: Conversation) -> str:
        return conversation.reply_start or self.prompt.reply_start or ""

    def _following(self, conversation: Conversation, reply: str) -> str:
        if not self.prompt.chat:
            return f" {reply}"
        return self._hide(f" {reply}" if self._reply_start(conversation) else reply)

    def _hide(self, text: str) -> str:
        return self._special.sub(lambda match: f"{_OPEN}{self._specials.index(match[0])}{_CLOSE}", text)

    def _ids(self, text: str, framed: bool = False) -> list[int]:
        """`framed` adds the model's own start token. A chat's template writes that itself."""
        if not self.prompt.chat:
            return self._encode(text, add_special_tokens=framed, split_special_tokens=True)
        ids = []
        for number, part in enumerate(_HIDDEN.split(text)):
            is_hidden = number % 2 == 1
            plain = self._specials[int(part)] if is_hidden else part
            ids += self._encode(plain, add_special_tokens=False, split_special_tokens=is_hidden)
        return ids

    def _encode(self, text: str, **options: bool) -> list[int]:
        return self.tokenizer(text, verbose=False, **options)["input_ids"]
