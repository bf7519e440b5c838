"""Prints the paired gains of finished ensembles, on each one's questions and on all of them together.

python benchmarks/gains.py arc_easy arc_challenge openbookqa --over _closed
"""

import argparse
from pathlib import Path

import pandas as pd

from anchorqa.comparisons.render import as_accuracy, as_gain
from anchorqa.evaluation.compare import Result, paired, shared_identities
from anchorqa.runtime.intervals import accuracy_interval, paired_interval


def paired_credits(name: str, baseline: str) -> pd.DataFrame:
    """Of the questions that `anchorqa compare` counts."""
    own, other = paired(*(Result.read(Path(f"results/ensemble/{each}.json")) for each in (name, baseline)))
    return pd.DataFrame(
        {
            "identity": shared_identities([own, other]),
            "credit": [answer["credit"] for answer in own.answers],
            "baseline": [answer["credit"] for answer in other.answers],
        }
    )


def row(name: str, table: pd.DataFrame) -> str:
    accuracy = as_accuracy(accuracy_interval(table["credit"].to_numpy(), table["identity"]))
    gain = as_gain(paired_interval(table["credit"] - table["baseline"], table["identity"]))
    return f"| {name} | {len(table):,} | {accuracy} | {100 * table['baseline'].mean():.1f} | {gain} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+", metavar="NAME", help="an ensemble, or dev/NAME")
    parser.add_argument("--over", default="_closed", metavar="SUFFIX", help="NAME + SUFFIX is the baseline")
    args = parser.parse_args()
    tables = {name: paired_credits(name, name + args.over) for name in args.names}
    if len(tables) > 1:
        tables["All"] = pd.concat(tables.values())
    print("| Ensemble | Questions | Accuracy | Baseline | Gain |\n|---|---|---|---|---|")
    for name, table in tables.items():
        print(row(name, table))


if __name__ == "__main__":
    main()
