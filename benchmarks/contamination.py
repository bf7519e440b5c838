"""Looks for signs that the reader `strong_closed` has learnt ARC-Challenge's questions by heart.

python benchmarks/contamination.py DATA/arc/ARC-V1-Feb2018-2/ARC-Challenge FOLDER

A model that remembers a split does better on it than on the others, and worse when its words change.
The ensemble arc_challenge has this reader's accuracy on dev and test, and this adds a sample of train.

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
    test = {row["id"]: row for row in read_lines(arc / "ARC-Challenge-Test.jsonl")}
    wordings = read_lines(REWORDED)
    return {
        "train": random.Random(0).sample(read_lines(arc / "ARC-Challenge-Train.jsonl"), FROM_TRAIN),
        "original": [test[wording["id"]] for wording in wordings],
        "reworded": [reworded(test[wording["id"]], wording) for wording in wordings],
    }


def credits_of(sets: dict[str, list[dict]], folder: Path) -> dict[str, pd.Series]:
    """Each set's credits, by the questions' ids. The sets share one file, so the model is loaded once."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [row | {"id": f"{name}:{row['id']}"} for name, own in sets.items() for row in own]
    (folder / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    config = {
        "datasets": {"check": {"test": "questions.jsonl"}},
        "ensembles": {"check": {"dataset": "check", "members": [{"reader": "strong_closed"}]}},
    }
    (folder / "anchorqa.yaml").write_text(yaml.safe_dump(config))
    subprocess.run(["anchorqa", "run", "results/ensemble/check.parquet"], cwd=folder, check=True)
    answers = pd.read_parquet(folder / "results/ensemble/check.parquet")
    answers[["set", "id"]] = answers["id"].str.split(":", n=1, expand=True)
    return {name: own.set_index("id")["credit"] for name, own in answers.groupby("set")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("arc", type=Path, help="the folder with ARC-Challenge's splits")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    credits = credits_of(question_sets(args.arc), args.folder)
    for name, credit in credits.items():
        mean, low, high = accuracy_interval(credit.to_numpy(), credit.index)
        print(f"{name}, {len(credit)} questions: {mean:.1%} ({low:.1%} to {high:.1%})")
    change = credits["reworded"] - credits["original"]
    mean, low, high = paired_interval(change, change.index)
    print(f"Rewording and moving the options adds {mean:+.1%} ({low:+.1%} to {high:+.1%})")


if __name__ == "__main__":
    main()
