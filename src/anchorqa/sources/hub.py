"""Fetches a data set from the Hugging Face Hub, as one archive with a folder for each split.

Files are assigned to subsets and splits as https://huggingface.co/docs/datasets/repository_structure says.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from posixpath import basename, dirname
from shutil import copyfileobj
from typing import Any

from fsspec.utils import glob_translate
from huggingface_hub import HfApi, hf_hub_download

from anchorqa.runtime.errors import UserError, suggest
from anchorqa.runtime.files import atomic, remove
from anchorqa.runtime.settings import HubDataset
from anchorqa.sources.opening import plain_suffix

Splits = dict[str, list[str]]  # the files of each

_SUFFIXES = (".csv", ".json", ".jsonl", ".ndjson", ".parquet", ".tsv", ".xlsx")
_NO_DATA = re.compile(r"(^|/)(\.|__|(config|dataset_infos?|dataset_dict)\.json$)")
_SHARD = re.compile(r"data/([^/]+)-\d{5}-of-\d{5}[^/]*")
# The layout of the revision refs/convert/parquet, which has no card.
_CONVERTED = re.compile(r"(?P<subset>[^/]+)/(?:partial-)?(?P<split>[^/]+?)(?:-part\d+)?/\d{4}\.parquet")
_WORDS = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test", "testing", "eval", "evaluation"),
}


def look_up(dataset: HubDataset) -> tuple[HubDataset, Splits]:
    """The data set with the commit that its revision stands for now, and its files."""
    with _asking(dataset):
        info = HfApi().dataset_info(dataset.hub, revision=dataset.revision, timeout=30)
        subsets = info.card_data.get("configs") if info.card_data else None
        splits = splits_of(dataset, [file.rfilename for file in info.siblings or ()], subsets or [])
    return dataset.model_copy(update={"revision": info.sha}), splits


def fetch(dataset: HubDataset, output: Path) -> None:
    pinned, splits = look_up(dataset)
    # Whole files stay here after a fault, so that the next attempt fetches only the others.
    folder = output.with_name(f".files.{output.name}")
    with atomic(output) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.comment = pinned.location.encode()
        for split, file in ((split, file) for split, files in splits.items() for file in files):
            with _asking(dataset):
                fetched = hf_hub_download(
                    pinned.hub, file, repo_type="dataset", revision=pinned.revision, local_dir=folder
                )
            # An entry that is opened by its name has no date, so a commit always gives the same archive.
            with (
                Path(fetched).open("rb") as content,
                archive.open(f"{split}/{file}", "w", force_zip64=True) as entry,
            ):
                copyfileobj(content, entry)
    remove(folder)


def splits_of(dataset: HubDataset, files: list[str], subsets: list[Mapping[str, Any]]) -> Splits:
    """`subsets` is what the data set's card has under `configs`."""
    converted = [match for file in files if (match := _CONVERTED.fullmatch(file))]
    folders = sorted({match["subset"] for match in converted})
    if converted and {subset["config_name"] for subset in subsets} <= set(folders):
        name = _chosen(dataset, [{"config_name": folder} for folder in folders])["config_name"]
        pairs = dict.fromkeys(
            (match["split"], dirname(match[0])) for match in converted if match["subset"] == name
        )
        patterns = [{"split": split, "path": f"{folder}/*.parquet"} for split, folder in pairs]
        subsets = [{"config_name": name, "data_files": patterns}]
    subset = _chosen(dataset, subsets) if subsets else {"data_dir": dataset.subset}
    folder = PurePosixPath(subset.get("data_dir") or "")
    inside = [
        PurePosixPath(file).relative_to(folder).as_posix()
        for file in sorted(files)
        if PurePosixPath(file).is_relative_to(folder)
        and plain_suffix(file) in _SUFFIXES
        and not _NO_DATA.search(file)
    ]
    found = _by_patterns(inside, subset["data_files"]) if subset.get("data_files") else _by_names(inside)
    splits = {
        split: [str(folder / file) for file in _in_one_format(names)]
        for split, names in found.items()
        if names
    }
    if not splits:
        raise UserError(
            f"{dataset.location} has no files in Parquet, JSON or CSV. Check the subset's name. If a script "
            f"makes the data set, try the revision refs/convert/parquet."
        )
    # MMLU has a split `dev` of five examples beside its `validation`, which wins.
    if dev := next((word for word in _WORDS["validation"] if word in splits), None):
        splits["validation"] = splits.pop(dev)
    return splits


def _in_one_format(files: list[str]) -> list[str]:
    """A split may be offered in several. As in `datasets`, the commonest wins, and then Parquet."""
    suffixes = list(map(plain_suffix, files))
    chosen = max(suffixes, key=lambda suffix: (suffixes.count(suffix), suffix == ".parquet"))
    return [file for file in files if plain_suffix(file) == chosen]


def _chosen(dataset: HubDataset, subsets: list[Mapping[str, Any]]) -> Mapping[str, Any]:
    by_name = {str(subset["config_name"]): subset for subset in subsets}
    usual = [
        name for name, it in by_name.items() if len(by_name) == 1 or name == "default" or it.get("default")
    ]
    name = dataset.subset or next(iter(usual), "")
    if name not in by_name:
        fault = f"has no subset '{name}'" if name else "has several subsets, and none is named"
        raise UserError(f"{dataset.hub} {fault}. {suggest(name, by_name)}")
    return by_name[name]


def _by_patterns(files: list[str], data_files: Any) -> Splits:
    """`data_files` is a pattern or a list of them, for train, or a list of {split, path}."""
    splits: Splits = {}
    for entry in _as_list(data_files):
        split, patterns = (entry["split"], entry["path"]) if isinstance(entry, dict) else ("train", entry)
        pattern = "|".join(glob_translate(str(PurePosixPath(it))) for it in _as_list(patterns))
        known = splits.setdefault(str(split), [])
        known += [file for file in files if re.match(pattern, file) and file not in known]
    return splits


def _by_names(files: list[str]) -> Splits:
    """By the names of shards, or else by a word in the names of folders, or else in those of files."""
    shards: Splits = {}
    for match in filter(None, map(_SHARD.fullmatch, files)):
        shards.setdefault(match[1], []).append(match[0])
    if shards:
        return shards
    for part_of in (dirname, basename):
        words = {file: set(re.split(r"[-._ 0-9/]", part_of(file))) for file in files}
        splits = {split: [file for file in files if words[file] & set(_WORDS[split])] for split in _WORDS}
        if any(splits.values()):
            return splits
    return {"train": files}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@contextmanager
def _asking(dataset: HubDataset) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the Hub's errors and its HTTP client's share no base class
        cause = (str(error) or repr(error)).splitlines()[0]
        raise UserError(
            f"the Hub does not give the data set {dataset.hub} ({cause}). Check its name, its revision and "
            f"the network. A gated or private one needs your token in the variable HF_TOKEN."
        ) from None
