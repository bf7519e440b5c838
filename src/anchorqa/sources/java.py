"""Puts a Java at `home` in one fixed folder, so that choosing another reruns nothing."""

from dataclasses import dataclass
from pathlib import Path

from anchorqa.runtime.files import atomic
from anchorqa.runtime.stage import run
from anchorqa.sources import conda

OPENJDK = conda.Settings(package="openjdk", version="21.*", marker="lib/jvm/release", key="java_home")


@dataclass(frozen=True)
class Settings:
    own: str | None


def main(settings: Settings, output: Path) -> None:
    with atomic(output) as folder:
        folder.mkdir()
        if settings.own:
            (folder / "home").symlink_to(settings.own)
        else:
            conda.fetch(OPENJDK, folder / "home")


if __name__ == "__main__":
    run(main)
