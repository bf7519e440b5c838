import pytest
import torch

from anchorqa.models import device
from anchorqa.runtime import hardware
from anchorqa.runtime.errors import UserError


@pytest.mark.parametrize(("cuda", "cause"), [("13.0", "needs driver 580 or later"), (None, "the CPU alone")])
def test_a_gpu_that_torch_cannot_use_is_refused(monkeypatch, cuda, cause):
    monkeypatch.setattr(device, "has_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(UserError, match=cause):
        device.claim_device(1)


@pytest.mark.parametrize(
    ("file", "visible", "expected"),
    [("nvidia0", None, True), ("nvidia0", "0", True), ("nvidia0", "-1", False), ("nvidiactl", None, False)],
)
def test_a_gpu_is_noticed_where_nvidia_smi_lists_none(monkeypatch, tmp_path, file, visible, expected):
    (tmp_path / file).touch()
    monkeypatch.setattr(hardware, "DEVICES", tmp_path)
    monkeypatch.setattr(hardware, "count_gpus", lambda: 0)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert hardware.has_gpu() == expected


@pytest.fixture
def gpu(monkeypatch):
    """A stand-in for torch's view of one GPU."""

    def install(capability, free):
        answers = {
            "is_available": True,
            "device_count": 1,
            "get_device_name": "The card",
            "get_device_capability": capability,
            "get_arch_list": ["sm_75", "sm_90a", "sm_100", "compute_120"],
            "mem_get_info": (free, free),
            "set_device": None,
        }
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
        monkeypatch.setattr(device, "claim_gpu", lambda _: 0)

    return install


@pytest.mark.parametrize(
    ("capability", "free", "cause"),
    [((6, 1), 12e9, "is too old for torch"), ((8, 6), 4e9, "has 4.0 GB free where 7.0 GB are needed")],
)
def test_a_gpu_that_cannot_run_the_model_leaves_it_to_the_cpu(gpu, caplog, capability, free, cause):
    gpu(capability, free)
    assert device.claim_device(1, 7 * 10**9).type == "cpu"
    assert f"The card {cause}" in caplog.text


def test_the_oldest_gpu_that_torch_supports_is_used(gpu):
    gpu((7, 5), 8e9)
    assert device.claim_device(1, 7 * 10**9).type == "cuda"
