"""Times the default reader beside plain transformers, and compares its answers with those of fp32."""

import argparse
import resource
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from anchorqa.config.layers import standing_layers
from anchorqa.config.load import load
from anchorqa.installation import home
from anchorqa.models import int8
from anchorqa.questions.read import read_questions
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.settings import Scoring
from anchorqa.runtime.hardware import keep_freed_memory
from anchorqa.runtime.settings import Hardware


def time_products(seconds: Counter) -> None:
    """Count the time of each kernel's product."""
    for kernel in (int8.Kernel, int8.Avx2Kernel):

        def timed(*arguments: object, multiply=kernel.multiply) -> np.ndarray:
            started = time.perf_counter()
            product = multiply(*arguments)
            seconds["product"] += time.perf_counter() - started
            return product

        kernel.multiply = timed


def ours(model: Path, rows: list[dict], threads: int, with_onednn: bool) -> dict:
    """In a process of its own, so that the peak memory is its own."""
    if with_onednn:
        int8.fastest_kernel = int8.Kernel
    reader = load(standing_layers(home(), Path())).readers["strong_closed"]
    form = reader.form
    started = time.perf_counter()
    scorer = PromptedScorer(Scoring(form=form, precision=reader.precision), model, Hardware(), threads)
    list(scorer.score(rows[:1]))
    seconds = Counter(loading=time.perf_counter() - started)
    time_products(seconds)
    started = time.perf_counter()
    scores = [prediction["scores"] for prediction in scorer.score(rows)]
    seconds["scoring"] = time.perf_counter() - started
    examples = list(scorer.encoder.encode(rows))
    return {
        "scores": scores,
        "seconds": seconds,
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "prompts": [example.sequences[0].ids[:-1].tolist() for example in examples],
        "letters": [[int(option.ids[-1]) for option in example.sequences] for example in examples],
    }


@torch.inference_mode()
def plain(model: torch.nn.Module, prompts: list[list[int]], size: int) -> tuple[list[np.ndarray], float]:
    """The next token's log-probabilities, and the seconds. Batches hold prompts of like length."""
    started = time.perf_counter()
    order = sorted(range(len(prompts)), key=lambda number: len(prompts[number]))
    results = {}
    for first in range(0, len(order), size):
        batch = order[first : first + size]
        width = len(prompts[batch[-1]])
        ids = torch.tensor([[-1] * (width - len(prompts[number])) + prompts[number] for number in batch])
        mask = (ids >= 0).long()
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        logits = model(ids.clamp(min=0), mask, positions, use_cache=False, logits_to_keep=1).logits
        results.update(zip(batch, logits[:, -1].float().log_softmax(1).numpy(), strict=True))
    return [results[number] for number in range(len(prompts))], time.perf_counter() - started


def report_ours(result: dict, tokens: int) -> None:
    seconds = result["seconds"]
    print(
        f"anchorqa: {tokens / seconds['scoring']:.1f} tokens/s on {tokens:,} tokens; "
        f"{seconds['product'] / seconds['scoring']:.0%} of the time in the product, and "
        f"{1000 * (seconds['scoring'] - seconds['product']) / tokens:.2f} ms a token outside it; "
        f"{seconds['loading']:.0f} s to load; {result['peak_gb']:.2f} GB at most",
        flush=True,
    )


def report_agreement(result: dict, exact: list[np.ndarray], rows: list[dict]) -> None:
    own = [torch.tensor(scores).softmax(0) for scores in result["scores"]]
    other = [torch.tensor(row[ids]).softmax(0) for row, ids in zip(exact, result["letters"], strict=True)]
    agreed = sum(int(a.argmax() == b.argmax()) for a, b in zip(own, other, strict=True))
    moves = [float((a - b).abs().max()) for a, b in zip(own, other, strict=True)]
    right = [
        sum(row["labels"][int(it.argmax())] == row["answer"] for it, row in zip(side, rows, strict=True))
        for side in (own, other)
    ]
    print(
        f"{agreed} of {len(rows)} answers agree with fp32. Right: {right[0]}, and {right[1]} in fp32. "
        f"A question's probabilities move by {np.mean(moves):.3f} on average, and {max(moves):.2f} at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="its folder")
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--batch-size", type=int, default=8, help="of plain transformers")
    parser.add_argument(
        "--onednn", action="store_true", help="take the path of a CPU with VNNI, with no peer"
    )
    args = parser.parse_args()
    questions = [row for file in args.questions for row in read_questions(file)][: args.limit]
    rows = [{**row, "evidence": [[] for _ in row["options"]]} for row in questions]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = pool.submit(ours, args.model, rows, args.threads, args.onednn).result()
    prompts = result["prompts"]
    tokens = sum(map(len, prompts))
    report_ours(result, tokens)
    if args.onednn:
        return
    torch.set_num_threads(args.threads)
    keep_freed_memory()
    rates = {}
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():  # without it, bf16 is many times slower than fp32
        model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.bfloat16)
        plain(model, prompts[:1], 1)
        trial = sorted(prompts, key=len)[len(prompts) // 2 :][: 4 * args.batch_size]
        rates["bf16"] = sum(map(len, trial)) / plain(model, trial, args.batch_size)[1]
        del model
    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
    exact, seconds = plain(model, prompts, args.batch_size)
    rates["fp32"] = tokens / seconds
    print("transformers, tokens/s:", {name: round(rate, 1) for name, rate in rates.items()})
    print(f"Ratio to the faster: {tokens / result['seconds']['scoring'] / max(rates.values()):.2f}")
    report_agreement(result, exact, rows)


if __name__ == "__main__":
    main()
