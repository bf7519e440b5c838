import numpy as np
import pytest
import torch
import transformers
from tiny_models import box_questions, encode, kind_of, load, passage, question, training

from anchorqa.reader.local.batches import collate
from anchorqa.reader.local.dropout import keyed_dropout
from anchorqa.runtime.errors import UserError

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


def their_input(tokenizer, rows, between="[SEP]"):
    """The paper's input, built by transformers' tokenizer and collator alone."""
    features = [
        {
            **tokenizer(
                [passages[0]["text"] for passages in row["evidence"]],
                [f"{row['question']} {between} {option}" for option in row["options"]],
            ),
            "label": row["labels"].index(row["answer"]),
        }
        for row in rows
    ]
    return transformers.DataCollatorForMultipleChoice(tokenizer)(features)


def test_bert_input_logits_loss_and_gradient_equal_those_of_transformers(model):
    folder, rows = model(**NO_DROPOUT), box_questions(6)
    runner = load(folder, micro_batch=4)
    run = training(runner, rows)
    theirs = their_input(runner.network.tokenizer, rows)
    ours = collate(run.examples, runner.network.tokenizer.pad_token_id, torch.device("cpu"))
    assert ours.padded
    assert torch.equal(ours.ids, theirs["input_ids"].flatten(0, 1))
    assert torch.equal(ours.segments, theirs["token_type_ids"].flatten(0, 1))
    assert torch.equal(ours.mask, theirs["attention_mask"].flatten(0, 1))

    reference = transformers.BertForMultipleChoice.from_pretrained(folder)
    expected = reference(**theirs)
    expected.loss.backward()
    assert expected.logits.std() > 0.01
    np.testing.assert_allclose(runner.score(run.examples), expected.logits.detach(), atol=1e-5)
    assert run.backward(run.examples, step=0).item() == pytest.approx(expected.loss.item(), abs=1e-5)
    for name, parameter in reference.named_parameters():
        torch.testing.assert_close(
            run.parameters[f"model.{name}"].grad.cpu(), parameter.grad, atol=1e-5, rtol=1e-3
        )


@pytest.mark.parametrize("family", ["roberta", "modernbert", "distilbert", "xlnet"])
def test_other_encoders_give_the_logits_of_transformers(model, family):
    runner, rows = load(model(family)), box_questions(5)
    theirs = their_input(runner.network.tokenizer, rows, "[SEP] [SEP]" if family == "roberta" else "[SEP]")
    if family != "xlnet":
        del theirs["token_type_ids"]
    expected = transformers.AutoModelForMultipleChoice.from_pretrained(model(family))(**theirs).logits
    np.testing.assert_allclose(runner.score(encode(runner, rows)), expected.detach(), atol=1e-5)


def test_attention_with_keyed_dropout_agrees_with_fused_attention_when_nothing_drops(model):
    runner = load(model(hidden_dropout_prob=0.0, attention_probs_dropout_prob=1e-9))
    examples = encode(runner, box_questions(4))
    expected = runner.score(examples)
    runner.network.train()
    logits, _ = runner.forward(examples, np.arange(16, dtype=np.uint64))
    np.testing.assert_allclose(logits.detach().cpu(), expected, atol=1e-5)


def test_keyed_dropout_drops_its_share_and_differs_by_key_and_site():
    ones, keys = torch.ones(2, 100, 200), np.array([12345, 67890], dtype=np.uint64)
    first, second = (keyed_dropout(ones, 0.1, keys, site, (128, 200)) for site in (0, 1))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.01)
    for other in (first[1], second[0]):
        assert ((first[0] == 0) & (other == 0)).float().mean() == pytest.approx(0.01, abs=0.004)


@pytest.mark.parametrize("family", ["bert", "modernbert", "openai-gpt"])
def test_three_four_and_five_options_in_one_batch(model, family):
    runner = load(model(family), kind_of(family))
    rows = [
        question(["iron", "gold", "tin", "lead", "zinc"][:n], key)
        for n, key in ((3, "A"), (4, "B"), (5, "E"))
    ]
    examples = encode(runner, rows)
    assert [example.answer for example in examples] == [0, 1, 4]
    assert [len(scores) for scores in runner.score(examples)] == [3, 4, 5]
    probabilities = runner.forward(examples)[0].softmax(dim=1)
    assert (probabilities > 0).sum(dim=1).tolist() == [3, 4, 5]


@pytest.mark.parametrize("family", ["openai-gpt", "gpt2"])
def test_the_language_model_loss_is_that_of_transformers(model, family):
    runner = load(model(family), "gpt", "dq|o")
    examples = encode(runner, box_questions(3, sizes=(3, 5)))
    runner.network.eval()
    _, losses = runner.forward(examples, with_lm=True)
    for example, loss in zip(examples, losses, strict=True):
        rows = [torch.tensor(s.ids, dtype=torch.long, device=loss.device)[None] for s in example.sequences]
        expected = np.mean([runner.network.model(ids, labels=ids).loss.item() for ids in rows])
        assert loss.item() == pytest.approx(expected, abs=1e-4)


def test_highlighting_changes_the_score_and_survives_saving(model, tmp_path):
    runner = load(model("openai-gpt"), "gpt", "dq|o", highlight=True)
    row = question(["iron", "iron"], evidence=[passage("iron door")]) | {"highlights": [[[0, 4]], [[]]]}
    (scores,) = runner.score(encode(runner, [row]))
    assert scores[0] != scores[1]
    runner.network.save(tmp_path)
    again = load(tmp_path, "gpt", "dq|o", highlight=True)
    assert not again.network.untrained
    np.testing.assert_array_equal(again.score(encode(again, [row]))[0], scores)


def test_bf16_logits_keep_full_precision(model):
    runner = load(model(), precision="bf16")
    scores = torch.tensor(np.array(runner.score(encode(runner, box_questions(4)))))
    assert not torch.equal(scores, scores.bfloat16().float())


def test_a_length_past_the_models_positions_is_refused(model):
    with pytest.raises(UserError, match=r"at most 510 tokens\. Lower max_length"):
        load(model("roberta"), length=512)


def test_pickled_weights_are_not_loaded(model, tmp_path):
    reader = load(model()).network
    reader.save(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save(reader.model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(UserError, match="weights must be safetensors"):
        load(tmp_path)
