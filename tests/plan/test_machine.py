import pytest

from anchorqa.config.schema import Config
from anchorqa.plan import downloads, machine
from anchorqa.runtime.errors import UserError

SMOLLM3 = downloads.HubModel(6_150_000_000, {"hidden_size": 2048, "vocab_size": 128256, "dtype": "bfloat16"})


def test_a_model_is_refused_only_in_a_precision_that_does_not_fit(monkeypatch):
    monkeypatch.setattr(downloads, "hub_model", lambda *_: SMOLLM3)
    monkeypatch.setattr(machine, "memory_mb", lambda: 6000)
    entry = {"kind": "prompted", "model": "some/model", "epochs": 0, "prompt": {}}
    readers = Config(readers={"whole": entry, "rounded": entry | {"precision": "int8"}}).readers
    machine.check_memory(readers["rounded"])
    with pytest.raises(UserError, match=r"some/model needs about 7\.\d GB of memory, and 6\.0 GB are here"):
        machine.check_memory(readers["whole"])


def test_the_verifier_counts_beside_a_reader_that_uses_it(monkeypatch):
    monkeypatch.setattr(downloads, "hub_model", lambda *_: SMOLLM3)
    monkeypatch.setattr(machine, "memory_mb", lambda: 5200)
    entry = {"kind": "prompted", "model": "some/model", "precision": "int8", "verify_options": True}
    reader = Config(readers={"own": entry | {"epochs": 0, "prompt": {}}}).readers["own"]
    machine.check_memory(reader, has_verifier=False)
    with pytest.raises(UserError, match=r"needs about 5\.\d GB"):
        machine.check_memory(reader, has_verifier=True)
