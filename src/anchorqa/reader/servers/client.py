"""Sends one request to an OpenAI-compatible server, with no secret that is not meant for that server."""

import json
import os
import re
import time
from typing import Any, NamedTuple, TypedDict
from urllib.parse import urlsplit

from anchorqa.reader.servers.settings import ServerScoring
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

Fields = dict[str, Any]

_OPENAI = re.compile(r"https://([a-z]+\.)?api\.openai\.com(:443)?(/|$)", re.IGNORECASE)
# The library makes further headers from the environment: the organisation, the project and custom ones.
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
# The words of Azure, OpenAI, OpenRouter and Alibaba.
_FILTERED = re.compile(r"content_filter|content_policy|\bflagged\b|data_inspection_failed")
RATE_LIMIT_SECONDS = 180
_SHORTEST_KEY = 8  # a shorter one, such as "none", may also be a word of a reply


class Reply(TypedDict):
    model: str | None  # as the server names it
    fingerprint: str | None
    prompt_tokens: int | None
    choice: dict[str, Any]
    adaptations: list[str]  # how the request was changed to suit the server


class RefusedError(UserError):
    """The server understood the request, and does not take it. `said` has its words."""

    said = ""


class Remedies(NamedTuple):
    """How a message tells the user to name the address, and the variable that holds the key."""

    url: str = "'url'"
    add_key: str = "add 'key_env: MY_KEY' to the reader"


class ServerClient:
    """The library pauses between tries, as `Retry-After` asks, up to two minutes. Threads may share it."""

    def __init__(self, settings: ServerScoring, hardware: Hardware, remedies: Remedies | None = None):
        import openai  # takes a second, which planning need not always pay

        self.settings = settings
        self._url_key, self._add_key = remedies or Remedies()
        self.is_chat = bool(settings.form.prompt and settings.form.prompt.chat)
        self._path = "/chat/completions" if self.is_chat else "/completions"
        self._address = f"{settings.url}{self._path}"
        self._is_openai = bool(_OPENAI.match(self._address))
        self._variable = settings.key_env or ("OPENAI_API_KEY" if self._is_openai else None)
        self._key = os.environ.get(self._variable, "").strip() if self._variable else ""
        if not self._key.isascii() or not self._key.isprintable():
            raise UserError(f"{self._variable} holds characters that no key has. Set it again.")
        hooks: dict[str, Any] = {"request": [self._set_headers], "response": [_give_errors_their_status]}
        self._client = openai.OpenAI(
            base_url=settings.url,
            api_key="none",  # the library asks for one, and `_set_headers` decides what is sent
            max_retries=hardware.retries,
            timeout=hardware.request_seconds,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks),
        )

    def send(self, fields: Fields) -> Reply:
        """A field that is None is not sent."""
        import openai

        merged = {"model": self.settings.model, **fields}
        body = {name: value for name, value in merged.items() if value is not None}
        try:
            return self._reply(self._post_patiently(body))
        except openai.APIStatusError as error:
            if error.status_code in (400, 403, 422) and _FILTERED.search(error.response.text):
                return _as_reply({"choices": [{"finish_reason": "content_filter"}]})
            raise self._error(error.response) from None
        except openai.APITimeoutError:
            raise UserError(
                f"{self._address} took too long. Raise hardware.request_seconds, or send fewer at once."
            ) from None
        except openai.APIConnectionError:
            raise UserError(
                f"{self._address} cannot be reached. Start the server, or correct {self._url_key}."
            ) from None

    def _post_patiently(self, body: Fields) -> str:
        """Services count requests by the minute, and the library's own tries are spent sooner."""
        import openai

        deadline = time.monotonic() + RATE_LIMIT_SECONDS * bool(self._client.max_retries)
        while True:
            try:
                return self._client.post(self._path, body=body, cast_to=str)
            except openai.RateLimitError as error:
                asked = error.response.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else 1
                if time.monotonic() + pause > deadline or error.code == "insufficient_quota":
                    raise
                time.sleep(pause)

    def _set_headers(self, request: Any) -> None:
        if not self._is_openai:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _reply(self, text: str) -> Reply:
        try:
            return _as_reply(json.loads(self._without_key(text) if len(self._key) >= _SHORTEST_KEY else text))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UserError(
                f"{self._address} gave no completion, but: {self._without_key(text)[:200]!r}. "
                f"Check that {self._url_key} is the OpenAI-compatible address, which usually ends in /v1."
            ) from None

    def _error(self, response: Any) -> UserError:
        said = self._without_key(response.text)[:300].strip()
        advice = self._without_key(self._advice(response))
        message = f"{self._address} answered {response.status_code}: {said} {advice}"
        if response.status_code not in (400, 403, 413, 422):
            return UserError(message)
        refusal = RefusedError(message)
        refusal.said = response.text
        return refusal

    def _advice(self, response: Any) -> str:
        status = response.status_code
        if status in (401, 403) and self._variable:
            return f"Put a valid key in the environment variable {self._variable}."
        if status in (401, 403):
            return (
                "No key was sent. Put this server's key in an environment variable, such as MY_KEY, "
                f"and {self._add_key}."
            )
        if 300 <= status < 400:
            host = urlsplit(response.headers.get("Location", "")).hostname or "another path"
            return f"It redirects to {host}, and no redirect is followed. Give the final address."
        if status == 404:
            return f"Check that it serves '{self.settings.model}', and that its address ends in /v1."
        if wait := response.headers.get("Retry-After"):
            return f"Its Retry-After is {wait!r:.40}. Run again after that. The replies so far are kept."
        if status in (402, 408, 429) or status >= 500:
            return "Run again later, or lower hardware.requests. The replies so far are kept."
        return "Change the reader's 'request', or lower its max_length if the prompt is too long."

    def _without_key(self, text: str) -> str:
        """A server may quote the key, also as JSON escapes it."""
        for spelling in (self._key, self._key.replace("/", r"\/")) if self._key else ():
            text = text.replace(spelling, "[the key]")
        return text


def _as_reply(content: dict[str, Any]) -> Reply:
    return {
        "model": content.get("model"),
        "fingerprint": content.get("system_fingerprint"),
        "prompt_tokens": (content.get("usage") or {}).get("prompt_tokens"),
        "choice": dict(content["choices"][0]),
        "adaptations": [],
    }


def _give_errors_their_status(response: Any) -> None:
    """OpenRouter answers 200 before the model runs, and puts a later error in the body, with its status."""
    if response.status_code != 200:
        return
    try:
        content = json.loads(response.read())
        choice = (content.get("choices") or [{}])[0]
        error = content.get("error") or choice.get("error") or choice.get("finish_reason") == "error"
    except (ValueError, LookupError, TypeError, AttributeError):
        return  # `_reply` names the fault
    if error:
        code = str(error.get("code")) if isinstance(error, dict) else ""
        unnumbered = 400 if _FILTERED.search(str(error)) else 502
        response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else unnumbered
