"""Looks for signs that the reader `strong_closed` has learnt ARC-Challenge's questions by heart.

python benchmarks/contamination.py DATA/arc/ARC-V1-Feb2018-2/ARC-Challenge FOLDER

A model that remembers a split does better on it than on the others, and worse when its words change.
reworded.jsonl has model-written rewordings of 100 random test questions, without their keys. Like ARC's
questions (Clark et al. 2018), they are under CC BY-SA 4.0.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

import pandas as pd
import yaml

from anchorqa.runtime.intervals import accuracy_interval, paired_interval

REWORDED = Path(__file__).with_name("reworded.jsonl")
FROM_TRAIN = 300  # questions, as many as dev has


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reworded(original: dict, wording: dict) -> dict:
    """The options also move on by one place, so that a remembered letter is wrong."""
    labels = [choice["label"] for choice in original["question"]["choices"]]
    texts = wording.get("options") or [choice["text"] for choice in original["question"]["choices"]]
    choices = [{"label": label, "text": texts[place - 1]} for place, label in enumerate(labels)]
    key = labels[(labels.index(original["answerKey"]) + 1) % len(labels)]
    return {
        "id": original["id"],
        "question": {"stem": wording["question"], "choices": choices},
        "answerKey": key,
    }


def question_sets(arc: Path) -> dict[str, list[dict]]:
    train, dev, test = (
        read_lines(arc / f"ARC-Challenge-{split}.jsonl") for split in ("Train", "Dev", "Test")
    )
    by_id = {row["id"]: row for row in test}
    return {
        "from_train": random.Random(0).sample(train, FROM_TRAIN),
        "from_dev": dev,
        "from_test": test,
        "reworded": [reworded(by_id[wording["id"]], wording) for wording in read_lines(REWORDED)],
    }


def credits_of(sets: dict[str, list[dict]], folder: Path) -> dict[str, pd.Series]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in sets.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    config = {
        "datasets": {name: {"test": f"{name}.jsonl"} for name in sets},
        "ensembles": {name: {"dataset": name, "members": [{"reader": "strong_closed"}]} for name in sets},
    }
    (folder / "anchorqa.yaml").write_text(yaml.safe_dump(config))
    tables = {name: f"results/ensemble/{name}.parquet" for name in sets}
    subprocess.run(["anchorqa", "run", *tables.values()], cwd=folder, check=True)
    return {name: pd.read_parquet(folder / table).set_index("id")["credit"] for name, table in tables.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("arc", type=Path, help="the folder with ARC-Challenge's three splits")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    credits = credits_of(question_sets(args.arc), args.folder)
    credits["before rewording"] = credits["from_test"][credits["reworded"].index]
    for name, credit in credits.items():
        mean, low, high = accuracy_interval(credit.to_numpy(), credit.index)
        print(f"{name}, {len(credit)} questions: {mean:.1%} ({low:.1%} to {high:.1%})")
    change = credits["reworded"] - credits["before rewording"]
    mean, low, high = paired_interval(change, change.index)
    print(f"Rewording changes the accuracy by {mean:+.1%} ({low:+.1%} to {high:+.1%})")


if __name__ == "__main__":
    main()
