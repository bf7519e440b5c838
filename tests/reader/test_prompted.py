import json

import numpy as np
import pytest
import torch
import transformers
from tiny_models import HEADS, box_questions, make_model, make_nli_model, passage, question, schedule

from anchorqa.contexts.schema import CONTEXTS
from anchorqa.reader.local.scorer import ModelScorer
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens import sequences
from anchorqa.reader.tokens.listing import listings
from anchorqa.reader.tokens.settings import Format, Lora, Prompt
from anchorqa.reader.training import train
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.tables import write_rows

LISTED, OPEN = "{context} {question} {options}", "{context} {question}"
ROWS = [
    question(["iron", "a gold door", "tin box"], evidence=[passage("iron is in the box.")]),
    question(["zinc", "the lead"], text="what?", name="r"),
]


def form(score="likelihood", template=OPEN, rotations=1, normalise="none", length=64, lora=None, sort=False):
    prompt = Prompt(
        score=score,
        template=template,
        option="{letter} {text}",
        normalise=normalise,
        rotations=rotations,
        sort=sort,
    )
    return Format(kind="prompted", order="d|qo", max_length=length, highlight=False, prompt=prompt, lora=lora)


def predictor(folder, form):
    return ModelScorer(Scoring(form=form, precision="fp32"), folder, Hardware(), 1)


def scores(folder, form, rows):
    return [np.array(row["scores"]) for row in predictor(folder, form).score(rows)]


