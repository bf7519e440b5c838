"""Training speed beside transformers' Trainer, set up as its multiple-choice example (run_swag.py) is.

Both read the same four-option questions with the same evidence, batch size, length and precision.
Needs accelerate, for the Trainer. docs/benchmarks.md has the commands and the figures.
"""

import argparse
import gc
import tempfile
import time
from itertools import islice
from pathlib import Path

import torch
import transformers

from anchorqa.models.device import has_bf16
from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.settings import TrainingSchedule
from anchorqa.reader.tokens.sequences import Encoder, document
from anchorqa.reader.tokens.settings import Format
from anchorqa.reader.training.loop import Training
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.stage import available_cpus
from anchorqa.runtime.tables import read_rows

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BF16 = has_bf16(DEVICE)
BERT_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
}


def clock():
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def matmul_peak():
    """FLOP/s of the best of several large matrix products, in the precision of training."""
    size = 8192 if DEVICE.type == "cuda" else 2048
    left, right = torch.randn(2, size, size, device=DEVICE).to(torch.bfloat16 if BF16 else torch.float32)
    times = []
    for _ in range(12):
        start = clock()
        torch.mm(left, right)
        times.append(clock() - start)
    return 2 * size**3 / min(times)


def flops_per_token(config, length, whole_last_layer):
    """Of matrix products, forward and backward. anchorqa's last layer computes only keys and values."""
    width = config.hidden_size
    layer = 6 * (4 * width**2 + 2 * width * config.intermediate_size) + 12 * width * length
    return (config.num_hidden_layers - 1) * layer + (layer if whole_last_layer else 12 * width**2)


def time_trainer(folder, rows, args, accumulation):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    features = []
    for row in rows:
        documents = [" ".join(passage["text"] for passage in document(row, option)) for option in range(4)]
        endings = [f"{row['question']} {option}" for option in row["options"]]
        encoded = tokenizer(documents, endings, truncation=True, max_length=args.max_length)
        features.append({**encoded, "label": row["labels"].index(row["answer"])})
    marks = []

    class Stopwatch(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            marks.append(clock())

    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=args.batch_size // accumulation,
            gradient_accumulation_steps=accumulation,
            num_train_epochs=1,
            bf16=BF16,
            use_cpu=DEVICE.type == "cpu",
            save_strategy="no",
            disable_tqdm=True,
            report_to="none",
        )
        trainer = transformers.Trainer(
            transformers.AutoModelForMultipleChoice.from_pretrained(folder, dtype=torch.float32),
            arguments,
            transformers.DataCollatorForMultipleChoice(tokenizer),
            features,
            callbacks=[Stopwatch()],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return marks, sum(len(ids) for feature in features for ids in feature["input_ids"])


def time_anchorqa(folder, rows, args, hardware):
    form = Format(kind="encoder", order="d|qo", max_length=args.max_length, highlight=False)
    runner = Runner.load(folder, form, "auto", hardware, available_cpus())
    examples = list(Encoder(runner.network.tokenizer, form).encode(rows))
    training = Training(
        runner,
        examples,
        [],
        TrainingSchedule(
            epochs=1,
            batch_size=args.batch_size,
            learning_rate=5e-5,
            warmup=0.1,
            weight_decay=0.01,
            clip=1.0,
            lm_weight=0.0,
            keep="last",
            seed=0,
        ),
    )
    marks = []
    while not training.done:
        training.step()
        marks.append(clock())
    return marks, sum(example.tokens for example in examples)


def random_bert_large(tokenizer_folder, folder):
    transformers.AutoTokenizer.from_pretrained(tokenizer_folder).save_pretrained(folder)
    with DEVICE:
        transformers.BertForMultipleChoice(transformers.BertConfig(**BERT_LARGE)).save_pretrained(folder)
    return Path(folder)


def compare(folder, args):
    count = args.batch_size * (args.warm_up + args.steps)
    rows = list(
        islice((row for row in read_rows(args.contexts, QUESTIONS) if len(row["options"]) == 4), count)
    )
    if len(rows) < count:
        raise SystemExit(
            f"{args.contexts} has {len(rows)} four-option questions, and these steps need {count}."
        )
    config, peak = transformers.AutoConfig.from_pretrained(folder), matmul_peak()
    device = torch.cuda.get_device_name() if DEVICE.type == "cuda" else f"{available_cpus()} CPU cores"
    print(f"{device}, {'bf16' if BF16 else 'fp32'}, matrix-multiply peak {peak / 1e12:.2f} TFLOP/s")
    # The Trainer goes first, since anchorqa tunes the process's memory allocator.
    runs = [(f"Trainer, {parts} pass(es) a batch", time_trainer, parts) for parts in args.accumulation]
    runs += [("anchorqa", time_anchorqa, Hardware(micro_batch=args.micro_batch))]
    runs += [
        ("anchorqa, compiled", time_anchorqa, Hardware(micro_batch=args.micro_batch, compile=True))
    ] * args.compile
    best_peer = 0.0
    for name, measure, setting in runs:
        marks, tokens = measure(folder, rows, args, setting)
        questions = args.batch_size * args.steps / (marks[-1] - marks[args.warm_up - 1])
        rate, is_peer = questions * tokens / count, measure is time_trainer
        share = rate * flops_per_token(config, tokens / count / 4, is_peer) / peak
        best_peer = max(best_peer, questions * is_peer)
        line = f"{name}: {questions:.2f} questions/s, {rate:,.0f} tokens/s, {share:.0%} of peak"
        if DEVICE.type == "cuda":
            line += f", {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB"
            gc.collect()
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        print(line if is_peer else f"{line}, {questions / best_peer:.2f}× the fastest Trainer", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a BERT model's folder")
    parser.add_argument(
        "contexts", type=Path, help="such as results/contexts/retrieved/arc_easy/train.parquet"
    )
    parser.add_argument("--random-bert-large", action="store_true", help="take only the model's tokenizer")
    parser.add_argument("--max-length", type=int, default=128)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--warm-up", type=int, default=2, help="steps that are not timed; at least 1")
    parser.add_argument(
        "--accumulation", type=int, nargs="+", default=[1], help="the Trainer's; each is tried"
    )
    parser.add_argument("--micro-batch", type=int)
    parser.add_argument("--compile", action="store_true", help="also time anchorqa with torch.compile")
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch:
        compare(random_bert_large(args.model, scratch) if args.random_bert_large else args.model, args)


if __name__ == "__main__":
    main()
