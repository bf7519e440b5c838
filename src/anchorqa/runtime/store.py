"""Keeps each job's outputs where Snakemake does not delete them, so that the same work is never done twice.

`results/.finished/OUTPUT/KEY/1of1/` holds copies of the outputs of the job with that key, and their digests.
"""

import json
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow.parquet as pq

from anchorqa.runtime.digests import STORE, content_digest, remembered_digest, text_digest, training_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic, read_json, remove, write_text
from anchorqa.runtime.manifest import update_entry
from anchorqa.runtime.shards import RECUT, check_shards_fit
from anchorqa.runtime.tables import read_record, table_writer

RESULTS = Path("results")
VERSIONS = 2  # of each output: the present one, and the one to which an undone change returns
# Paths in these folders hold the names of readers and evidences, which are no part of the work. So work is
# shared within each. Elsewhere a path may say what the settings do not, or be written into the output.
SHARED = ("checkpoints", "contexts", "highlights", "predictions")
_DIGESTS = ".digests"
_SHARD = re.compile(r"\.?(?P<number>\d+)-?of-?(?P<count>\d+)(?=\.parquet$)")


@dataclass(frozen=True)
class Kept:
    """The folder in which the store keeps the outputs of one job."""

    folder: Path

    @property
    def key(self) -> str:
        return self.folder.parent.name

    @cached_property
    def digests(self) -> dict[str, str]:
        """By each output's name, in the job's order."""
        with suppress(UserError):
            return read_json(self.folder / _DIGESTS)
        return {}

    def outputs(self, results: Path) -> dict[Path, str]:
        """Where the job wrote its outputs, and the digest of each."""
        place = results / self.folder.parents[2].relative_to(results / STORE)
        return {place / name: digest for name, digest in self.digests.items()}

    def is_intact(self) -> bool:
        with suppress(UserError):
            now = {name: content_digest([self.folder / name]) for name in self.digests}
            return bool(now) and now == self.digests
        return False

    def discard(self) -> None:
        with suppress(OSError):  # another shard's job may be at it too
            remove(self.folder)
            self.folder.parent.rmdir()


def kept_in(folder: Path) -> Iterator[Kept]:
    """All that a part of the store keeps."""
    for parent, folders, files in os.walk(folder):
        if _DIGESTS in files:
            yield Kept(Path(parent))
            folders.clear()
        folders[:] = [name for name in folders if not name.startswith(".partial.")]


