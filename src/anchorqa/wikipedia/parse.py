"""Parses one shard of a wiki's dumps, on all threads."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import table_writer
from anchorqa.wikipedia.chunks import Dump, assign, check_size
from anchorqa.wikipedia.export import PAGE, Export, Parsed, open_export, parse_chunk, parse_pages
from anchorqa.wikipedia.shards import SHARD

CLOSING = b"</mediawiki>"

Chunk = bytes | tuple[Dump, int]
Mapper = Callable[[Callable[[Chunk], Parsed], Iterable[Chunk]], Iterator[Parsed]]
Batch = tuple[pa.RecordBatch, Counter[str]]


@dataclass(frozen=True)
class Settings:
    members: list[str | None]
    shard: int
    shards: int


def main(settings: Settings, dumps: list[Path], output: Path, threads: int) -> None:
    files = [Dump(source, path, settings.members[source]) for source, path in enumerate(dumps)]
    for file in files:
        file.check()
    assigned = assign([file.chunks for file in files], settings.shard, settings.shards)
    counts: Counter[str] = Counter()
    progress = Progress(f"Shard {settings.shard + 1} of {settings.shards}", "pages")
    with ExitStack() as stack:
        mapper: Mapper = map
        if threads > 1:
            mapper = partial(map_ahead, stack.enter_context(ProcessPoolExecutor(threads)), 2 * threads)
        writer = stack.enter_context(table_writer(output, SHARD, counts, use_dictionary=False))
        for file, chunks in zip(files, assigned, strict=True):
            for rows, tally in read_dump(file, chunks, mapper) if chunks else ():
                counts.update(tally)
                progress.advance(tally["pages"])
                if rows.num_rows:
                    writer.write_batch(rows)


def map_ahead(
    pool: Executor, ahead: int, parse: Callable[[Chunk], Parsed], chunks: Iterable[Chunk]
) -> Iterator[Parsed]:
    """Like `pool.map`, which would hold the whole dump if the writer fell behind."""
    waiting: deque[Future[Parsed]] = deque()
    for chunk in chunks:
        waiting.append(pool.submit(parse, chunk))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def read_dump(dump: Dump, chunks: range, mapper: Mapper) -> Iterator[Batch]:
    """The pages that start in these chunks."""
    if dump.is_seekable:
        export = open_export(str(dump.path), dump.source, dump.beginning())
        parsed = mapper(partial(parse_chunk, export), ((dump, chunk) for chunk in chunks))
        yield from stitch(export, parsed, map(dump.read, range(chunks.stop, dump.chunks)), chunks.start == 0)
        return
    for name, stream in dump.streams():
        first = next(stream, b"")
        export = open_export(name, dump.source, first)
        yield from stitch(export, mapper(partial(parse_chunk, export), chain([first], stream)), (), True)


def stitch(
    export: Export, chunks: Iterable[Parsed], later: Iterable[bytes], is_first: bool
) -> Iterator[Batch]:
    """Each chunk's pages, after those that straddle its start. The last is finished from `later`."""
    # What precedes a later shard's first page belongs to the shard before it.
    pending = bytearray() if is_first else None
    for chunk in chunks:
        if pending is not None:
            pending += chunk.head
            check_size(len(pending), export.name)
        if chunk.tail is not None:
            rows, counts = parse_pages(export, _from_first_page(pending or bytearray()))
            yield pa.concat_batches([rows, chunk.rows]), counts + chunk.counts
            pending = bytearray(chunk.tail)
    if pending is not None:
        yield parse_pages(export, _finish(export, pending, later))


def _finish(export: Export, pending: bytearray, later: Iterable[bytes]) -> bytes:
    for xml in later:
        head, page, _ = xml.partition(PAGE)
        pending += head
        check_size(len(pending), export.name)
        if page:
            return _from_first_page(pending)
    if not pending.rstrip().endswith(CLOSING):
        raise UserError(
            f"{export.name} stops before {CLOSING.decode()}: it is cut short. Download or copy it again."
        )
    return _from_first_page(pending.rstrip().removesuffix(CLOSING))


def _from_first_page(xml: bytearray) -> bytes:
    return b"".join(xml.partition(PAGE)[1:])


if __name__ == "__main__":
    run(main)
