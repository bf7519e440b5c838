"""Puts a Java at `home` in one fixed folder, so that choosing another reruns nothing."""

from pathlib import Path

from anchorqa.runtime.files import atomic
from anchorqa.runtime.stage import run
from anchorqa.sources import conda

OPENJDK = conda.Settings(package="openjdk", version="21.*", marker="lib/jvm/release", key="java_home")


def main(output: Path, own: str | None = None) -> None:
    with atomic(output) as folder:
        folder.mkdir()
        if own:
            (folder / "home").symlink_to(own)
        else:
            conda.fetch(OPENJDK, folder / "home")


if __name__ == "__main__":
    run(main)
