"""The names of shards: `dev.2of5.parquet` is one, and `dev.of5.parquet` is all five joined."""

from anchorqa.runtime.settings import Shards


def sharded(stem: str, shards: Shards, split: str) -> str:
    """The whole table of a split, in the folder `stem`."""
    count = shards if isinstance(shards, int) else dict[str, int](shards.items()).get(split, 1)
    return f"{stem}/{split}{f'.of{count}' * (count > 1)}.parquet"


def parts(stem: str, count: int) -> list[str]:
    return [f"{stem}.{number}of{count}.parquet" for number in range(1, count + 1)]
