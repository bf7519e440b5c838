"""Stops a run whose questions lie among its documents, where a reader would find their keys."""

from pathlib import Path

from anchorqa.documents.formats import is_document
from anchorqa.plan.internals import Job
from anchorqa.plan.sources import Sources
from anchorqa.runtime.digests import files_in
from anchorqa.runtime.errors import UserError


def check_apart(questions: Path, documents: Path) -> None:
    """Refuse a source of documents that is the questions' file, or would read it, also behind a link."""
    files = (file for file in files_in(documents) if file == documents or is_document(file.name))
    if any(file.resolve().is_relative_to(questions.resolve()) for file in files):
        raise UserError(f"{questions} would be read as a document, keys and all. Move it out of {documents}.")


def check_searches(planned: list[Job], sources: Sources) -> None:
    config = sources.config
    pairs = set()
    for job in planned:
        corpus = config.corpora.get(job.wildcards.get("corpus", ""))
        dataset = config.datasets.get(job.wildcards.get("dataset", ""))
        if corpus and dataset and (split := dataset.splits.get(job.wildcards.get("split", ""))):
            pairs |= {(split, source) for source in corpus.files}
    for pair in pairs:
        check_apart(*(sources.path(source) / (source.member or "") for source in pair))
