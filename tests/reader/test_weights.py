"""Weights in 16 bits, and models that transformers loads in unusual ways."""

import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import pytest
import torch
import transformers
from tiny_models import CONFIGS, HEADS, SIZE, TOKENS, encode, make_model, passage, question, schedule

from anchorqa.models import weights
from anchorqa.reader.local.memory import prediction_bytes
from anchorqa.reader.local.prompted import PromptedNetwork
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.tokens.settings import Format, Lora, Prompt
from anchorqa.reader.training.loop import Training
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

FORM = Format(kind="prompted", max_length=64, prompt=Prompt(template="{context} {question}"))
ROWS = [
    question(["iron", "a gold door", "a tin box"], evidence=[passage("iron is in the box.")]),
    question(["zinc", "the lead"], text="what?", name="r"),
]


def load(folder, precision="fp32", form=FORM, training=False):
    torch.manual_seed(0)
    return Runner.load(folder, form, precision, Hardware(), 1, training)


def scores(runner):
    return np.concatenate(runner.score(encode(runner, ROWS)))


def stored_twice(folder, family, dtype=torch.bfloat16, **changes):
    """Two folders with the same weights, in 16 bits and in 32."""
    narrow, wide = (make_model(folder / name, family, **changes) for name in ("narrow", "wide"))
    model = HEADS[family].from_pretrained(narrow).to(dtype)
    model.save_pretrained(narrow)
    model.float().save_pretrained(wide)
    return narrow, wide


@pytest.mark.parametrize(
    ("family", "dtype", "changes"),
    [
        *((family, torch.bfloat16, {}) for family in HEADS if family != "rwkv"),
        ("rwkv", torch.bfloat16, {"rescale_every": 1}),
        ("llama", torch.float16, {"attention_bias": True}),
    ],
)
def test_weights_stay_in_16_bits_and_score_as_in_32(tmp_path, monkeypatch, family, dtype, changes):
    monkeypatch.setattr(weights, "TILE", 24)
    narrow, wide = map(load, stored_twice(tmp_path, family, dtype, **changes))
    model = narrow.network.model
    rescaled = {torch.float32} if family == "rwkv" else set()
    assert {weight.stored.dtype for weight in model.parameters() if weight.ndim == 2} == {dtype} | rescaled
    np.testing.assert_allclose(scores(narrow), scores(wide), atol=1e-4)


def test_weights_in_32_bits_are_not_rounded_for_what_the_config_says(tmp_path):
    expected = scores(load(make_model(tmp_path, "llama")))
    edit_config(tmp_path, dtype="bfloat16")
    np.testing.assert_array_equal(scores(load(tmp_path)), expected)


def test_an_adapter_learns_the_same_on_weights_in_16_bits(tmp_path):
    gradients = []
    for folder in stored_twice(tmp_path, "llama"):
        runner = load(folder, form=FORM.model_copy(update={"lora": Lora(rank=2)}), training=True)
        training = Training(runner, encode(runner, ROWS), [], schedule())
        training.backward(training.examples, step=0)
        gradients.append(torch.cat([value.grad.flatten() for value in training.parameters.values()]))
    assert gradients[0].norm() > 0.05
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        ({"quant_method": "gptq", "bits": 4}, "gptq"),
        ({"quant_method": "awq", "bits": 4}, "awq"),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, "bitsandbytes"),
        ({"quant_method": "compressed-tensors"}, "compressed-tensors"),
        ({"quant_method": "exl2"}, "exl2"),
        ({"group_size": 64, "bits": 4}, "an unnamed method"),  # as MLX writes it
    ],
)
def test_a_quantised_model_that_cannot_be_loaded_is_refused_as_such(tmp_path, settings, method):
    edit_config(make_model(tmp_path, "llama"), quantization_config=settings)
    with pytest.raises(UserError, match=f"is quantised by {method}, which transformers cannot load here"):
        load(tmp_path)


VISION = {**SIZE, "intermediate_size": 32, "depth": 1, "num_heads": 2, "out_hidden_size": 32}
SPLIT_ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2]}


