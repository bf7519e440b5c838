"""A question as a language model is asked it, in text: after its shots, and with a reply for each option."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

Message = dict[str, str]


class Turn(NamedTuple):
    asked: str
    reply: str


@dataclass(frozen=True)
class Conversation:
    id: str
    shots: list[Turn]
    asked: str
    replies: list[str]  # for each option, its text or its letter
    cut: int  # tokens that did not fit
    reply_start: str | None = None  # of a chat, in place of the prompt's

    def text(self) -> str:
        """As a base model reads it. A space and a reply come next."""
        return "".join(f"{asked} {reply}\n\n" for asked, reply in self.shots) + self.asked

    def messages(self, system: str | None) -> list[Message]:
        """As a chat model reads it."""
        said = [] if system is None else [("system", system)]
        for asked, reply in self.shots:
            said += [("user", asked), ("assistant", reply)]
        return [{"role": role, "content": content} for role, content in [*said, ("user", self.asked)]]

    def alone(self, asked: str) -> Self:
        """The same replies after other words, and after no shots."""
        return replace(self, shots=[], asked=asked, cut=0)
