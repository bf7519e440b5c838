"""The reader that asks a model behind an OpenAI-compatible address."""

import json
from functools import cache
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from anchorqa.reader.kinds.shots import shots_file
from anchorqa.reader.score import REPLIES
from anchorqa.reader.servers.settings import Server, ServerScoring
from anchorqa.reader.settings import ReaderKind
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.runtime.kind import Files, Place, Values, as_json
from anchorqa.runtime.settings import MaxLength


class Served(ReaderKind, Server):
    kind: Literal["server"] = "server"
    model: str
    """The model's name on the server."""
    max_length: MaxLength
    """Counts words and punctuation marks, since the server's tokenizer is not known."""
    prompt: Prompt

    defaults: ClassVar[Values] = {
        "max_length": 512,
        "model": "",
        "prompt": {"score": "letter", "chat": True, "rotations": 1},
    }
    may_warm_up = False
    can_write = True

    @staticmethod
    def worker() -> type:
        from anchorqa.reader.servers.scorer import ServerScorer

        return ServerScorer

    @property
    def label(self) -> str:
        return self.model

    def identity(self) -> Values:
        form = Format(kind=self.kind, max_length=self.max_length, prompt=self.prompt)
        return self.only(Server).model_dump() | {"model": self.model, "form": form.model_dump()}

    def step_settings(self, place: Place) -> Values:
        state = _model_state(as_json(**self.identity()), place.is_live)
        return self.identity() | ({"model_state": state} if state else {})

    def step_files(self, place: Place) -> Files:
        return shots_file(self.prompt, self.evidence, place)

    @model_validator(mode="after")
    def _names_what_answers(self) -> Self:
        if not self.url or not self.model:
            raise ValueError("'kind: server' needs a 'url' and a 'model'")
        if self.prompt.chat and self.prompt.score == "likelihood":
            raise ValueError("a server gives likelihoods for plain text alone. Add 'chat: false' to 'prompt'")
        for key in ("reply_start", "reasoning_tokens", "default_system"):
            if getattr(self.prompt, key) != (usual := getattr(Prompt(), key)):
                raise ValueError(f"'prompt.{key}' is for a local model alone. Set it to {json.dumps(usual)}")
        return self


@cache
def _model_state(settings: str, may_ask: bool) -> str:
    """A value that changes when another model is put behind the name. A run asks the server for it once."""
    from anchorqa.reader.servers.identity import known_model_state, served_model_state

    state_of = served_model_state if may_ask else known_model_state
    return state_of(ServerScoring.model_validate_json(settings), REPLIES)
