"""Prints the paired gains of finished ensembles, on each one's questions and on all of them together.

python benchmarks/gains.py arc_easy arc_challenge openbookqa --over _closed
"""

import argparse

import pandas as pd

from anchorqa.runtime.intervals import accuracy_interval, paired_interval


def paired_credits(name: str, baseline: str) -> pd.DataFrame:
    """A question that a member of either was trained on is left out, as in `anchorqa compare`."""
    own, other = (pd.read_parquet(f"results/ensemble/{each}.parquet") for each in (name, baseline))
    both = own.merge(other, on="id", suffixes=("", "_baseline"), validate="one_to_one")
    return both[~(both["is_trained_on"] | both["is_trained_on_baseline"])]


def row(name: str, table: pd.DataFrame) -> str:
    accuracy = accuracy_interval(table["credit"].to_numpy(), table["identity"])
    gain = paired_interval(table["credit"] - table["credit_baseline"], table["identity"])
    cells = [
        name,
        f"{len(table):,}",
        "{:.1%} ({:.1%} to {:.1%})".format(*accuracy),
        f"{table['credit_baseline'].mean():.1%}",
        "{:+.1%} ({:+.1%} to {:+.1%})".format(*gain),
    ]
    return "| " + " | ".join(cells).replace("%", "") + " |"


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
