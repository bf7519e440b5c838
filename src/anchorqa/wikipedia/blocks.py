"""Decompresses any part of a bz2 file without reading what precedes it.

A bz2 stream is "BZh", a level digit, blocks, and an end marker with a checksum. Blocks are independent
and begin with a 48-bit marker, at any bit. A multistream file is several such streams in a row.
"""

import bz2
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

BLOCK = 0x314159265359
END = 0x177245385090
MARKER_BITS = 48
CHECKSUM_BITS = 32
HEADER = b"BZh9"
# 900,000 symbols of at most 20 bits, and their code tables.
MAX_BLOCK_BYTES = 2_400_000
WINDOW = 1 << 16

# Whatever its shift, a marker fills the middle five of the seven bytes that it can touch.
_NEEDLES = [
    (kind, shift, (kind << (8 - shift)).to_bytes(7)[1:6]) for kind in (BLOCK, END) for shift in range(8)
]


class Marker(NamedTuple):
    bit: int
    kind: int


def decompress_range(file: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    """The contents of the blocks that begin in these bytes. Damage raises OSError."""
    boundaries = _markers_around(file, start, stop)
    for index, marker in enumerate(boundaries):
        if marker.bit >= 8 * stop:
            return
        content = _content(file, marker, boundaries[index + 1 : index + 3])
        if content is not None:
            yield content
        elif not _is_chance(file, marker):
            raise OSError(f"bad bz2 data at byte {marker.bit // 8:,}")


def check_ends(file: IO[bytes], size: int) -> None:
    """Notice a download that stopped early before any time is spent on it."""
    if _read(file, 0, 3) != HEADER[:3]:
        raise OSError("it is not bz2 data")
    if not any(marker.kind == END for marker in markers(file, max(size - 11, 0), size)):
        raise OSError("the bz2 data stops before its end marker")


def markers(file: IO[bytes], start: int, stop: int) -> Iterator[Marker]:
    """The markers that begin in these bytes, in order."""
    for offset in range(start, stop, WINDOW):
        data = _read(file, offset, min(WINDOW, stop - offset) + 6)
        located = []
        for kind, shift, needle in _NEEDLES:
            at = 0
            while (at := data.find(needle, at + 1)) > 0:
                bit = 8 * (offset + at - 1) + shift
                if at - 1 < min(WINDOW, stop - offset) and _bits(file, bit, MARKER_BITS) == kind:
                    located.append(Marker(bit, kind))
        yield from sorted(located)


def _markers_around(file: IO[bytes], start: int, stop: int) -> list[Marker]:
    inside = list(markers(file, start, stop))
    return inside + list(islice(markers(file, stop, stop + MAX_BLOCK_BYTES), 2)) if inside else []


def _content(file: IO[bytes], marker: Marker, following: list[Marker]) -> bytes | None:
    if marker.kind == END:
        after = (marker.bit + MARKER_BITS + CHECKSUM_BITS + 7) // 8
        next_stream = any(other.bit == 8 * (after + len(HEADER)) for other in following)
        return b"" if next_stream or not _read(file, after, 1) else None
    for end in following:
        if (content := _block(file, marker.bit, end.bit)) is not None:
            return content
    return None


def _is_chance(file: IO[bytes], marker: Marker) -> bool:
    """Whether the marker's bits lie inside a sound block, as in about one English dump in 700."""
    byte = marker.bit // 8
    near = list(markers(file, max(byte - MAX_BLOCK_BYTES, 0), byte + MAX_BLOCK_BYTES))
    index = near.index(marker)
    return 0 < index < len(near) - 1 and _block(file, near[index - 1].bit, near[index + 1].bit) is not None


def _block(file: IO[bytes], start: int, stop: int) -> bytes | None:
    """Decompress the bits of one block by making them a stream of their own."""
    # The checksum of a stream of one block is that block's.
    checksum = _bits(file, start + MARKER_BITS, CHECKSUM_BITS)
    length = stop - start + MARKER_BITS + CHECKSUM_BITS
    padding = -length % 8
    trailer = (END << CHECKSUM_BITS | checksum) << padding
    stream = _bits(file, start, stop - start) << (MARKER_BITS + CHECKSUM_BITS + padding) | trailer
    decompressor = bz2.BZ2Decompressor()
    try:
        content = decompressor.decompress(HEADER + stream.to_bytes((length + padding) // 8))
    except OSError:
        return None
    return content if decompressor.eof and not decompressor.unused_data else None


def _bits(file: IO[bytes], start: int, count: int) -> int:
    size = (start % 8 + count + 7) // 8
    value = int.from_bytes(_read(file, start // 8, size).ljust(size, b"\0"))
    return value >> (-(start + count) % 8) & ((1 << count) - 1)


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)
