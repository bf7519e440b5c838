"""Downloads a URL, resuming after a fault. The file gets its name only when it is whole."""

import json
import logging
import os
import shutil
import string
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

import requests
from requests.exceptions import InvalidSchema, InvalidURL, MissingSchema, TooManyRedirects
from urllib3.exceptions import NewConnectionError

from anchorqa.runtime.addresses import addresses_variable, without_secrets
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic, remove
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import HUB, HubDataset
from anchorqa.runtime.stage import run
from anchorqa.sources import wikimedia
from anchorqa.sources.checksum import sha256_of

log = logging.getLogger(__name__)

USER_AGENT = "anchorqa/0.1 (research workflow for question answering; downloads each dump once) requests"
ATTEMPTS = 13  # without progress. Their pauses add up to half an hour, or more if the server asks
FIRST_ATTEMPTS = 2  # at one of several addresses, before the next has its turn
LONGEST_PAUSE = 300
# The config's contact comes in this variable. A new word in the rule's command would repeat every download.
CONTACT = "ANCHORQA_CONTACT"
TRANSIENT = {408, 429, 500, 502, 503, 504}
CONNECTIONS = 3  # at once: the most that Wikimedia allows
_BAD_ADDRESS = (InvalidURL, InvalidSchema, MissingSchema)


@dataclass(frozen=True)
class Settings:
    url: str  # the first address, without its secrets


class _GivenUpError(Exception):
    def __init__(self, cause: str, is_transient: bool):
        super().__init__(cause)
        self.is_transient = is_transient


def headers_for(contact: str | None) -> dict[str, str]:
    """Wikimedia asks each client to say what it is, and how its user can be reached."""
    # A header is ASCII on one line.
    reachable = f"; {quote(contact, safe=string.punctuation + ' ')})" if contact else ")"
    return {"User-Agent": USER_AGENT.replace(")", reachable), "Accept-Encoding": "identity"}


def download(
    addresses: Sequence[str],
    output: Path,
    sha256: str | None = None,
    timeout: float = 60,
    pause: float = 2,
    contact: str | None = None,
) -> str:
    """Fetch `output`, and return the first address that gave it. A busy one is waited for at the end."""
    output.parent.mkdir(parents=True, exist_ok=True)
    turns = deque((url, FIRST_ATTEMPTS if len(addresses) > 1 else ATTEMPTS) for url in addresses)
    faults = {}
    while turns:
        url, attempts = turns.popleft()
        try:
            _fetch(url, output, sha256, attempts, timeout, pause, contact)
            return url
        except _GivenUpError as fault:
            faults[url] = f"{without_secrets(url)}: {fault}"
            if fault.is_transient and attempts < ATTEMPTS:
                turns.append((url, ATTEMPTS))
            if turns:
                log.warning("%s. Trying %s.", faults[url], without_secrets(turns[0][0]))
    raise UserError(f"could not download {'; nor '.join(faults.values())}.")


def download_export(url: str, output: Path, contact: str | None = None) -> None:
    """Join the parts of a content export. bzip2 allows that, and so the whole can be read at any place."""
    folder = output.with_name(f".parts.{output.name}")
    listing, origin = folder / "SHA256SUMS", wikimedia.origin_file(output)
    if not (listing.exists() and origin.exists()):  # or else an earlier attempt has chosen the date
        dated = download(wikimedia.dated_addresses(url, date.today()), listing, contact=contact)
        origin.write_text(without_secrets(dated))
    if not (parts := wikimedia.parts_in(listing.read_text(errors="replace"))):
        remove(folder)
        raise UserError(f"{without_secrets(url)} lists no parts.")
    for name, sha256 in parts:
        if not (folder / name).exists():
            download([urljoin(origin.read_text(), name)], folder / name, sha256, contact=contact)
    with atomic(output) as partial, partial.open("wb") as whole:
        for name, _ in parts:
            with (folder / name).open("rb") as part:
                shutil.copyfileobj(part, whole)
    remove(folder)


