"""Where a served model is, and what it is sent."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, JsonValue

from anchorqa.reader.tokens.settings import Format
from anchorqa.runtime.settings import Section, neutral

_USE_KEY_ENV = (
    "would be stored with the results. Put it in an environment variable, and name that in 'key_env'"
)
# Fields such as max_tokens, eos_token and prompt_cache_key hold no secret.
_SECRET_NAME = re.compile(
    r"secret|passw|credential|authorization|bearer|cookie|headers$|^(key|token|auth)$"
    r"|(api|access|auth|session|subscription|private|hf|azuread)(key|token)"
)
_SECRET_VALUE = re.compile(r"(sk-|hf_|gsk_|Bearer )\S{8}")


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("write the address as http://HOST:PORT/v1")
    if "@" in url or parts.query or parts.fragment:
        raise ValueError(f"a key in the address {_USE_KEY_ENV}")
    return url.rstrip("/")


def _check_variable(name: str) -> str:
    if not (name.isidentifier() and name.isupper()):
        raise ValueError("give the name of an environment variable, in capitals, and not the key itself")
    return name


def _check_request(request: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name, value in request.items():
        if _holds_a_secret(name, value):
            raise ValueError(f"the key in '{name}' {_USE_KEY_ENV}")
    return request


def _holds_a_secret(name: str, value: JsonValue) -> bool:
    if value and _SECRET_NAME.search(re.sub("[^a-z]", "", name.lower())):
        return True
    if isinstance(value, dict):
        return any(_holds_a_secret(*field) for field in value.items())
    if isinstance(value, list):
        return any(_holds_a_secret(name, item) for item in value)
    return isinstance(value, str) and bool(_SECRET_VALUE.match(value))


class Server(Section):
    """An OpenAI-compatible address."""

    model_config = ConfigDict(hide_input_in_errors=True)

    url: Annotated[str, AfterValidator(_check_url)] | None = neutral(None)
    """The server's address, which usually ends in `/v1`."""
    key_env: Annotated[str, AfterValidator(_check_variable)] | None = neutral(None)
    """The environment variable that holds this server's key."""
    request: Annotated[dict[str, JsonValue], AfterValidator(_check_request)] = neutral({})
    """Further fields of each request. A null field is not sent, and one that holds a key is refused."""


class ServerScoring(Server):
    """What a server's scores depend on, beside the contexts."""

    model: str
    form: Format
    model_state: str = neutral("")  # what `served_model_state` gave when the run was planned
