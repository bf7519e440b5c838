"""Micro- and macro-F1 of node classification on BlogCatalog from our LINE vectors.

One-vs-rest logistic regression, with scikit-learn's defaults, is trained on half of the nodes. Each
other node is given its true number of labels. The figures are means over random halves.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from line_graphs import read_lists
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from anchorqa.entities.line import embed
from anchorqa.entities.settings import Line

# LINE with both orders, in the README of thunlp/OpenNE.
PUBLISHED = {"micro": 0.398, "macro": 0.235}


def f1(vectors: np.ndarray, labels: np.ndarray, split: int) -> dict[str, float]:
    train, test = np.array_split(np.random.default_rng(split).permutation(len(labels)), 2)
    model = OneVsRestClassifier(LogisticRegression()).fit(vectors[train], labels[train])
    ranks = (-model.decision_function(vectors[test])).argsort(axis=1).argsort(axis=1)
    predicted = ranks < labels[test].sum(axis=1, keepdims=True)
    return {mean: f1_score(labels[test], predicted, average=mean, zero_division=0) for mean in PUBLISHED}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adjacency", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--line", default="{}", help="changes to the `line` settings, as JSON")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    settings = Line(**json.loads(args.line))
    vectors = embed(read_lists(args.adjacency), settings, args.threads)
    labels = read_lists(args.labels).toarray() > 0
    scores = [f1(vectors, labels, split) for split in range(args.splits)]
    print(settings)
    for mean, published in PUBLISHED.items():
        ours = np.array([score[mean] for score in scores])
        print(
            f"{mean}-F1 {ours.mean():.3f} ± {ours.std():.3f}", f"({ours.mean() / published:.2f}× {published})"
        )


if __name__ == "__main__":
    main()