@torch.no_grad()
def log_likelihood(folder, family, prompt, ending):
    """By transformers' own loss, one sequence at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    start, end = tokenizer(prompt).input_ids, tokenizer(f" {ending}", add_special_tokens=False).input_ids
    ids, labels = (start, end) if "t5" in family else (start + end, [-100] * len(start) + end)
    loss = HEADS[family].from_pretrained(folder)(torch.tensor([ids]), labels=torch.tensor([labels])).loss
    return -loss.item() * len(end)


# transformers gives Qwen2 a byte-level tokenizer, which cannot spell with the tiny vocabulary.
@pytest.mark.parametrize("family", [family for family in HEADS if family != "qwen2"])
def test_a_shared_prompt_gives_each_options_own_likelihood(model, family):
    folder, prompts = model(family), ["iron is in the box. what is in the box?", "what?"]
    for found, row, prompt in zip(scores(folder, form(), ROWS), ROWS, prompts, strict=True):
        expected = [log_likelihood(folder, family, prompt, option) for option in row["options"]]
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_model_that_sees_what_it_should_predict_is_refused_by_name(tmp_path):
    folder = make_model(tmp_path, "bert", head=transformers.AutoModelForMaskedLM)
    with pytest.raises(UserError, match="'bert' model, which sees the tokens"):
        predictor(folder, form())


@pytest.mark.parametrize(("family", "can"), [("gemma2", True), ("t5", True), ("rwkv", False)])
def test_a_cache_is_used_only_where_it_gives_the_right_scores(model, family, can):
    with torch.no_grad():
        assert predictor(model(family), form()).runner.network.can_cache == can


@pytest.mark.parametrize("family", ["llama", "rwkv", "t5", "t5gemma"])
def test_a_letter_scores_as_its_likelihood_after_the_listed_options(model, family):
    expected = [log_likelihood(model(family), family, "what? A zinc B the lead", letter) for letter in "AB"]
    np.testing.assert_allclose(scores(model(family), form("letter", LISTED), ROWS)[1], expected, atol=1e-3)


def test_likelihoods_can_be_divided_by_length(model):
    plain, by_tokens = (scores(model("t5"), form(normalise=n), ROWS)[0] for n in ("none", "tokens"))
    np.testing.assert_allclose(by_tokens, plain / [1, 3, 2], rtol=1e-5)


def test_averaging_over_rotations_undoes_a_rotation_of_the_options(model):
    metals = ["iron", "gold", "tin"]
    rows = [question(metals), question(metals[1:] + metals[:1])]
    for row in rows:
        row["evidence"] = [[passage(f"{metal} is in the box")] for metal in row["options"]]
    one, every = (scores(model("llama"), form("letter", LISTED, count), rows) for count in (1, 26))
    assert not np.allclose(np.roll(one[1], 1), one[0], atol=1e-2)
    np.testing.assert_allclose(np.roll(every[1], 1), every[0], atol=1e-4)


def test_with_sorted_options_their_given_order_counts_for_nothing(model):
    rows = [question(["iron", "gold", "tin"]), question(["gold", "iron", "tin"])]
    first, second = scores(model("t5"), form("letter", LISTED, sort=True), rows)
    np.testing.assert_allclose(second[[1, 0, 2]], first, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "orders"),
    [
        (["tin", "None of the above.", "iron"], [[2, 0, 1], [0, 2, 1]]),
        (["tin", "Neither of these", "Both of these"], [[0, 2, 1]]),
        (["tin", "All these choices are correct", "iron"], [[2, 0, 1], [0, 2, 1]]),
        (["tin", "All of the answers are true.", "iron"], [[2, 0, 1], [0, 2, 1]]),
        (["tin", "All are correct", "iron"], [[2, 0, 1], [0, 2, 1]]),
        (["Neither", "Both"], [[1, 0]]),
        (["tin", "All the above", "Each of these is."], [[0, 1, 2]]),
        (["tin", "iron", "Both A and B"], [[0, 1, 2]]),
        (["tin", "iron", "both (a) and (b) are correct."], [[0, 1, 2]]),
        (["tin", "iron", "A and B only"], [[0, 1, 2]]),
        (["tin", "iron", "Neither A nor B"], [[0, 1, 2]]),
        (["tin", "iron", "gold", "A, B, and C"], [[0, 1, 2, 3]]),
        ([*"7654321", "F and G"], [list(range(8))]),
        (["zinc", "iron", "wood", "Two of the above"], [[0, 1, 2, 3]]),
        (["zinc", "iron", "None of above"], [[0, 1, 2]]),
        (["zinc", "iron", "Both A and B are metals"], [[0, 1, 2]]),
        (["X and Y", "W and Z"], [[1, 0], [0, 1]]),
        (["vitamins A and B", "iron"], [[1, 0], [0, 1]]),
        (["both are hard", "all metals rust"], [[1, 0], [0, 1]]),
    ],
)
def test_an_option_that_speaks_of_the_others_keeps_its_meaning(options, orders):
    assert listings(form("letter", LISTED, 26, sort=True).prompt, options) == orders


def test_a_full_cache_of_tokens_changes_no_score(model, monkeypatch):
    expected = scores(model("t5"), form("letter", LISTED), ROWS)
    monkeypatch.setattr(sequences, "_CACHED_TEXTS", 1)
    for found, before in zip(scores(model("t5"), form("letter", LISTED), ROWS), expected, strict=True):
        np.testing.assert_array_equal(found, before)


def test_a_long_context_is_cut_and_the_question_and_options_are_not(model):
    reader = predictor(model("t5"), form("letter", LISTED, length=24))
    row = question(["iron", "gold"], evidence=[passage("door " * 500), passage("a magnet", "abstract")])
    (example,) = reader.encoder.encode([row])
    text = reader.runner.network.tokenizer.decode(example.sequences[0].ids, skip_special_tokens=True)
    assert (example.length, example.sequences[0].cut) == (24, 491)
    assert text == "door " * 9 + "a magnet what is in the box ? a iron b gold a"
    assert [found["kept"] for found in next(reader.encoder.readings([row]))[0]] == [44, 8]
    (grown,) = reader.score([question(["iron " * 30, "gold"])])
    assert grown["tokens_cut"] == [0, 0] and min(grown["tokens_read"]) > 30


@pytest.mark.parametrize(
    ("family", "lora"),
    [
        ("llama", None),
        ("llama", Lora(rank=8, alpha=16, dropout=0, modules=None)),
        ("t5", Lora(rank=8, alpha=16, dropout=0, modules=None)),
    ],
)
def test_fine_tuning_teaches_a_model_to_read(model, tmp_path, family, lora):
    write_rows(tmp_path / "train", CONTEXTS, box_questions(120))
    checkpoint, tuned = tmp_path / "results/checkpoints/mine", form(lora=lora)
    settings = train.Settings(tuned, schedule(epochs=4, learning_rate=1e-2), "fp32", [0], None, None)
    train.main(settings, model(family), [tmp_path / "train"], [], checkpoint, Hardware(), 1)
    rows = box_questions(40, seed=1)

    def accuracy(folder):
        picks = map(np.argmax, scores(folder, tuned, rows))
        return np.mean([row["labels"][pick] == row["answer"] for row, pick in zip(rows, picks, strict=True)])

    assert accuracy(model(family)) < 0.6 and accuracy(checkpoint) > 0.9
    assert (checkpoint / "model.safetensors").exists() == (lora is None)
    assert not json.loads((checkpoint / "training.json").read_text())["collapsed"]


def test_an_nli_reader_gives_the_log_odds_of_entailment(tmp_path, model):
    folder, nli = make_nli_model(tmp_path), Format(kind="nli", order="d|qo", max_length=32, highlight=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    pair = tokenizer("iron is in the box.", "what is in the box? iron", return_tensors="pt")
    logits = transformers.AutoModelForSequenceClassification.from_pretrained(folder)(**pair).logits
    entailed = logits.softmax(1)[0, 1].item()
    assert scores(folder, nli, ROWS)[0][0] == pytest.approx(np.log(entailed / (1 - entailed)), abs=1e-4)
    with pytest.raises(UserError, match="no label for entailment"):
        predictor(model(), nli)
