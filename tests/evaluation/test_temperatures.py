import json

import pytest
from finished import Finished

from anchorqa.evaluation.recipe import Recipe
from anchorqa.evaluation.schema import ANSWERS
from anchorqa.runtime.tables import read_rows

LETTER = {"score": "letter", "chat": True}


@pytest.mark.parametrize(
    ("model", "prompt", "temperature"),
    [
        ("HuggingFaceTB/SmolLM3-3B", LETTER, 2.25),
        ("HuggingFaceTB/SmolLM3-3B", LETTER | {"reasoning_tokens": 99}, 1),
        ("HuggingFaceTB/SmolLM2-360M", {"normalise": "tokens"}, 2.39),
        ("HuggingFaceTB/SmolLM2-360M", {}, 1),
        ("someone/else", LETTER, 1),
    ],
)
def test_with_no_dev_set_only_a_default_reader_gets_a_temperature(
    tmp_path, monkeypatch, model, prompt, temperature
):
    monkeypatch.chdir(tmp_path)
    run = Finished(tmp_path, "A")
    member = run.member([[0, -3, -6]])
    (tmp_path / "member1/origin.json").write_text(json.dumps({"model": model}))
    step = {"kind": "prompted", "settings": {"form": {"prompt": prompt}}, "contexts": str(run.questions)}
    recipe = Recipe(questions=str(run.questions), java="", spacy_model=None, evidence={}, members=[step])
    result, _ = run.ensemble([member], recipe=recipe)
    (row,) = read_rows(tmp_path / "ensemble/e.parquet", ANSWERS)
    assert result["members"][0]["temperature"] == temperature
    assert row["scores"] == pytest.approx([0, -3 / temperature, -6 / temperature])
    assert row["member_scores"] == [[0, -3, -6]]
