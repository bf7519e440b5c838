"""`anchorqa doctor`: what a run would need, whether it is there, and how to mend it."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import requests

from anchorqa import paths
from anchorqa.config.schema import Config, dotted, walk
from anchorqa.installation import home
from anchorqa.linking.phrases import load_parser
from anchorqa.plan.sources import JAVA, SPACY_MODEL, Sources
from anchorqa.retrieval.lucene import check_java
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import has_gpu
from anchorqa.runtime.settings import HubDataset, Pretrained, SourceFile
from anchorqa.sources.checksum import sha256_of
from anchorqa.sources.download import CONNECTIONS, cause_of, headers_for
from anchorqa.sources.hub import look_up
from anchorqa.sources.opening import reading, source_files
from anchorqa.sources.wikimedia import dated_addresses

NEEDED_GB = 13  # by the default config; see docs/benchmarks.md
FETCHED = "not here yet; the first run fetches it"


class Finding(NamedTuple):
    subject: str
    is_sound: bool
    text: str


def examine(config: Config, offline: bool) -> Iterator[Finding]:
    """Check the run in the working directory. `offline` asks no server."""
    checks: dict[str, Callable[[], str]] = {
        "Java": partial(_java, config),
        "spaCy's model": partial(_spacy, config),
        "GPU": _gpu,
        "Disk": _disk,
    }
    sources = Sources(config, home())
    uses: dict[str, list[tuple[str, SourceFile]]] = {}
    for place, entry in walk(config):
        if isinstance(entry, SourceFile):
            uses.setdefault(entry.location, []).append((dotted(place), entry))
        elif isinstance(entry, Pretrained):
            label = "@".join(filter(None, [entry.model, entry.revision]))
            checks.setdefault(label, partial(_model, entry, dotted(place), offline))
    checks |= {location: partial(_source, sources, entries, offline) for location, entries in uses.items()}
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        yield from pool.map(_finding, checks, checks.values())


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except UserError as error:
        return Finding(subject, False, str(error))


def _java(config: Config) -> str:
    folder = Path(config.java_home or f"{JAVA}/home").expanduser()
    if not config.java_home and not folder.exists():
        return f"{FETCHED} from conda-forge. With no network, set java_home"
    return f"version {check_java(folder)} in {folder}"


def _spacy(config: Config) -> str:
    folder = Path(config.spacy_model or SPACY_MODEL).expanduser()
    if not config.spacy_model and not folder.exists():
        return f"{FETCHED} from conda-forge. With no network, set spacy_model"
    return f"{load_parser(folder).meta['name']} in {folder}"


def _gpu() -> str:
    if not has_gpu():
        return "none, so readers run on the CPU"
    import torch

    from anchorqa.models.device import check_gpus

    check_gpus()
    return ", ".join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))


def _disk() -> str:
    free = shutil.disk_usage(Path()).free / 10**9
    if free < NEEDED_GB:
        raise UserError(
            f"{free:.1f} GB are free, and the default run takes about {NEEDED_GB}. "
            f"Free some, or run elsewhere with --directory."
        )
    return f"{free:,.0f} GB free"


def _model(entry: Pretrained, key: str, offline: bool) -> str:
    folder = paths.model(entry.model, entry.revision)
    if Path(folder, "config.json").is_file():
        return f"in {folder}"
    advice = f"Set {key}.model to a Hub id or a model's folder."
    if not folder.startswith(paths.fetched_model("")):
        raise UserError(f"{folder} holds no config.json. {advice}")
    if not offline:
        from anchorqa.sources.model import Settings, advice_for, files_on_the_hub

        try:
            files_on_the_hub(Settings(entry.model, entry.revision))
        except UserError:
            raise
        except Exception as error:  # the Hub's errors and its HTTP client's share no base class
            raise UserError(
                f"the Hub does not give it ({type(error).__name__}), for {key}. {advice_for(error)}"
            ) from None
    return FETCHED


def _source(sources: Sources, uses: list[tuple[str, SourceFile]], offline: bool) -> str:
    source = uses[0][1]
    keys = ", ".join(key for key, _ in uses)
    path = sources.path(source)
    if not path.exists() and not source.is_url:
        raise UserError(f"{path.absolute()} does not exist. Correct {keys}, or data_dir.")
    if not path.exists():
        if not offline and source.is_on_hub:
            look_up(HubDataset.at(source.location))
        elif not offline:
            _ask_server(source.addresses, keys, sources.config.contact)
        return FETCHED
    digest = sha256_of(path) if any(use.sha256 for _, use in uses) else None
    for key, use in uses:
        if use.sha256 not in (None, digest):
            raise UserError(f"{path} has another SHA-256. Fetch it again, or correct {key}.sha256.")
        # A data set on the Hub need not have every split.
        for name, stream in () if use.is_on_hub else source_files(path, use.member):
            with reading(name):
                stream.read(1)
            break
    return "opens"


def _ask_server(addresses: Sequence[str], keys: str, contact: str | None) -> None:
    """One of the addresses must answer."""
    for address in (dated for url in addresses for dated in dated_addresses(url, date.today())):
        try:
            # Not HEAD, which some servers refuse. The body is never read.
            with requests.get(address, headers=headers_for(contact), stream=True, timeout=10) as response:
                return response.raise_for_status()
        except requests.RequestException as error:
            cause = cause_of(error)
    raise UserError(f"{cause}. Set {keys} to a local copy or another address.")
