import numpy as np
import pytest
import scipy.linalg
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_models import encode, make_model, passage, question

from anchorqa.models import int8
from anchorqa.models.quantising import quantise, quantise_gated
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

pytestmark = [
    pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs AVX2"),
    pytest.mark.xdist_group("int8"),  # so that the loops are compiled once
]
FORM = Format(kind="prompted", max_length=64, prompt=Prompt(template="{context} {question}"))
ROWS = [
    question(["iron", "a gold door", "a tin box"], evidence=[passage("iron is in the box.")]),
    question(["zinc", "the lead"], text="what?", name="r"),
]
KERNELS = pytest.mark.parametrize("kernel", [int8.Kernel, int8.Avx2Kernel])


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr("anchorqa.reader.local.runner.claim_device", lambda *_: torch.device("cpu"))


def load(folder, precision):
    return Runner.load(folder, FORM, precision, Hardware(), 1, training=False)


def scores(runner):
    return np.concatenate(runner.score(encode(runner, ROWS)))


def rotation(width):
    return np.kron(scipy.linalg.hadamard(64) / 8, np.eye(width // 64)).astype(np.float32)


def as_numbers(integers, signed):
    return integers.view(np.int8).astype(int) if signed else integers.astype(int) - 128


@pytest.mark.parametrize("signed", [True, False])
def test_rows_are_rotated_by_a_hadamard_matrix_and_rounded(signed):
    rows = np.random.default_rng(0).normal(size=(5, 192)).astype(np.float32)
    integers, scales = quantise(rows, signed)
    assert np.abs(as_numbers(integers, signed) - rows @ rotation(192) / scales[:, None]).max() < 0.501
    assert np.abs(as_numbers(integers, signed)).max(axis=1).min() > 60


def test_the_fused_activation_is_silu():
    gates, ups = np.random.default_rng(0).normal(size=(2, 4, 128)).astype(np.float32)
    input_scales = np.array([0.01, 1, 8, 500], np.float32)
    gated = torch.nn.functional.silu(torch.tensor(gates * input_scales[:, None])).numpy()
    expected = (gated * ups * input_scales[:, None]) @ rotation(128)
    integers, scales = quantise_gated(gates, ups, input_scales, True)
    assert np.abs(as_numbers(integers, True) - expected / scales[:, None]).max() < 0.51


@KERNELS
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 20), st.sampled_from([64, 192, 1024]), st.integers(1, 64), st.integers(0, 99))
def test_the_product_is_exact_also_where_sums_are_largest(kernel, rows, width, run, seed):
    """After rotation, a row has a run of equal numbers, and the weights have the same run or its negative."""
    random = np.random.default_rng(seed)
    rotated = random.normal(size=(32, width)) * random.choice([0, 0.01, 1], size=(32, 1))
    rotated[:, :run] = random.choice([-1, 1], size=(32, 1))
    matrix = (rotated @ rotation(width)).astype(np.float32)
    kernel = kernel()
    signed = kernel.has_signed_inputs
    layer = int8.Int8Linear(torch.tensor(matrix), None, kernel)
    (inputs, _), (weights, scales) = quantise(matrix[:rows], signed), quantise(matrix, not signed)
    expected = as_numbers(inputs, signed) @ as_numbers(weights, not signed).T * scales
    product = kernel.multiply(kernel.quantised(torch.tensor(matrix[:rows])), layer.weights)
    np.testing.assert_allclose(product, expected, rtol=1e-6)


@KERNELS
def test_the_small_channels_beside_a_huge_one_are_kept_in_any_batch(kernel):
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(304, 256), torch.randn(304), torch.randn(2, 9, 256)
    weight[:, 7] = 0
    inputs[..., 7] = 100
    expected = inputs @ weight.T + bias
    layer = int8.Int8Linear(weight.clone(), bias, kernel())
    # Rounding such inputs as they are leaves an error of 23%.
    assert (layer(inputs) - expected).norm() < 0.1 * expected.norm()
    assert torch.equal(layer(inputs[:1, :2]), layer(inputs)[:1, :2])


@KERNELS
@pytest.mark.parametrize(("family", "fused"), [("llama", 2), ("smollm3", 2), ("gemma", 0), ("phi3", 0)])
def test_scores_are_near_those_of_fp32(tmp_path, monkeypatch, kernel, family, fused):
    monkeypatch.setattr(int8, "fastest_kernel", kernel)
    folder = make_model(tmp_path, family, hidden_size=128, initializer_range=0.05)
    runner = load(folder, "int8")
    kinds = [type(module) for module in runner.network.modules()]
    assert int8.Int8Linear in kinds
    assert kinds.count(int8.Int8FeedForward) == fused
    np.testing.assert_allclose(scores(runner), scores(load(folder, "fp32")), atol=0.08)


def test_layers_that_read_one_tensor_quantise_it_once(tmp_path, monkeypatch):
    runner = load(make_model(tmp_path, "llama", hidden_size=64, head_dim=32), "int8")
    calls = []
    monkeypatch.setattr(int8, "quantise", lambda *values: calls.append(1) or quantise(*values))
    runner.network.model(torch.tensor([[5, 6, 7]]))
    assert len(calls) == 2 * 3  # in each layer for q, k and v; for o; and for gate and up


@pytest.mark.parametrize(
    ("features", "bf16"), [({"neon": True}, False), ({"neon": True, "bf16": True}, True)]
)
def test_arm_does_not_compute_in_int8(tmp_path, monkeypatch, features, bf16):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    runner = load(make_model(tmp_path, "llama", hidden_size=64), "int8")
    assert not any(isinstance(module, int8.Int8Linear) for module in runner.network.modules())
    assert runner.bf16 == bf16


@pytest.mark.parametrize(
    ("features", "kernel"),
    [({}, int8.Avx2Kernel), ({"avx_vnni": True}, int8.Kernel), ({"avx512_vnni": True}, int8.Kernel)],
)
def test_a_cpu_with_vnni_uses_it(monkeypatch, features, kernel):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, **features})
    assert type(int8.fastest_kernel()) is kernel


def test_int8_is_refused_for_a_model_that_it_was_not_tested_on(model):
    with pytest.raises(UserError, match="Set 'precision: auto' for this 't5' model"):
        load(model("t5"), "int8")
