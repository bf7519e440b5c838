"""Answers a real exam from its study book, and checks the citations, `covered` and the confidence.

python benchmarks/exam.py DATA/radio FOLDER    # other options go to `anchorqa answer`

The book loses its quoted lines, which restate the answers, and two of its chapters. Each file's front matter
lists the questions that it teaches, which is the gold for citations. Questions with a figure are left out.
"""

import argparse
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from anchorqa.runtime.intervals import wilson

BINS = 10


def write_notes(book: Path, notes: Path, left_out: list[int]) -> dict[str, set[str]]:
    """Returns the remaining files that teach each question. For a question of a chapter left out, none."""
    teachers: dict[str, set[str]] = defaultdict(set)
    for file in sorted(book.rglob("*.md")):
        name = file.relative_to(book).as_posix()
        is_kept = not any(f"Chapter {number}." in name for number in left_out)
        front, text = re.fullmatch(r"(?:---\n(.*?)\n---\n)?(.*)", file.read_text(), re.DOTALL).groups("")
        for question in (yaml.safe_load(front) or {}).get("questions") or []:
            teachers[question].update([name] * is_kept)
        if is_kept:
            (notes / name).parent.mkdir(parents=True, exist_ok=True)
            (notes / name).write_text(re.sub(r"(?m)^ *>.*\n?", "", text))
    return dict(teachers)


def write_questions(pool: Path, file: Path, taught: set[str], part: str) -> None:
    """Every fourth question is dev, on which settings are tried. The others are test."""
    exam = pd.read_csv(pool, dtype=str, keep_default_na=False)
    exam = exam[(exam["figure"] == "") & exam["id"].isin(taught)].rename(columns={"correct_letter": "answer"})
    is_dev = np.arange(len(exam)) % 4 == 0
    exam[is_dev == (part == "dev")][["id", "question", *"abcd", "answer"]].to_csv(file, index=False)


def share(marks: pd.Series) -> str:
    low, high = wilson(marks.sum(), len(marks))
    return f"{marks.mean():.1%} ({low:.1%} to {high:.1%}) of {len(marks)}"


def calibration_error(confidence: pd.Series, is_right: pd.Series) -> float:
    """The gap between confidence and accuracy, averaged over bins of equal width by their sizes."""
    bins = (confidence * BINS).astype(int).clip(upper=BINS - 1)
    return (confidence - is_right).groupby(bins).sum().abs().sum() / len(confidence)


def report(answers: pd.DataFrame, teachers: dict[str, set[str]]) -> None:
    is_right = answers["right"] == "yes"
    in_book = answers["id"].map(teachers).map(bool)
    is_cited = answers["document"].notna()
    cites_a_teacher = answers.apply(lambda row: row["document"] in teachers[row["id"]], axis=1)
    covered = answers["covered"]
    print(f"Accuracy where the book teaches the question: {share(is_right[in_book])}")
    print(f"Accuracy where it does not: {share(is_right[~in_book])}")
    print(f"Citations that name a section which teaches it: {share(cites_a_teacher[in_book & is_cited])}")
    print(f"The same, counting those for questions that none teaches: {share(cites_a_teacher[is_cited])}")
    print(f"`covered` where the book teaches the question: {share(covered[in_book])}")
    print(f"`covered` where it does not: {share(covered[~in_book])}")
    print(f"Mean confidence: {answers['confidence'].mean():.3f}, beside an accuracy of {is_right.mean():.3f}")
    print(f"Expected calibration error: {calibration_error(answers['confidence'], is_right):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("radio", type=Path, help="holds book/ and the exam's CSV")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--without", type=int, nargs=2, default=[4, 7], metavar="CHAPTER")
    args, options = parser.parse_known_args()
    notes = "without-{}-{}".format(*args.without)
    teachers = write_notes(args.radio / "book", args.folder / notes, args.without)
    name = f"exam_{args.part}"
    write_questions(next(args.radio.glob("*.csv")), args.folder / f"{name}.csv", set(teachers), args.part)
    command = ["anchorqa", "answer", f"{name}.csv", "--from", notes, *options]
    subprocess.run(command, cwd=args.folder, check=True)
    report(pd.read_csv(args.folder / "results" / "answers" / f"{name}.csv"), teachers)


if __name__ == "__main__":
    main()
