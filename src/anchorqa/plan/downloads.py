"""What a run will download, and how large each download is."""

import json
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import requests
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

from anchorqa.plan.internals import Job
from anchorqa.plan.sources import Sources
from anchorqa.sources.download import headers_for
from anchorqa.sources.model import Settings, files_on_the_hub
from anchorqa.sources.wikimedia import is_export

SECONDS_TO_WAIT = 5
# What is fetched from conda-forge, and its bytes.
_PACKAGES = {
    "java": ("Java", 180e6),
    "spacy_model": ("spaCy's English model", 15e6),
    "pandoc": ("pandoc", 25e6),
}


class HubModel(NamedTuple):
    size: int | None  # of its weights, in bytes
    config: dict[str, Any]


def download_of(job: Job, sources: Sources) -> tuple[str, float | None] | None:
    """Its name and its bytes, if the job is a download."""
    if job.rule == "download":
        source = sources.named(job.wildcards.source)
        is_one_file = not source.is_on_hub and not is_export(source.location)
        return source.location, _size_at(source.addresses[0], sources.config.contact) if is_one_file else None
    if job.rule == "model":
        model = json.loads(job.params.settings)
        return model["model"], hub_model(**model).size
    return None if job.rule == "java" and sources.config.java_home else _PACKAGES.get(job.rule)


def _size_at(address: str, contact: str | None) -> int | None:
    with suppress(requests.RequestException, KeyError, ValueError):
        reply = requests.head(
            address, headers=headers_for(contact), allow_redirects=True, timeout=SECONDS_TO_WAIT
        )
        reply.raise_for_status()
        return int(reply.headers["Content-Length"])
    return None


@cache
def hub_model(model: str, revision: str | None) -> HubModel:
    try:
        commit, files = files_on_the_hub(Settings(model, revision))
        urls = (hf_hub_url(model, name, revision=commit) for name in files if name.endswith(".safetensors"))
        size = sum(get_hf_file_metadata(url, timeout=SECONDS_TO_WAIT).size or 0 for url in urls)
        with tempfile.TemporaryDirectory() as scratch:
            config = Path(hf_hub_download(model, "config.json", revision=commit, local_dir=scratch))
            return HubModel(size or None, json.loads(config.read_bytes()))
    except Exception:  # the Hub's errors share no base class, and the model's job will report this one
        return HubModel(None, {})
