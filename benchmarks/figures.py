"""Prints the README's table of accuracies from the answers that are kept in benchmarks/answers/.

python benchmarks/figures.py
python benchmarks/figures.py --keep FOLDER/results/ensemble/NAME.json --commit HASH --command "…"
"""

import argparse
import json
from pathlib import Path

import pandas as pd

from anchorqa.comparisons.render import NAMES, as_accuracy, as_gain
from anchorqa.evaluation.compare import Result
from anchorqa.evaluation.schema import probabilities_of
from anchorqa.runtime.intervals import accuracy_interval, paired_interval

KEPT = Path(__file__).with_name("answers")
RUNS = KEPT / "runs.json"  # for each table there, the command and the commit that made it


def keep(summary: Path, commit: str, command: str) -> None:
    """`identity` is a digest that the copies of a question share. No question's text is kept."""
    result = Result.read(summary)
    rows = [
        {
            "id": row["id"],
            "prediction": row["prediction"],
            "confidence": round(float(probabilities_of(row).max()), 3),
            "credit": row["credit"],
            "is_trained_on": row["is_trained_on"],
            "identity": row["identity"],
        }
        for row in result.answers
    ]
    pd.DataFrame(rows).to_csv(KEPT / f"{summary.stem}.csv", index=False)
    runs = json.loads(RUNS.read_text()) if RUNS.exists() else {}
    RUNS.write_text(
        json.dumps(runs | {summary.stem: {"commit": commit, "command": command}}, indent=2) + "\n"
    )


def table_row(name: str) -> str:
    """Without the questions that a member of either run was trained on."""
    own, closed = (pd.read_csv(KEPT / f"{it}.csv", dtype={"id": str}) for it in (name, f"{name}_closed"))
    both = own.merge(closed, on=["id", "identity"], suffixes=("", "_closed"), validate="one_to_one")
    assert len(both) == len(own) == len(closed), f"the two runs of {name} answer different questions"
    both = both[~(both["is_trained_on"] | both["is_trained_on_closed"])]
    credit, baseline, identities = (both[it].to_numpy() for it in ("credit", "credit_closed", "identity"))
    accuracies = " | ".join(as_accuracy(accuracy_interval(it, identities)) for it in (credit, baseline))
    gain = as_gain(paired_interval(credit - baseline, identities))
    return f"| {NAMES.get(name, name)} | {len(both):,} | {accuracies} | {gain} |"


def table() -> str:
    names = [name for name in json.loads(RUNS.read_text()) if not name.endswith("_closed")]
    header = "| Test accuracy, % | Questions | With outside knowledge | Closed-book | Paired gain |"
    return "\n".join([header, "|---" * 5 + "|", *map(table_row, names)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="JSON", help="of a finished ensemble")
    parser.add_argument("--commit")
    parser.add_argument("--command")
    args = parser.parse_args()
    if not args.keep:
        print(table())
    elif args.commit and args.command:
        keep(args.keep, args.commit, args.command)
    else:
        parser.error("--keep needs --commit and --command")


if __name__ == "__main__":
    main()
