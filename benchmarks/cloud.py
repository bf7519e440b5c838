"""Answers six practice exams, as their author wrote them, from the notes beside them.

python benchmarks/cloud.py DATA/cloud-exam FOLDER    # other options go to `anchorqa answer`
"""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from exam import share


def main(data: Path, folder: Path, options: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    subprocess.run(
        ["anchorqa", "answer", data / "exams", "--from", data / "notes", *options], cwd=folder, check=True
    )
    answers = pd.read_csv(folder / "results/answers/exams.csv")
    # Settings were chosen on the first.
    for name, part in (
        ("All six", answers),
        ("Exams 2 to 6", answers[answers["group"] != "practice-exam-1"]),
    ):
        is_right, has_two = part["right"] == "yes", part["key"].str.contains("\n")
        print(f"{name}: {share(is_right)}\n  with two right options: {share(is_right[has_two])}")
        print(f"  covered: {share(part['covered'])}\n  of those, right: {share(is_right[part['covered']])}")
        print(f"  wrong answers that are covered: {share(part['covered'][~is_right])}")
        print(f"  keys that are flagged: {share(part['doubtful_key'])}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]), sys.argv[3:])
