"""Answers a split with one local reader and each of several kinds of evidence, and prints the paired gains.

cd FOLDER && python CHECKOUT/benchmarks/evidence_ablation.py DATASET SPLIT EVIDENCE... [--keep FILE.csv]

It does what an entry of `ablations` does on dev. But a prompt that several rows share is scored only once,
which saves most of the time where the rows differ little. It leaves out `verify_options`.
"""

import argparse
import shelve
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from anchorqa import paths
from anchorqa.comparisons.render import as_accuracy, as_gain
from anchorqa.config.load import load_for_run
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.evaluation.copies import identity_of
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens.comparisons import is_comparison
from anchorqa.runtime.digests import text_digest
from anchorqa.runtime.intervals import accuracy_interval, paired_interval
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.tables import in_batches, read_rows


def answers(scorer: PromptedScorer, contexts: Path, scored: shelve.Shelf) -> pd.DataFrame:
    rows = list(read_rows(contexts, CONTEXTS))
    prompts = [example.sequences[0].ids.tolist() for example in scorer.encoder.encode(rows)]
    # Facts that the reader writes follow from the prompt and from their limit.
    limit = scorer.encoder.prompt.comparison_tokens
    limits = [[limit] if limit and is_comparison(row) else [] for row in rows]
    keys = [
        text_digest([str(scorer.weights), prompt, *more])
        for prompt, more in zip(prompts, limits, strict=True)
    ]
    waiting = {key: row for key, row in zip(keys, rows, strict=True) if key not in scored}
    for batch in in_batches(waiting, 100):
        predictions = scorer.score([waiting[key] for key in batch])
        scored.update(zip(batch, (prediction["scores"] for prediction in predictions), strict=True))
        scored.sync()
    table = pd.DataFrame({"id": [row["id"] for row in rows], "identity": map(identity_of, rows)})
    table["prediction"] = [row["labels"][np.argmax(scored[key])] for key, row in zip(keys, rows, strict=True)]
    table["credit"] = (table["prediction"] == [row["answer"] for row in rows]).astype(float)
    return table.assign(tokens=list(map(len, prompts)))


def print_gains(table: pd.DataFrame) -> None:
    rows = dict(list(table.groupby("evidence", sort=False)))
    identities = next(iter(rows.values()))["identity"].to_numpy()
    credits = {name: row["credit"].to_numpy() for name, row in rows.items()}
    for name, row in rows.items():
        accuracy = as_accuracy(accuracy_interval(credits[name], identities))
        print(f"{name}: {accuracy}, with {row['tokens'].mean():.0f} tokens a prompt")
    for before, after in combinations(rows, 2):
        print(
            f"{after} over {before}: {as_gain(paired_interval(credits[after] - credits[before], identities))}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("split")
    parser.add_argument("evidence", nargs="+")
    parser.add_argument("--reader", default="default_reading")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="for each question's answers")
    args = parser.parse_args()
    reader = load_for_run(Path(), []).readers[args.reader]
    contexts = {name: paths.contexts(name, args.dataset, args.split) for name in args.evidence}
    command = ["anchorqa", "run", *contexts.values(), reader.model_folder, f"--cores={args.threads}"]
    subprocess.run(command, check=True)
    settings = Scoring(form=reader.form, precision=reader.precision)
    scorer = PromptedScorer(settings, Path(reader.model_folder), Hardware(), args.threads)
    with shelve.open("scored") as scored:
        table = pd.concat(
            answers(scorer, Path(it), scored).assign(evidence=name) for name, it in contexts.items()
        )
    print_gains(table)
    if args.keep:
        table.to_csv(args.keep, index=False)


if __name__ == "__main__":
    main()
