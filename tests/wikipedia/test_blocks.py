import bz2
import io
import random

import pytest

from anchorqa.wikipedia import blocks

CONTENT = random.Random(0).randbytes(170_000).hex().encode()
# Level 1 makes blocks of 100 kB.
SINGLE = bz2.compress(CONTENT, 1)
FIRST_STREAM = bz2.compress(CONTENT[:150_000], 1)
MULTISTREAM = FIRST_STREAM + bz2.compress(b"") + bz2.compress(CONTENT[150_000:], 1)


def read(data, step):
    file = io.BytesIO(data)
    ranges = (blocks.decompress_range(file, start, start + step) for start in range(0, len(data), step))
    return b"".join(block for found in ranges for block in found)


@pytest.mark.parametrize("data", [SINGLE, MULTISTREAM], ids=["single", "multistream"])
@pytest.mark.parametrize("step", [4_999, 65_536, 10**6])
def test_ranges_add_up_to_the_file(data, step):
    assert read(data, step) == CONTENT


def test_a_marker_is_found_once_wherever_a_range_ends():
    file = io.BytesIO(SINGLE)
    marker = list(blocks.markers(file, 0, len(SINGLE)))[2]
    byte = marker.bit // 8
    for cut in range(byte - 8, byte + 9):
        assert [*blocks.markers(file, byte - 20, cut), *blocks.markers(file, cut, byte + 20)] == [marker]


@pytest.mark.parametrize("kind", [blocks.BLOCK, blocks.END])
def test_a_marker_that_arises_by_chance_inside_a_block_is_passed_over(monkeypatch, kind):
    real, chance = blocks.markers, blocks.Marker(8 * 70_000 + 3, kind)

    def markers(file, start, stop):
        return iter(sorted([*real(file, start, stop), *[chance] * (start <= 70_000 < stop)]))

    monkeypatch.setattr(blocks, "markers", markers)
    assert read(SINGLE, 30_000) == CONTENT


@pytest.mark.parametrize("byte", [60_000, len(FIRST_STREAM) + 14 + 6], ids=["in a block", "in a marker"])
def test_damage_is_noticed(byte):
    damaged = bytearray(MULTISTREAM)
    damaged[byte] ^= 0x10
    with pytest.raises(OSError, match="bad bz2 data"):
        read(bytes(damaged), 30_000)