@dataclass(frozen=True)
class Work:
    """What one job is asked to do. `task` is a digest of its stage, its settings and its code."""

    task: str
    reads: Sequence[Path]
    writes: Sequence[Path]

    @cached_property
    def key(self) -> str:
        """The task and the content of its inputs. Neither their place nor their number of shards counts."""
        tables = defaultdict(list)
        for place, path in enumerate(self.reads):
            is_shard = path.is_relative_to(RESULTS) and _SHARD.search(path.name)
            tables[_whole_name(path) if is_shard else place].append(path)
        return f"{self.task}.{text_digest([self._input_digest(paths) for paths in tables.values()])}"

    def may_be_finished(self) -> bool:
        """Whether the task was done before, on these inputs or on others."""
        return any(self._versions.glob(f"{self.task}.*"))

    def is_finished(self) -> bool:
        return any(version.is_dir() for version in self._with_this_key())

    def save(self) -> None:
        if self._forced.exists():
            for kept in kept_in(self._folder.parent):
                if not kept.folder.name.endswith(f"of{self._shard[1]}"):
                    kept.discard()
        remove(self._folder)
        with atomic(self._folder) as folder:
            folder.mkdir()
            for output in self.writes:
                copy(output, folder / output.name)
            digests = {output.name: content_digest([output]) for output in self.writes}
            self.enter(digests.values())
            (folder / _DIGESTS).write_text(json.dumps(digests))
        remove(self._forced)
        self._discard_old_versions()

    def restore(self) -> bool:
        """Put the outputs in place, if this work was finished before."""
        for version in self._with_this_key():
            is_own = version == self._folder.parent
            if (kept := Kept(version / self._folder.name)).is_intact():
                for name, output in zip(kept.digests, self.writes, strict=True):
                    with atomic(output) as partial:
                        copy(kept.folder / name, partial)
                self.enter(kept.digests.values())
                if not is_own:
                    self.save()
            elif shards := _in_other_shards(version, self._shard[1]):
                _recut(shards, *self._shard, self.writes[0])
                self.enter([content_digest(self.writes)])
            else:
                continue
            if is_own:
                os.utime(version)
            return True
        return False

    def force(self) -> None:
        """Reuse nothing for these outputs until they have been made again."""
        write_text(self._forced, "")

    def enter(self, digests: Iterable[str]) -> None:
        """Put the outputs, which have these digests, into the manifest."""
        for output, digest in zip(self.writes, digests, strict=True):
            update_entry(RESULTS, output, digests=[digest], is_migrated=False)

    @property
    def _shard(self) -> tuple[int, int]:
        shard = _SHARD.search(self.writes[0].name)
        return (int(shard["number"]), int(shard["count"])) if shard else (1, 1)

    @property
    def _versions(self) -> Path:
        return RESULTS / STORE / _whole_name(self.writes[0]).relative_to(RESULTS)

    @property
    def _folder(self) -> Path:
        return self._versions / self.key / "{}of{}".format(*self._shard)

    @property
    def _forced(self) -> Path:
        return self._versions / ".forced.{}of{}".format(*self._shard)

    def _with_this_key(self) -> Iterator[Path]:
        """The folders that may hold this work: its own, and then those of other outputs."""
        if self._forced.exists():
            return
        yield self._folder.parent
        if (top := self.writes[0].parts[1]) in SHARED:
            yield from sorted(set((RESULTS / STORE / top).rglob(self.key)) - {self._folder.parent})

    def _input_digest(self, paths: list[Path]) -> list[str]:
        check_shards_fit(paths)
        path = paths[0]
        if path.parent == self.writes[0].parent == RESULTS / "checkpoints":
            name = path.name  # a checkpoint records the one that it started from
        elif self.writes[0].parent == RESULTS / "checkpoints" and path.suffix == ".parquet":
            return ["", training_digest(path)]
        else:
            name = "" if path.is_relative_to(RESULTS) or path.is_dir() else path.name  # it tells the format
        return [name, remembered_digest(paths)]

    def _discard_old_versions(self) -> None:
        with suppress(FileNotFoundError):  # another shard's job may be at it too
            versions = sorted(self._versions.glob("[!.]*"), key=lambda version: -version.stat().st_mtime_ns)
            for version in versions[VERSIONS:]:
                for kept in kept_in(version):
                    kept.discard()


def copy(original: Path, target: Path) -> None:
    """Of a file or a folder. A hard link would change with an output that a user moves away and edits."""
    if original.is_dir():
        shutil.copytree(original, target, symlinks=True)
    else:
        shutil.copy2(original, target)


def _whole_name(path: Path) -> Path:
    return path.with_name(_SHARD.sub("", path.name))


def _in_other_shards(version: Path, wanted: int) -> list[Path]:
    """The tables of some work in another number of shards, unless it was begun in the `wanted` number."""
    counts = {int(kept.folder.name.partition("of")[2]) for kept in kept_in(version)}
    for count in [] if wanted in counts else sorted(counts):
        shards = [Kept(version / f"{number}of{count}") for number in range(1, count + 1)]
        if all(shard.is_intact() for shard in shards):
            return [shard.folder / name for shard in shards for name in shard.digests]
    return []


def _recut(shards: Sequence[Path], number: int, count: int, output: Path) -> None:
    """Write the `number`th of `count` equal runs of the shards' rows. The first gets all their counts."""
    tables = [pq.ParquetFile(shard, pre_buffer=False) for shard in shards]
    total = sum(table.metadata.num_rows for table in tables)
    start = total * (number - 1) // count
    stop = total * number // count
    counts = Counter({RECUT: 1})
    if number == 1:
        for shard in shards:
            counts.update(read_record(shard)["counts"])
    with table_writer(output, tables[0].schema_arrow, counts) as writer:
        first = 0
        for batch in (batch for table in tables for batch in table.iter_batches(batch_size=2048)):
            wanted = batch[max(start - first, 0) : max(stop - first, 0)]
            if len(wanted):
                writer.write_batch(wanted)
            first += len(batch)
            if first >= stop:
                break