def _fetch(
    url: str,
    output: Path,
    sha256: str | None,
    attempts: int,
    timeout: float,
    pause: float,
    contact: str | None,
) -> None:
    """What has arrived is kept for the next attempt, in this run or a later one."""
    partial = output.with_name(f".partial.{output.name}")
    validator = output.with_name(f".validator.{output.name}")
    failures = 0
    was_reached = False
    while True:
        before = _size(partial)
        try:
            _transfer(url, partial, validator, timeout, contact)
            break
        except requests.RequestException as error:
            failures = 1 if _size(partial) > before else failures + 1
            is_transient = _is_transient(error, started=before > 0 or was_reached)
            if failures == attempts or not is_transient:
                raise _GivenUpError(cause_of(error), is_transient) from None
            was_reached = True
            wait = max(_retry_after(error), min(pause * 2 ** (failures - 1), LONGEST_PAUSE))
            log.warning("%s: %s. Trying again in %.0f s.", without_secrets(url), cause_of(error), wait)
            time.sleep(wait)
    validator.unlink(missing_ok=True)
    if sha256 and (actual := sha256_of(partial)) != sha256:
        partial.unlink()
        raise _GivenUpError(f"it arrived with SHA-256 {actual}, not {sha256}", is_transient=False)
    partial.replace(output)


def _transfer(url: str, partial: Path, validator: Path, timeout: float, contact: str | None) -> None:
    headers = headers_for(contact)
    if _size(partial) and _size(validator):
        # With If-Range, a server whose file has changed since sends all of the new one.
        headers |= {"Range": f"bytes={_size(partial)}-", "If-Range": validator.read_text()}
    # After a redirect, requests sends the address's password to the same host and port only.
    with requests.get(url, headers=headers, stream=True, timeout=(min(timeout, 10), timeout)) as response:
        if response.status_code == 416 and "Range" in headers:
            partial.unlink()
            return _transfer(url, partial, validator, timeout, contact)
        response.raise_for_status()
        with partial.open("ab" if response.status_code == 206 else "wb") as file:
            validator.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))
            length = response.headers.get("Content-Length")
            total = file.tell() + int(length) if length else None
            progress = Progress(without_secrets(url), "bytes", total, file.tell())
            for chunk in response.iter_content(2**16):
                progress.advance(file.write(chunk))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _is_unreachable(error: requests.RequestException) -> bool:
    reason = getattr(error.args[0], "reason", None) if error.args else None
    refusals = (requests.ConnectTimeout, requests.exceptions.ProxyError, requests.exceptions.SSLError)
    return isinstance(reason, NewConnectionError) or isinstance(error, refusals)


def _is_transient(error: requests.RequestException, started: bool) -> bool:
    if isinstance(error, (*_BAD_ADDRESS, TooManyRedirects)):
        return False
    if error.response is not None:
        return error.response.status_code in TRANSIENT
    # With no network at all, waiting would only delay the message.
    return started or not _is_unreachable(error)


def cause_of(error: requests.RequestException) -> str:
    if isinstance(error, _BAD_ADDRESS):
        return "the address, or one that it redirects to, is no valid HTTP address"
    if isinstance(error, TooManyRedirects):
        return "the address redirects without end"
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    return "the host cannot be reached" if _is_unreachable(error) else "the transfer broke off"


def _retry_after(error: requests.RequestException) -> int:
    seconds = "" if error.response is None else error.response.headers.get("Retry-After", "")
    return min(int(seconds), 600) if seconds.isdecimal() else 0


def main(settings: Settings, output: Path, keys: str, sha256: str | None = None) -> None:
    if settings.url.startswith(HUB):
        from anchorqa.sources.hub import fetch

        return fetch(HubDataset.at(settings.url), output)
    contact = os.environ.get(CONTACT)
    if not contact and (urlsplit(settings.url).hostname or "").endswith(".wikimedia.org"):
        log.warning(
            "Wikimedia may refuse a client that gives no contact. Set 'contact' to your e-mail address."
        )
    whole = os.environ.get(addresses_variable(settings.url))
    try:
        if wikimedia.is_export(settings.url):
            return download_export(settings.url, output, contact)
        download(json.loads(whole) if whole else [settings.url], output, sha256, contact=contact)
    except UserError as error:
        raise UserError(
            f"{error} To use a local copy or another address, set {keys} in the config."
        ) from None


if __name__ == "__main__":
    run(main)
