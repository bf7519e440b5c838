"""Answers a real exam from its study book, and checks citations, doubtful keys and confidence.

python benchmarks/exam.py DATA/radio FOLDER    # other options go to `anchorqa answer`

The book loses its quoted lines, which restate the answers, and two of its chapters. Each file's front matter
lists the questions that it teaches, which is the gold for citations. Questions with a figure are left out.
"""

import argparse
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from anchorqa.answering.finished import Finished
from anchorqa.answering.stored import Stored
from anchorqa.reader.tokens.listing import means_all
from anchorqa.report.answers import citations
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
    documents = answers["document"].fillna("").str.split("\n")
    cites_a_teacher = documents.combine(
        answers["id"].map(teachers), lambda cited, own: bool(own & set(cited))
    )
    covered = answers["covered"]
    in_glossary = answers["document"].str.contains("glossary", case=False, na=False)
    has_all = answers[list("ABCD")].map(means_all).any(axis=1)
    key_is_all = answers["key"].map(means_all)
    print(f"Accuracy where the book teaches the question: {share(is_right[in_book])}")
    print(f"Accuracy where it does not: {share(is_right[~in_book])}")
    print(f"Citations that name a section which teaches it: {share(cites_a_teacher[in_book & is_cited])}")
    print(f"The same, counting those for questions that none teaches: {share(cites_a_teacher[is_cited])}")
    print(f"`covered` where the book teaches the question: {share(covered[in_book])}")
    print(f"`covered` where it does not: {share(covered[~in_book])}")
    print(f"The same, but for citations of the glossary: {share((covered & ~in_glossary)[~in_book])}")
    print(f"Covered answers that are right: {share(is_right[covered])}")
    print(f"Wrong answers that are covered: {share(covered[~is_right])}")
    print(f"Right keys that are flagged: {share(answers['doubtful_key'])}")
    print(f"Accuracy where 'All of these' is the key: {share(is_right[key_is_all])}")
    print(f"Accuracy where it is a wrong option: {share(is_right[has_all & ~key_is_all])}")
    print(f"Mean confidence: {answers['confidence'].mean():.3f}, beside an accuracy of {is_right.mean():.3f}")
    print(f"Expected calibration error: {calibration_error(answers['confidence'], is_right):.3f}")


def flags_of_wrong_keys(run: Finished, taught: set[str], threads: int) -> pd.Series:
    """Every other question that the book teaches gets a wrong key, by lot. That changes no answer."""
    lots = random.Random(0)
    cases = []
    for case in [case for case in Stored(run).cases() if case.question["id"] in taught][::2]:
        wrong = lots.choice([label for label in case.question["labels"] if label != case.question["answer"]])
        cases.append(case._replace(question=case.question | {"answer": wrong}))
    return pd.Series([bool(row["against_key"]) for row in citations(run, cases, threads)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("radio", type=Path, help="holds book/ and the exam's CSV")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--without", type=int, nargs=2, default=[4, 7], metavar="CHAPTER")
    parser.add_argument("--cores", type=int, default=2)
    args, options = parser.parse_known_args()
    notes = "without-{}-{}".format(*args.without)
    teachers = write_notes(args.radio / "book", args.folder / notes, args.without)
    name = f"exam_{args.part}"
    write_questions(next(args.radio.glob("*.csv")), args.folder / f"{name}.csv", set(teachers), args.part)
    command = ["anchorqa", "answer", f"{name}.csv", "--from", notes, f"--cores={args.cores}", *options]
    subprocess.run(command, cwd=args.folder, check=True)
    report(pd.read_csv(args.folder / "results" / "answers" / f"{name}.csv"), teachers)
    run = Finished.load(args.folder / "results", name)
    flags = flags_of_wrong_keys(run, {question for question, files in teachers.items() if files}, args.cores)
    print(f"Wrong keys that are flagged: {share(flags)}")


if __name__ == "__main__":
    main()
