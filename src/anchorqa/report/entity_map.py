"""Lays out the linked entities in a plane, by their LINE vectors."""

from collections import Counter
from pathlib import Path

import numpy as np

from anchorqa.answering.finished import Record
from anchorqa.entities.lookup import read_vectors

WIDTH = 1000
HEIGHT = 620
MARGIN = 40
MAX_POINTS = 400
MIN_POINTS = 5
LETTER, LINE = 7.2, 15  # the room that a label takes


def entity_map(entities: Counter[str], line: Path) -> list[Record]:
    """The most linked entities that have a vector: by t-SNE, and grouped by k-means."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import minmax_scale, normalize

    vectors = read_vectors(line, entities)
    titles = [title for title, _ in entities.most_common() if np.any(vectors.get(title, 0))][:MAX_POINTS]
    if len(titles) < MIN_POINTS:
        return []
    matrix = normalize([vectors[title] for title in titles])
    plane = TSNE(perplexity=min(25, len(titles) / 4), random_state=0).fit_transform(matrix)
    groups = KMeans(min(8, len(titles) // MIN_POINTS), n_init=3, random_state=0).fit_predict(plane)
    places = MARGIN + minmax_scale(plane) * [WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN]
    points = [
        {"title": title, "questions": entities[title], "x": round(x, 1), "y": round(y, 1), "group": group}
        | {"radius": round(3 + 9 * (entities[title] / entities[titles[0]]) ** 0.5, 1)}
        for title, (x, y), group in zip(titles, places.tolist(), groups.tolist(), strict=True)
    ]
    _label(points)
    return points


def _label(points: list[Record]) -> None:
    """Give a label to each point in turn, above or below it, if that covers no earlier label."""
    taken: list[tuple[float, float, float]] = []
    for point in points:
        half = LETTER * len(point["title"]) / 2
        x = min(max(point["x"], half), WIDTH - half)
        for y in (point["y"] - point["radius"] - 3, point["y"] + point["radius"] + 12):
            if all(abs(x - a) > half + width + 4 or abs(y - b) > LINE for a, b, width in taken):
                taken.append((x, y, half))
                point["label"] = (round(x, 1), round(y, 1))
                break
