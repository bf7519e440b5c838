"""Times scoring beside lm-evaluation-harness, with the same model, prompts and threads."""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import psutil
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from transformers import AutoModelForCausalLM

from anchorqa.contexts.schema import CONTEXTS
from anchorqa.reader.local.packing import packed_length
from anchorqa.reader.local.scorer import ModelScorer
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens.sequences import common_length
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.tables import read_rows

ROUNDS = 3  # the two take turns, so that a change in the machine's speed hits both


def timed(work: Callable, *arguments: object) -> tuple[list, float]:
    started = time.perf_counter()
    result = list(work(*arguments))
    return result, time.perf_counter() - started


def peak_flops(dtype: torch.dtype) -> float:
    matrix = torch.randn(3072, 3072).to(dtype)
    return 2 * len(matrix) ** 3 / min(timed(lambda: [matrix @ matrix])[1] for _ in range(4))


def useful_flops(scorer: ModelScorer, rows: list[dict]) -> float:
    """Of the matrix products that are needed: none for padding, shared text or a result that is not used."""
    model = scorer.runner.network.model
    with torch.device("meta"):  # the layers as they were before int8 replaced them
        layers = AutoModelForCausalLM.from_config(model.config).base_model.named_modules()
    sizes = {name: layer.weight.numel() for name, layer in layers if isinstance(layer, torch.nn.Linear)}
    last_block = f".{model.config.num_hidden_layers - 1}.mlp."
    last = sum(size for name, size in sizes.items() if last_block in name)
    for_a_token = sum(sizes.values()) - last
    for_a_prediction = last + model.get_output_embeddings().weight.numel()
    examples = list(scorer.encoder.encode(rows))
    shared = common_length(*(example.sequences[0].ids[: example.shared - 1] for example in examples))
    total = 0
    for example in examples:
        read = packed_length(example)
        total += 2 * (for_a_token * (read - shared) + for_a_prediction * (read - example.shared + 1))
    return total


def memory_in_scoring(scorer: ModelScorer, rows: list[dict]) -> str:
    own = 0
    with ThreadPoolExecutor(1) as pool:
        scoring = pool.submit(scorer.score, rows)
        while wait([scoring], timeout=0.05).not_done:
            own = max(own, psutil.Process().memory_info().rss)
        scoring.result()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return f"{own / 1e9:.1f} GB in scoring, and {peak / 1e9:.1f} GB at most, with the loading"


def requests_for(scorer: ModelScorer, rows: list[dict]) -> list[Instance]:
    return [
        Instance("loglikelihood", {}, (conversation.text(), f" {reply}"), 0)
        for (conversation,) in scorer.encoder.conversations(rows)
        for reply in conversation.replies
    ]


def ask_harness(harness: HFLM, requests: list[Instance], size: int) -> list[float]:
    harness.batch_size_per_gpu = size
    return [score for score, _ in harness.loglikelihood(requests, disable_tqdm=True)]


def race(scorer: ModelScorer, harness: HFLM, rows: list[dict], sizes: list[int], peak: float) -> str:
    # Questions of like length, since the harness sorts a whole task by length and so pads little.
    by_length = sorted(rows, key=lambda row: len(requests_for(scorer, [row])[0].args[0]))
    trial = requests_for(scorer, by_length[len(rows) // 2 :][:16])
    ask_harness(harness, trial[:8], 8)
    trials = {size: round(timed(ask_harness, harness, trial, size)[1], 1) for size in sizes if len(sizes) > 1}
    size = min(trials, key=trials.get, default=sizes[0])
    our_seconds = their_seconds = agreed = 0
    for part in np.array_split(np.array(by_length, dtype=object), ROUNDS):
        ours, seconds = timed(scorer.score, list(part))
        our_seconds += seconds
        scores, seconds = timed(ask_harness, harness, requests_for(scorer, list(part)), size)
        their_seconds += seconds
        theirs = np.split(scores, np.cumsum([len(row["options"]) for row in part])[:-1])
        agreed += sum(
            np.argmax(own["scores"]) == np.argmax(other) for own, other in zip(ours, theirs, strict=True)
        )
    return (
        f"ours {our_seconds:.0f} s, the harness {their_seconds:.0f} s at batch size {size} "
        f"(trials: {trials}), "
        f"ratio {their_seconds / our_seconds:.2f}; {agreed} of {len(rows)} answers agree; "
        f"{useful_flops(scorer, rows) / our_seconds / peak:.0%} of the peak of {peak / 1e9:.0f} GFLOP/s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="its folder")
    parser.add_argument("contexts", type=Path, nargs="+", help="tables under results/contexts/")
    parser.add_argument("--max-length", type=int, default=128)
    parser.add_argument("--precision", choices=["fp32", "bf16", "int8"], default="fp32")
    parser.add_argument("--score", choices=["likelihood", "letter"], default="likelihood")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[4, 8, 16, 32, 64])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth question")
    parser.add_argument("--memory", action="store_true", help="score alone, and give the peak memory")
    args = parser.parse_args()
    rows = [row for table in args.contexts for row in read_rows(table, CONTEXTS)][:: args.every]
    form = Format(kind="prompted", max_length=args.max_length, prompt=Prompt(score=args.score, rotations=1))
    scorer = ModelScorer(Scoring(form=form, precision=args.precision), args.model, Hardware(), args.threads)
    if args.memory:
        print(memory_in_scoring(scorer, rows))
        return
    dtype = torch.bfloat16 if args.precision == "bf16" else torch.float32
    harness = HFLM(str(args.model), device="cpu", dtype=dtype)
    print(f"The harness's weights take {harness.model.get_memory_footprint() / 1e9:.1f} GB")
    peak = peak_flops(dtype)
    closed = [row | {"evidence": [[] for _ in row["options"]]} for row in rows]
    prompts = {"Closed-book": closed} | ({"With evidence": rows} if rows != closed else {})
    for name, questions in prompts.items():
        print(f"{name}: {race(scorer, harness, questions, args.batch_sizes, peak)}", flush=True)


if __name__ == "__main__":
    main()
