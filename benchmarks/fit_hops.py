"""Fits a follower's weights on the dev questions of multihop.py, and prints them.

cd FOLDER && python CHECKOUT/benchmarks/fit_hops.py default_chains [--without SIGNAL... ]

A hop is right if its document is gold. Only hops whose chain is right so far count, so that the regression
gives the probability of one more step. The hops are those that today's weights propose.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from anchorqa import paths
from anchorqa.config.load import load_for_run
from anchorqa.contexts.hops.hop import Hop, Search
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.installation import home
from anchorqa.plan.whole import Plan
from anchorqa.retrieval.outline import NESTING
from anchorqa.retrieval.schema import HITS
from anchorqa.runtime.tables import read_rows

# So that MuSiQue's 50 questions count about as much as 2Wiki's 150 in their three forms.
SHARES = {"2wiki": 0.4, "2wiki_open": 0.3, "2wiki_simple": 0.5, "musique": 2.0}
PENALTIES = ("frequency", "depth")  # every other signal may only count for a hop

Example = tuple[dict[str, float], bool, float]


def explored(evidence: str, dataset: str, threads: int) -> list[Search]:
    plan = Plan(load_for_run(Path(), []), home(), lambda: False)
    recipe = plan.contexts.recipe(evidence, dataset, "dev")
    pooled = paths.contexts("default_pooled", dataset, "dev")
    subprocess.run(["anchorqa", "run", pooled, *recipe.follow.inputs()], check=True, capture_output=True)
    hits = read_rows(Path(paths.hits(recipe.follow.corpus, "", 50, dataset, "dev")), HITS)
    rows = {text: row for hit in hits for text, row in zip(hit["sentences"], hit["rows"], strict=True)}
    searches = [
        Search(question, [rows[passage["text"]] for passage in question["evidence"][0]])
        for question in read_rows(Path(pooled), CONTEXTS)
    ]
    recipe.follow.load(threads=threads, java=Path("resources/java/home")).explore(searches)
    return searches


def document(hop: Hop) -> str:
    return hop.title.partition(NESTING)[0]


def examples(evidence: str, threads: int) -> dict[str, list[Example]]:
    gold = defaultdict(set)
    for file in Path().glob("*-gold.jsonl"):
        for record in map(json.loads, file.read_text().splitlines()):
            gold[record["id"]].add(record["document"])
    by_key = defaultdict(list)
    for dataset, share in SHARES.items():
        for search in explored(evidence, dataset, threads):
            for hop in search.scored:
                *before, own = map(document, hop.chain())
                if gold[search.question["id"]] >= set(before) and own not in before:
                    example = (hop.signals, own in gold[search.question["id"]], share)
                    by_key["hop_weights" if before else "start_weights"].append(example)
    return by_key


def fit(examples: list[Example], without: list[str]) -> tuple[dict[str, float], float]:
    """Logistic regression with an L2 penalty. Returns the weights, and the loss."""
    names = sorted({name for signals, _, _ in examples for name in signals})
    values = np.array([[signals.get(name, 0) for name in names] for signals, _, _ in examples])
    labels, shares = np.array([example[1:] for example in examples], float).T
    penalised = np.array([name != "bias" for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = values @ weights
        total = shares @ (np.logaddexp(0, logits) - labels * logits) + penalised @ weights**2 / 2
        return total, values.T @ (shares * (expit(logits) - labels)) + penalised * weights

    limits = {"bias": (None, None)} | dict.fromkeys(PENALTIES, (None, 0)) | dict.fromkeys(without, (0, 0))
    bounds = [limits.get(name, (0, None)) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, method="L-BFGS-B")
    return dict(zip(names, best.x.round(2).tolist(), strict=True)), best.fun


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("evidence", help="one with `follow`")
    parser.add_argument("--without", nargs="+", action="append", default=[], help="also fit without these")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    by_key = examples(args.evidence, args.threads)
    for without in ([], *args.without):
        fits = {key: fit(its_examples, without) for key, its_examples in by_key.items()}
        print(f"Without {', '.join(without) or 'nothing'}: loss {sum(loss for _, loss in fits.values()):.1f}")
        print(json.dumps({key: weights for key, (weights, _) in fits.items()}))


if __name__ == "__main__":
    main()
