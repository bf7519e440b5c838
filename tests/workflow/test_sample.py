"""One run of the whole workflow, with its pretrained model."""

import json

import pyarrow.parquet as pq
import pytest

from anchorqa.runtime.tables import read_record

pytestmark = pytest.mark.workflow

TARGET = "results/ensemble/sample.json"


def test_the_sample_is_answered_well_above_chance(finished):
    result = json.loads((finished / TARGET).read_text())
    assert (result["dataset"], result["split"], result["questions"]) == ("sample", "test", 50)
    assert (result["corpora"], result["wiki"]) == (["sample"], "sample")
    assert result["chance"] < result["ci95"][0] < result["accuracy"] < result["ci95"][1]
    assert result["baseline"]["accuracy"] > result["chance"]
    assert [(member["used"], len(member["revision"])) for member in result["members"]] == [(True, 40)] * 2
    assert len((finished / TARGET).with_suffix(".csv").read_text().splitlines()) == 50


def test_both_members_share_one_first_stage(finished):
    names = [folder.name for folder in (finished / "results/checkpoints").glob("ms-marco*")]
    assert sorted(name.split(".")[2] for name in names) == ["sample", "sample", "sample_passages"]


def test_the_magnets_abstract_reaches_the_context(finished):
    rows = pq.read_table(finished / "results/contexts/linked/sample/test.parquet").to_pylist()
    row = next(row for row in rows if "magnet" in row["question"] and "door" in row["question"])
    assert all("Magnet" in [passage["source"] for passage in passages] for passages in row["evidence"])


def test_every_table_records_its_version_settings_and_code(finished):
    tables = list((finished / "results").glob("[!.]*/**/*.parquet"))
    assert len(tables) > 30
    for table in tables:
        assert pq.read_metadata(table).metadata[b"format_version"] == b"1", table
        assert read_record(table).keys() >= {"stage", "settings", "code", "libraries"}, table
