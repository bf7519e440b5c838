"""Records a source's SHA-256, and refuses a file that lacks the configured one."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from anchorqa.runtime.digests import files_in, remembered_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import write_json
from anchorqa.runtime.settings import BUNDLED, HUB
from anchorqa.runtime.stage import run
from anchorqa.sources.opening import reading
from anchorqa.sources.wikimedia import is_export, origin_file


@dataclass(frozen=True)
class Settings:
    location: str
    sha256: str | None


def sha256_of(path: Path) -> str:
    """The digest of a file; for a folder, of its files' names and digests."""
    if path.is_dir():
        files = files_in(path)
        listing = "".join(f"{sha256_of(file)}  {file.relative_to(path)}\n" for file in files)
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def main(settings: Settings, file: Path, output: Path, keys: str) -> None:
    actual = sha256_of(file)
    if settings.sha256 not in (None, actual):
        raise UserError(
            f"{file} has SHA-256 {actual}, but the config expects {settings.sha256}. "
            f"Fetch the file again, or correct sha256 in {keys}."
        )
    record = {"location": settings.location, "sha256": actual}
    if settings.location.startswith(HUB):  # its comment is the location with the commit that was read
        with reading(file), zipfile.ZipFile(file) as archive:
            record["location"] = archive.comment.decode()
    if is_export(settings.location) and origin_file(file).exists():  # its address has the export's date
        record["location"] = origin_file(file).read_text()
    # By these a result tells quickly whether its source has changed. The sample moves with the package.
    if not settings.location.startswith(BUNDLED):
        record |= {"file": str(file), "content": remembered_digest([file])}
    write_json(output, record, version=1)


if __name__ == "__main__":
    run(main)
