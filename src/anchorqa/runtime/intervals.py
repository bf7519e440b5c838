"""95% intervals for an accuracy and for the difference between two."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Z = float(special.ndtri(0.975))


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def wilson(credit: float, n: int) -> tuple[float, float]:
    """Wilson's score interval for `credit` out of `n`. Ties make the credit fractional."""
    share = credit / n
    spread = Z**2 / n
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def paired_interval(differences: ArrayLike) -> Interval:
    """The mean of differences in credit, given per item or as a table of seeds by items.

    Seeds and items are both random effects: the variance of the mean is (MS_seeds + MS_items -
    MS_residual) / n, with Satterthwaite's degrees of freedom. With one seed this is the paired t interval.
    """
    table = np.atleast_2d(np.asarray(differences, dtype=float))
    seeds, items = table.shape
    mean = float(table.mean())
    if items < 2:
        return Interval(mean, -1.0, 1.0)
    terms = [(seeds * table.mean(axis=0).var(ddof=1), items - 1)]
    if seeds > 1:
        residual = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + mean
        freedom = (seeds - 1) * (items - 1)
        between = items * table.mean(axis=1).var(ddof=1)
        within = (residual**2).sum() / freedom
        # Seeds that agree better than chance would have them must not narrow the interval.
        if between > within:
            terms += [(between, seeds - 1), (-within, freedom)]
    total = sum(square for square, _ in terms)
    if total <= 0:
        return Interval(mean, mean, mean)
    freedom = total**2 / sum(square**2 / degrees for square, degrees in terms)
    margin = float(special.stdtrit(freedom, 0.975)) * math.sqrt(total / table.size)
    return Interval(mean, max(mean - margin, -1.0), min(mean + margin, 1.0))
