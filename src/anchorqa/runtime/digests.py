"""Digests of what files hold, whoever wrote them and whenever.

The digest of an artifact leaves out its provenance, and how its rows are divided into groups or shards.
What its job left out counts, since a result reports that.
"""

import hashlib
import json
import os
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from anchorqa.runtime.errors import DamagedError, UserError
from anchorqa.runtime.files import TIMESTAMP
from anchorqa.runtime.tables import LEFT_OUT

STORE = ".finished"  # under results/
_NOT_TRAINED_ON = ("group", "document", "section", "source")
_NEVER_READ = (".git", ".ipynb_checkpoints", ".obsidian")


def text_digest(value: Any) -> str:
    """The digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def content_digest(paths: Sequence[Path], is_artifact: bool = True) -> str:
    """Of a file, a folder, or the rows of several shards. A user's file counts byte by byte."""
    path = paths[0]
    if path.is_dir():
        names = {str(file.relative_to(path)): content_digest([file], is_artifact) for file in files_in(path)}
        return text_digest(names)
    try:
        if is_artifact and path.suffix == ".parquet":
            return _rows_digest(paths)
        if is_artifact and path.suffix == ".json":
            content = json.loads(path.read_bytes())
            return text_digest(content | {"provenance": None} if isinstance(content, dict) else content)
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except (OSError, ValueError, pa.ArrowException) as error:
        if is_artifact and len(paths) == 1:
            raise DamagedError(path, error) from None
        advice = "Delete them and run again." if is_artifact else "Mend it, or name another."
        raise UserError(f"{', '.join(map(str, paths))} cannot be read: {error}. {advice}") from None


def remembered_digest(paths: Sequence[Path], results: Path = Path("results")) -> str:
    """`content_digest`, which is computed again only when a file's size, date or inode has changed."""
    is_artifact = paths[0].is_relative_to(results)
    states = ((os.path.relpath(file, path), file.stat()) for path in paths for file in files_in(path))
    # `cp -p` over a file may change nothing but its ctime.
    state = text_digest(
        [[name, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns] for name, it in states]
    )
    names = [os.path.relpath(path, results) for path in paths]
    note = results / STORE / "digests" / text_digest(names)
    with suppress(OSError, ValueError):
        noted_state, digest, _ = note.read_text().split("\n")
        if noted_state == state:
            return digest
    digest = content_digest(paths, is_artifact)
    with suppress(OSError):  # as in a colleague's folder
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{state}\n{digest}\n")
    return digest


def training_digest(table: Path) -> str:
    """Of what training reads of a table of questions. A release may add columns, and a citation's place."""

    def read(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: read(it) for key, it in value.items() if it is not None and key not in _NOT_TRAINED_ON
            }
        return list(map(read, value)) if isinstance(value, list) else value

    try:
        batches = pq.ParquetFile(table, pre_buffer=False).iter_batches(batch_size=256)
        return text_digest([text_digest(read(row)) for batch in batches for row in batch.to_pylist()])
    except (OSError, pa.ArrowException) as error:
        raise DamagedError(table, error) from None


def files_in(path: Path) -> list[Path]:
    """A file, or the files at any depth in a folder, also behind links to other folders.

    Each real folder is read once, by the name with the fewest links. A link back to above `path` is a loop.
    """
    if not path.is_dir():
        return [path]
    files = []
    seen = set(path.resolve().parents)
    waiting = deque([path])
    while waiting:
        folder = waiting.popleft()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            raise UserError(f"{folder} cannot be read: {error.strerror}. Mend it, or move it away.") from None
        for entry in entries:
            if entry.is_file() and entry.name != TIMESTAMP:
                files.append(entry)
            elif entry.is_dir() and entry.name not in _NEVER_READ:
                waiting.insert(len(waiting) if entry.is_symlink() else 0, entry)
    return sorted(files)


def _rows_digest(tables: Sequence[Path]) -> str:
    """Each kind of value in each column has a running hash of its own, so the batches' sizes do not count."""
    hashes: dict[str, Any] = defaultdict(hashlib.sha256)
    left_out: Counter[str] = Counter()
    for table in tables:
        file = pq.ParquetFile(table, pre_buffer=False, page_checksum_verification=True)
        counts = json.loads((file.metadata.metadata or {}).get(b"anchorqa", "{}")).get("counts", {})
        left_out.update(
            {name: count for name, count in counts.items() if count and name.startswith(LEFT_OUT)}
        )
        for batch in file.iter_batches(batch_size=2048, use_threads=False):
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                _add_values(hashes, name, column)
    return text_digest({name: running.hexdigest() for name, running in hashes.items()} | left_out)


def _add_values(hashes: dict[str, Any], name: str, values: pa.Array) -> None:
    import pyarrow.compute as pc  # a command that finds all its digests remembered need not wait for it

    if not len(values):
        return
    hashes[f"{name} nulls"].update(_as_bytes(values.is_null()))
    present = values.drop_null()
    if not len(present):
        return
    if pa.types.is_struct(present.type):
        for field, child in zip(present.type, present.flatten(), strict=True):
            _add_values(hashes, f"{name}.{field.name}", child)
    elif pa.types.is_nested(present.type):
        hashes[f"{name} lengths"].update(_as_bytes(pc.list_value_length(present)))
        _add_values(hashes, f"{name}[]", present.flatten())
    elif pa.types.is_primitive(present.type):
        hashes[f"{name} {present.type}"].update(_as_bytes(present))
    else:
        texts = present.cast(pa.large_binary())
        hashes[f"{name} lengths"].update(_as_bytes(pc.binary_length(texts)))
        _, offsets, characters = texts.buffers()
        starts = memoryview(offsets).cast("q")
        hashes[f"{name} text"].update(characters[starts[texts.offset] : starts[texts.offset + len(texts)]])


def _as_bytes(values: pa.Array) -> pa.Buffer:
    """The bytes of numbers or booleans, of which none is null."""
    numbers = values.cast(pa.int8()) if pa.types.is_boolean(values.type) else values
    width = numbers.type.byte_width
    return numbers.buffers()[1].slice(numbers.offset * width, len(numbers) * width)
