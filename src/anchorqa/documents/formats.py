"""Which files are documents, and which of them pandoc converts."""

import re
from pathlib import Path

from anchorqa.runtime.digests import files_in
from anchorqa.sources.opening import is_collection, plain_suffix

PANDOC = "resources/pandoc"  # the folder that the program is fetched into
PANDOC_FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **{f".{name}": name for name in ("docx", "epub", "odt", "org", "pptx", "rst", "rtf")},
    ".tex": "latex",
}
FORMATS = {**PANDOC_FORMATS, ".pdf": "pdf"}
RECORDS = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = (*FORMATS, *RECORDS, ".txt", ".text")


def is_document(name: str) -> bool:
    """Of the files in a folder or an archive, no other is read. It may hold keys, marks or code."""
    return plain_suffix(name) in _DOCUMENTS


def needs_pandoc(source: Path, member: str | None) -> bool:
    """An archive may not be downloaded yet. It needs pandoc, unless `member` names a file that does not."""
    if source.is_dir():
        return any(plain_suffix(file.name) in PANDOC_FORMATS for file in files_in(source / (member or "")))
    if is_collection(source):
        return plain_suffix(member or "") not in (".txt", ".pdf", *RECORDS)
    return plain_suffix(source.name) in PANDOC_FORMATS


def has_exams_for_pandoc(source: Path, member: str | None) -> bool:
    """Of a source of questions. Most archives hold records, so only the name of a `member` counts there."""
    files = files_in(source / (member or "")) if source.is_dir() else [Path(member or source.name)]
    return any(plain_suffix(file.name) in PANDOC_FORMATS and not is_readme(str(file)) for file in files)


def is_readme(name: str) -> bool:
    """Or a licence. Beside files of questions, its numbered steps or clauses could pass for an exam."""
    return bool(re.search(r"[/:](?:readme|licen[cs]e)(?:\.\w+)?$", name, re.IGNORECASE))