@pytest.mark.parametrize(
    ("family", "text"),
    [("mistral3", {"model_type": "mistral"}), ("qwen3_vl", {"rope_parameters": SPLIT_ROPE})],
)
def test_the_text_model_inside_a_multimodal_one_is_scored(tmp_path, family, text):
    make_model(tmp_path, "llama")
    text = {
        **CONFIGS["mistral"],
        **TOKENS,
        "head_dim": 16,
        "vocab_size": 32,
        "initializer_range": 0.2,
        **text,
    }
    config = transformers.AutoConfig.for_model(family, text_config=text, vision_config=dict(VISION))
    whole = transformers.AutoModelForImageTextToText.from_config(config).eval()
    whole.save_pretrained(tmp_path)
    runner = load(tmp_path)
    expected = []
    for tokens in (tokens for example in encode(runner, ROWS) for tokens in example.sequences):
        ids = torch.tensor(tokens.ids).long()
        each = whole(input_ids=ids[None]).logits[0, :-1].log_softmax(1).gather(1, ids[1:, None])
        expected.append(each[tokens.first_segment - 1 :].sum().item())
    assert len(set(expected)) == 5
    np.testing.assert_allclose(scores(runner), expected, atol=1e-3)


def test_a_model_too_large_for_the_gpu_is_refused_as_such(model, monkeypatch):
    def fill_the_gpu(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    folder = model("llama")
    monkeypatch.setattr(transformers.LlamaForCausalLM, "to", fill_the_gpu)
    with pytest.raises(UserError, match="more than the GPU has free, and a job uses one GPU"):
        PromptedNetwork(folder, FORM, torch.device("cuda"), bf16=True, training=False)


def test_arithmetic_in_bf16_keeps_no_second_copy_of_the_output_layer(tmp_path):
    narrow, wide = stored_twice(tmp_path, "llama", tie_word_embeddings=True)
    runner = load(narrow, "bf16")
    model = runner.network.model
    assert model.lm_head.weight.stored.data_ptr() == model.get_input_embeddings().weight.data_ptr()
    np.testing.assert_allclose(scores(runner), scores(load(wide)), atol=0.2)


def test_a_model_that_is_to_be_compiled_has_plain_weights(tmp_path):
    narrow, _ = stored_twice(tmp_path, "llama")
    runner = load(narrow)
    expected = scores(runner)
    weights.widen_for_good(runner.network.model)
    assert {type(weight) for weight in runner.network.parameters()} == {torch.nn.Parameter}
    np.testing.assert_allclose(scores(runner), expected, atol=1e-4)


def check_that_scoring_returns_memory(folder):
    runner = load(Path(folder))
    scores(runner)
    torch.ones(50_000_000)  # 200 MB, freed at once
    before = psutil.Process().memory_info().rss
    with patch("anchorqa.reader.local.runner.RETURN_MEMORY_AFTER", 0):
        scores(runner)
    assert psutil.Process().memory_info().rss < before - 150_000_000


def test_scoring_returns_the_memory_that_earlier_passes_freed(model):
    # In a new process, since glibc keeps no large blocks once another test has made an allocation fail.
    script = (
        f"import sys; sys.path = {[str(Path(__file__).parent), *sys.path]!r}; import test_weights; "
        "test_weights.check_that_scoring_returns_memory(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, model("llama")], check=True)


def test_the_memory_of_a_job_follows_from_the_config_and_the_size_of_the_weights():
    config = {"hidden_size": 2048, "vocab_size": 128256, "torch_dtype": "bfloat16"}  # SmolLM3-3B's
    size = 6_150_000_000
    usual = prediction_bytes(config, size, "prompted", "auto")
    assert 7e9 < usual < 8e9
    assert prediction_bytes({"text_config": config}, size, "prompted", "auto") == usual
    assert 4e9 < prediction_bytes(config, size, "prompted", "int8") < 5e9
    assert prediction_bytes(config, size, "gpt", "auto") > 2 * size


def test_shared_text_is_computed_again_after_training(model):
    prompt = Prompt(template="a magnet attracts iron . {context} {question}")
    runner = load(model("llama"), form=FORM.model_copy(update={"prompt": prompt}), training=True)
    before = scores(runner)
    training = Training(runner, encode(runner, ROWS), [], schedule(epochs=2, learning_rate=0.05))
    while not training.done:
        training.step()
    after = scores(runner)
    assert not np.allclose(after, before, atol=0.1)
    runner.network.packs = False
    np.testing.assert_allclose(after, scores(runner), atol=1e-3)
