"""What only a GPU can show. On a machine with one, the other tests of this folder use it too."""

import numpy as np
import pytest
import torch
from tiny_models import box_questions, encode, gradient, kind_of, load, passage, question, training

pytestmark = pytest.mark.cuda

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
MIXED = box_questions(6, sizes=(3, 4, 5))


@pytest.mark.parametrize("family", ["bert", "modernbert", "openai-gpt"])
def test_the_gpu_is_used_in_bf16_and_scores_as_the_cpu_does(model, family):
    runner = load(model(family), kind_of(family), precision="auto")
    assert runner.network.device.type == "cuda"
    examples = encode(runner, box_questions(8))
    on_gpu = runner.score(examples)
    runner.network.cpu()
    runner.bf16 = False
    np.testing.assert_allclose(on_gpu, runner.score(examples), atol=0.1)


@pytest.mark.parametrize("hardware", [{"micro_batch": 1}, {"micro_batch": 4}, {"compile": True}])
def test_micro_batches_and_compiling_leave_the_gradient_the_same(model, hardware):
    whole = gradient(training(load(model(**NO_DROPOUT)), MIXED))
    other = gradient(training(load(model(**NO_DROPOUT), **hardware), MIXED))
    torch.testing.assert_close(other, whole, atol=1e-4, rtol=1e-3)


def test_real_lack_of_memory_halves_the_micro_batch(model):
    rows = [question(["iron", "gold", "tin", "lead"], evidence=[passage("door " * 600)])] * 64
    runner = load(
        model(hidden_size=256, intermediate_size=4096, num_hidden_layers=4), length=512, micro_batch=64
    )
    run = training(runner, rows, batch_size=64)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2**31 / torch.cuda.get_device_properties(None).total_memory)
    try:
        row = run.step()
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert 1 <= runner.micro_batch < 64
    assert row["tokens"] == 64 * 4 * 512
