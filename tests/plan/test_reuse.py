"""Which checkpoints of an earlier release are kept."""

import os
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest

from anchorqa.plan.reuse import is_trained_by_an_earlier_release
from anchorqa.runtime import provenance
from anchorqa.runtime.files import write_text
from anchorqa.runtime.migration import ensure_manifest
from anchorqa.runtime.tables import declare, write_rows


@pytest.mark.parametrize(
    ("settings", "age_of_input", "is_kept"),
    [('{"epochs": 1}', 100, True), ('{"epochs": 2}', 100, False), ('{"epochs": 1}', -100, False)],
)
def test_only_what_was_up_to_date_is_kept(tmp_path, monkeypatch, settings, age_of_input, is_kept):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(provenance, "_job", {})
    contexts, vectors = Path("results/contexts.parquet"), Path("results/line.parquet")
    provenance.begin_job("anchorqa.stage", {"epochs": 1}, "code", "key")
    for table in (contexts, vectors):
        write_rows(table, declare(1, text=pa.string()), [{"text": "a"}])
    write_text(Path("logs/line.log"), "")
    os.utime(contexts, (vectors.stat().st_mtime - age_of_input,) * 2)
    ensure_manifest(Path("results"))
    job = SimpleNamespace(rule="line", inputs=[contexts], outputs=[vectors])
    job.reasons, job.params = SimpleNamespace(is_forced=False), SimpleNamespace(settings=settings)
    assert is_trained_by_an_earlier_release(job) == is_kept
