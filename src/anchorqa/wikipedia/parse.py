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
from anchorqa.wikipedia.export import PAGE, Export, Parsed, open_export, parse_pages, parse_piece
from anchorqa.wikipedia.pieces import Dump, check_size, deal
from anchorqa.wikipedia.shards import SHARD

CLOSING = b"</mediawiki>"

Piece = bytes | tuple[Dump, int]
Mapper = Callable[[Callable[[Piece], Parsed], Iterable[Piece]], Iterator[Parsed]]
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
    dealt = deal([file.pieces for file in files], settings.shard, settings.shards)
    counts: Counter[str] = Counter()
    progress = Progress(f"Shard {settings.shard + 1} of {settings.shards}", "pages")
    with ExitStack() as stack:
        mapper: Mapper = map
        if threads > 1:
            mapper = partial(map_ahead, stack.enter_context(ProcessPoolExecutor(threads)), 2 * threads)
        writer = stack.enter_context(table_writer(output, SHARD, counts, use_dictionary=False))
        for file, pieces in zip(files, dealt, strict=True):
            for rows, tally in read_dump(file, pieces, mapper) if pieces else ():
                counts.update(tally)
                progress.advance(tally["pages"])
                if rows.num_rows:
                    writer.write_batch(rows)


def map_ahead(
    pool: Executor, ahead: int, parse: Callable[[Piece], Parsed], pieces: Iterable[Piece]
) -> Iterator[Parsed]:
    """Like `pool.map`, which would hold the whole dump if the writer fell behind."""
    waiting: deque[Future[Parsed]] = deque()
    for piece in pieces:
        waiting.append(pool.submit(parse, piece))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def read_dump(dump: Dump, pieces: range, mapper: Mapper) -> Iterator[Batch]:
    """The pages that start in these pieces."""
    if dump.is_seekable:
        export = open_export(str(dump.path), dump.source, dump.beginning())
        parsed = mapper(partial(parse_piece, export), ((dump, piece) for piece in pieces))
        yield from stitch(export, parsed, map(dump.read, range(pieces.stop, dump.pieces)), pieces.start == 0)
        return
    for name, chunks in dump.streams():
        first = next(chunks, b"")
        export = open_export(name, dump.source, first)
        yield from stitch(export, mapper(partial(parse_piece, export), chain([first], chunks)), (), True)


def stitch(
    export: Export, pieces: Iterable[Parsed], later: Iterable[bytes], is_first: bool
) -> Iterator[Batch]:
    """Each piece's pages, after those that straddle its start. The last is finished from `later`."""
    # What precedes a later shard's first page belongs to the shard before it.
    pending = bytearray() if is_first else None
    for piece in pieces:
        if pending is not None:
            pending += piece.head
            check_size(len(pending), export.name)
        if piece.tail is not None:
            rows, counts = parse_pages(export, _from_first_page(pending or bytearray()))
            yield pa.concat_batches([rows, piece.rows]), counts + piece.counts
            pending = bytearray(piece.tail)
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
