"""Applies a model's chat template, so that the same messages give the same text on any day."""

import re
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from anchorqa.reader.tokens.conversation import Message
from anchorqa.reader.tokens.settings import Prompt
from anchorqa.runtime.errors import UserError

# Some templates write today's date. transformers passes them no function of ours, so a macro stands in.
_DAY = datetime(2025, 1, 1)
_CODES = ["%-d", "%-m", *(f"%{letter}" for letter in "aAbBcdDeFHIjmMpSTxXyYzZ")]
_FILTERS = "".join(f"|replace('{code}', '{_DAY.strftime(code)}')" for code in _CODES)
_FIXED_DAY = "{% macro strftime_now(format) %}{{ format" + _FILTERS + " }}{% endmacro +%}"

_OPEN_THOUGHT = re.compile(r"([<\[])((?:\w+:)?(?:think|thinking|thought|reasoning)[>\]])\s*\Z", re.IGNORECASE)
_MARK = "\ue002"  # stands for a message, to find its place


class ChatTemplate:
    """Unless the model is to reason, the text ends where its answer begins, and never inside a thought."""

    def __init__(self, tokenizer: Any, prompt: Prompt):
        if not tokenizer.chat_template:
            raise UserError(
                f"{tokenizer.name_or_path} has no chat template. Name a chat model, or remove prompt.chat. "
                f"If it is one and was fetched by an earlier release, delete that folder and run again."
            )
        self.tokenizer = tokenizer
        self.thinks = bool(prompt.reasoning_tokens)
        self.template = _FIXED_DAY + tokenizer.get_chat_template()
        # The templates of some models that also take images drop text that is not in a list of parts.
        self.takes_parts = False
        self.takes_parts = _MARK not in self._render(
            [{"role": "user", "content": _MARK}], asks_for_reply=True
        )
        self.before_answer = "" if self.thinks else self._before_answer()
        self.unwanted = "" if prompt.default_system or prompt.system is not None else self._default_system()

    def up_to_reply(self, messages: list[Message]) -> str:
        text = self._render(messages, asks_for_reply=True).replace(self.unwanted, "", 1)
        if any(message["content"].strip() not in text for message in messages):
            raise UserError(
                f"the chat template of {self.tokenizer.name_or_path} drops or changes a part of the prompt. "
                f"Name another model, or remove prompt.system, or set prompt.chat to false."
            )
        return text + self.before_answer

    def _default_system(self) -> str:
        """The system message that the template adds: a turn that opens like the user's, in another role."""
        asked = {"role": "user", "content": _MARK}
        turn = [asked, {"role": "assistant", "content": _MARK}]
        after_reply = self._render(turn, asks_for_reply=False).rpartition(_MARK)[2]
        first, *between = self._render([*turn, asked], asks_for_reply=True).split(_MARK)
        opening = between[-2].removeprefix(after_reply) if len(between) > 1 else ""
        start, role, _ = opening.lstrip().partition("user")
        _, system, rest = first.removesuffix(opening).partition(f"{start}system")
        if not (start and role and first.endswith(opening)):
            return ""
        is_closed = after_reply.strip() and after_reply in rest
        return system + (
            rest.partition(after_reply)[0] + after_reply if is_closed else rest.partition(start)[0]
        )

    def _before_answer(self) -> str:
        """What must follow a template that cannot switch thinking off."""
        asked = [{"role": "user", "content": "?"}]
        prompt = self._render(asked, asks_for_reply=True)
        if opened := _OPEN_THOUGHT.search(prompt):  # as DeepSeek-R1's does
            return f"\n{opened[1]}/{opened[2]}\n\n"
        # Others leave the choice to the model, and mark a finished answer, as gpt-oss's does by its channel.
        answered = self._render([*asked, {"role": "assistant", "content": _MARK}], asks_for_reply=False)
        mark, found, _ = answered.removeprefix(prompt).partition(_MARK)
        return mark if answered.startswith(prompt) and found and mark.strip() else ""

    def _render(self, messages: list[Message], asks_for_reply: bool) -> str:
        in_parts = [{**it, "content": [{"type": "text", "text": it["content"]}]} for it in messages]
        try:
            return self.tokenizer.apply_chat_template(
                in_parts if self.takes_parts else messages,
                chat_template=self.template,
                tokenize=False,
                add_generation_prompt=asks_for_reply,
                enable_thinking=self.thinks,
                thinking=self.thinks,  # Granite's and DeepSeek's name for it
            )
        except TemplateError as error:
            raise UserError(
                f"the chat template of {self.tokenizer.name_or_path} refuses the prompt: {error}. "
                f"If it takes no system message, move prompt.system into prompt.template."
            ) from None
