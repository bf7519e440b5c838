"""Fits the linker's weights and floor."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from anchorqa.linking.assessment.cases import SIGNALS, Cases

# Keeps the weights finite where a small wiki's cases can all be solved.
RIDGE = 1e-3


def fit_weights(cases: Cases, signals: int) -> np.ndarray:
    """Weights of the first `signals` signals that sum to 1: a conditional logit over the candidates."""
    chosen = cases.where(cases.ambiguous & cases.solvable)
    values = chosen.signals[..., :signals]
    target = values[chosen.right].sum(axis=0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.where(chosen.present, values @ weights, -np.inf)
        norms = logsumexp(scores, axis=1)
        expected = np.einsum("mc,mcs->s", np.exp(scores - norms[:, None]), values)
        return (
            norms.sum() - target @ weights + RIDGE * weights @ weights,
            expected - target + 2 * RIDGE * weights,
        )

    # Commonness keeps some weight, since it is what decides when a mention has no context.
    bounds = [(1e-6, None), *[(0, None)] * (signals - 1)]
    weights = minimize(loss, np.ones(signals), jac=True, bounds=bounds, method="L-BFGS-B").x
    return np.pad(weights / weights.sum(), (0, len(SIGNALS) - signals))


def fit_floor(cases: Cases, weights: np.ndarray) -> float:
    """The floor that best parts right links from all others, by Youden's J.

    J weighs the two kinds equally. F1 would follow their numbers, and editors leave most mentions unlinked.
    """
    scores, right = cases.where(cases.present[:, 0]).winners(weights)
    if right.all() or not right.any():
        return 0.0
    floors = np.unique(scores)
    lost = np.searchsorted(np.sort(scores[right]), floors) / right.sum()
    stopped = np.searchsorted(np.sort(scores[~right]), floors) / (~right).sum()
    return float(floors[np.argmax(stopped - lost)])
