"""Where each source, and each program or model that a rule fetches, lies on disk."""

import json
import os
import time
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from anchorqa.config.schema import Config, dotted, walk
from anchorqa.config.trials import trial_name
from anchorqa.documents.formats import PANDOC, has_exams_for_pandoc, needs_pandoc
from anchorqa.paths import digest, safe_name
from anchorqa.plan.job import Untracked, lookup, refuse
from anchorqa.runtime.addresses import addresses_variable
from anchorqa.runtime.digests import remembered_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import BUNDLED, SourceFile
from anchorqa.sources.wikimedia import is_export

JAVA = "resources/java"
SPACY_MODEL = "resources/spacy/en_core_web_sm"


class Sources:
    def __init__(self, config: Config, home: Path):
        self.config = config
        self.home = home
        self._uses: dict[str, dict[str, SourceFile]] = {}
        for place, section in walk(config):
            if isinstance(section, SourceFile):
                self._uses.setdefault(self.name(section), {})[dotted(place)] = section

    def name(self, source: SourceFile) -> str:
        """What the source's download and its checksum record are called."""
        path = urlsplit(source.location).path if source.is_url else source.location.removeprefix(BUNDLED)
        name = "export.xml.bz2" if source.is_url and is_export(path) else PurePosixPath(path).name
        return f"{digest(source.location)}-{safe_name(name)}{'.zip' * source.is_on_hub}"

    def named(self, name: str) -> SourceFile:
        """The source of that name; of several uses of one file, one that gives its checksum."""
        return max(
            lookup(self._uses, name, "The config's sources").values(), key=lambda use: use.sha256 or ""
        )

    def environment(self) -> dict[str, str]:
        """The addresses of each download that has several, or one with a secret."""
        variables = {}
        for name, uses in self._uses.items():
            location = self.named(name).location
            addresses = list(dict.fromkeys(address for use in uses.values() for address in use.addresses))
            if addresses not in ([], [location]):
                variables[addresses_variable(location)] = json.dumps(addresses)
        return variables

    def keys(self, name: str) -> str:
        """The config keys that name this source, for messages."""
        trial = f"{trial_name('', self.config.limit)}." if self.config.limit else None
        return ", ".join(key for key in self._uses[name] if not trial or trial not in key)

    def path(self, source: SourceFile) -> Path:
        """Where the source lies, or will lie once it is downloaded."""
        if source.is_url:
            return Path("resources/downloads", self.name(source))
        if source.location.startswith(BUNDLED):
            return self.home / "workflow" / source.location.removeprefix(BUNDLED)
        return Path(self.config.data_dir).expanduser() / Path(source.location).expanduser()

    def pandoc_for(self, files: list[SourceFile]) -> list[str]:
        """It is fetched only if one of the files needs it."""
        return [PANDOC] if any(needs_pandoc(self.path(file), file.member) for file in files) else []

    def pandoc_for_questions(self, file: SourceFile) -> list[str]:
        return [PANDOC] if has_exams_for_pandoc(self.path(file), file.member) else []

    def file(self, source: SourceFile) -> str:
        """The source as a job's input."""
        path = self.path(source)
        if source.is_url:
            return str(path)
        if not path.exists():
            refuse(
                f"{path.absolute()} does not exist. Correct {self.keys(self.name(source))} in the config, "
                f"or data_dir, where relative paths start."
            )
        name = _one_spelling(path)
        # Snakemake takes braces for a wildcard and a later date for a broken clock. A dash starts an option.
        is_awkward = name.startswith("-") or "{" in name or "}" in name or path.stat().st_mtime > time.time()
        return _alias(path) if is_awkward else name

    def content(self, source: SourceFile) -> str:
        """The digest of a local source. Snakemake misses a file that an older one replaces."""
        if source.is_url:
            return ""
        try:
            return remembered_digest([Path(self.file(source))])
        except UserError as error:
            refuse(str(error))

    def at(self, file: str) -> SourceFile | None:
        """The source that is the input `file`, if one is."""
        sources = (source for uses in self._uses.values() for source in uses.values())
        return next(
            (
                source
                for source in sources
                if file in (_one_spelling(self.path(source)), _alias_name(self.path(source)))
            ),
            None,
        )

    def records(self, *sources: SourceFile) -> list[str]:
        """The files that hold these sources' checksums.

        Never mark one `ancient`. Snakemake examines no job below one that will run, so it would miss an edit.
        """
        return [f"results/sources/{self.name(source)}.json" for source in sources]

    def checked(self, *sources: SourceFile) -> list[str]:
        """What a job that reads `sources` takes as inputs beside their files."""
        return self.records(
            *(source for source in sources if not source.is_url or self.named(self.name(source)).sha256)
        )

    def own_java(self) -> str | None:
        folder = self._folder(self.config.java_home, "java_home")
        return folder and str(Path(folder).absolute())

    def java(self, wildcards: object = None) -> Untracked:
        """Which Java a job starts is no part of its result."""
        return Untracked(self.own_java() or f"{JAVA}/home")

    def spacy_model(self) -> str:
        return self._folder(self.config.spacy_model, "spacy_model") or SPACY_MODEL

    def spacy_content(self, wildcards: object = None) -> str:
        """The digest of the user's own spaCy model. Snakemake misses an edit within a folder."""
        folder = self._folder(self.config.spacy_model, "spacy_model")
        return remembered_digest([Path(folder)]) if folder else ""

    def _folder(self, setting: str | None, key: str) -> str | None:
        if setting is None:
            return None
        folder = Path(setting).expanduser()
        if not folder.is_dir():
            refuse(f"{folder.absolute()} is no folder. Correct {key}, or set it to null to have one fetched.")
        return str(folder)


def _one_spelling(path: Path) -> str:
    """Snakemake takes another spelling of a file's name for another input."""
    path = Path(os.path.abspath(path))  # noqa: PTH100, as resolving a link would lose its suffix
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _alias_name(path: Path) -> str:
    return f"resources/aliases/{digest(_one_spelling(path))}/{safe_name(path.name)}"


def _alias(path: Path) -> str:
    """A link to `path` with a plain name, and with a date of its own."""
    alias = Path(_alias_name(path))
    if alias.resolve() != path.resolve():
        alias.parent.mkdir(parents=True, exist_ok=True)
        alias.unlink(missing_ok=True)
        # A link within the run's folder must lead to the copy's own file when that folder is copied.
        is_inside = not Path(_one_spelling(path)).is_absolute()
        alias.symlink_to(os.path.relpath(path, alias.parent.resolve()) if is_inside else path.absolute())
    return str(alias)
