"""Maps merge, all else is replaced, and `extends` inherits after all files are merged."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from anchorqa.cli import app
from anchorqa.commands.settings import resolved_settings
from anchorqa.config.layers import Layer
from anchorqa.config.load import load
from anchorqa.runtime.errors import UserError

DEFAULTS = Layer.read(Path(__file__).parents[2] / "config.yaml")


def layers(*contents):
    return [DEFAULTS, *(Layer(f"{number}.yaml", it) for number, it in enumerate(contents, 1))]


def test_a_change_to_an_entry_reaches_those_that_extend_it():
    readers = load(layers({"readers": {"strong_closed": {"model": "me/mine"}}})).readers
    assert {readers[name].model for name in ("strong_checking", "default_reading")} == {"me/mine"}
    assert (readers["strong_checking"].max_length, readers["default_reading"].max_length) == (256, 384)


def test_another_way_to_score_changes_nothing_else():
    prompt = {"score": "letter", "template": "{context} {question} {options}", "unfinished": None}
    before = load(layers()).readers["quick_reading"]
    mine = {"kind": "prompted", "model": "me/mine", "prompt": prompt | {"normalise": "none"}}
    after = load(layers({"readers": {"quick_reading": mine}})).readers["quick_reading"]
    assert (after.evidence, after.max_length, after.prompt.best_last) == (before.evidence, 256, True)


def test_a_parent_may_be_changed_in_a_later_file_and_lists_are_replaced():
    first = {"evidence": {"a": {"k": 2, "extra_corpora": ["arc"]}, "b": {"extends": "a", "pool": {}}}}
    second = {"evidence": {"a": {"k": 3}, "c": {"extends": "b", "extra_corpora": ["sample"]}}}
    child = load(layers(first, second)).evidence["c"]
    assert (child.k, child.extra_corpora, bool(child.pool)) == (3, ["sample"], True)


def test_null_ends_the_inheritance():
    reader = load(layers({"readers": {"default_reading": {"extends": None}}})).readers["default_reading"]
    assert (reader.kind, reader.evidence) == ("encoder", "default_chains")


def test_an_entry_with_another_address_inherits_no_key():
    served = {"kind": "server", "url": "http://localhost:1/v1", "model": "m", "key_env": "MINE"}
    entries = {
        "a": served,
        "same": {"extends": "a"},
        "moved": {"extends": "a", "url": "http://localhost:2/v1"},
    }
    readers = load(layers({"readers": entries})).readers
    assert (readers["same"].key_env, readers["moved"].key_env) == ("MINE", None)


@pytest.mark.parametrize(
    ("readers", "message"),
    [
        ({"a": {"extends": "strong_close"}}, r"1\.yaml: readers\.a\.extends: .*strong_closed"),
        ({"a": {"extends": "b"}, "b": {"extends": "a"}}, "these extend each other: a, b"),
        ({"a": {"extends": ["linked"]}}, "readers has no entry"),
    ],
)
def test_a_wrong_parent_is_named_with_its_file(readers, message):
    with pytest.raises(UserError, match=message):
        load(layers({"readers": readers}))


def test_each_resolved_setting_has_the_file_that_it_came_from():
    given = layers({"readers": {"strong_closed": {"model": "me/mine"}}}, {"evidence": {"linked": {"k": 4}}})
    shown = {key: (value, origin) for key, value, origin in resolved_settings("arc_challenge", given)}
    assert shown["readers.strong_checking.model"] == ('"me/mine"', "1.yaml, readers.strong_closed")
    assert shown["evidence.linked.k"] == ("4", "2.yaml")
    assert shown["readers.pooled_linked.batch_size"] == ("16", f"{DEFAULTS.origin}, reader_defaults")
    assert shown["readers.strong_closed.epochs"] == ("0", "built in")


def test_the_command_prints_no_secret_of_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("anchorqa.yaml").write_text(
        "corpora: {sample: {files: ['https://me:secret@localhost/a?key=secret']}}"
    )
    printed = CliRunner().invoke(app, ["config", "sample"], env={"COLUMNS": "300"}).output
    assert "https://localhost/a" in printed and "anchorqa.yaml" in printed and "secret" not in printed


@pytest.mark.parametrize(
    "mine", [{"readers": {"s-row2": {}}}, {"ensembles": {"s-row1": {"extends": "sample"}}}]
)
def test_a_sweeps_row_replaces_no_entry(mine):
    sweep = {"dataset": "sample", "reader": "bm25", "grid": {"evidence.k": [1, 2]}}
    with pytest.raises(UserError, match="those of the rows of 's'"):
        load(layers({"sweeps": {"s": sweep}} | mine))
