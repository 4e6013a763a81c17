"""Many small logistic regressions at once.

Leaving out each question for each filter takes thousands of fits, which a library's overhead per
call would dominate. The tests check this solver against scikit-learn and statsmodels.
"""

from typing import NamedTuple

import numpy as np

_MAX_STEPS = 100
_TOLERANCE = 1e-10


class LogisticFits(NamedTuple):
    """One row for each fit. The weights are in the features' own units."""

    intercept: np.ndarray
    weights: np.ndarray

    def logits(self, x: np.ndarray) -> np.ndarray:
        """Fits × traces. Summed term by term, so that equal traces tie exactly."""
        terms = (self.weights[:, j, None] * x[:, j] for j in range(x.shape[1]))
        return sum(terms, start=self.intercept[:, None])


def standardise(x: np.ndarray, training: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """z, the mean and 1 / σ. z is 0 outside a fit's training traces, and for a constant feature."""
    share = (training / training.sum(axis=1, keepdims=True))[:, :, None]
    mean = x @ share
    z = x - mean
    z *= training[:, None]
    spread = np.sqrt(np.square(z) @ share)
    # Rounding in the mean leaves a constant feature with a trace of spread.
    inverse = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9 * np.abs(mean))
    z *= inverse
    return z, mean[..., 0], inverse[..., 0]


def fit_logistic(
    x: np.ndarray, positive: np.ndarray, training: np.ndarray, ridge: float = 1.0
) -> LogisticFits:
    """Minimise -log likelihood + ridge · |β|² / 2 on standardised features, by Newton's method.

    x: fits (or 1) × features × traces. training: a mask, fits × traces, with both classes in each
    row. The intercept is not penalised. A ridge of 1 is scikit-learn's default, and keeps β finite
    where the classes separate.
    """
    z, mean, inverse = standardise(x, training)
    # Signed by class, so that β · design is the margin by which a trace is classed rightly.
    design = np.concatenate([training[:, None], z], axis=1)
    design *= np.where(positive, 1.0, -1.0)
    penalty = np.r_[0.0, np.full(z.shape[1], ridge)]

    def evaluate(beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margin = (beta[:, None] @ design)[:, 0]
        inverse_p = 1 + np.exp(np.minimum(-margin, 500))
        return 1 / inverse_p, np.log(inverse_p).sum(axis=1) + np.square(beta) @ penalty / 2

    beta = np.zeros(design.shape[:2])
    beta[:, 0] = np.log((training & positive).sum(axis=1) / (training & ~positive).sum(axis=1))
    p, loss = evaluate(beta)
    moving = np.ones(len(beta), dtype=bool)
    for _ in range(_MAX_STEPS):
        descent = (design @ (1 - p)[..., None])[..., 0] - penalty * beta
        hessian = (design * (p * (1 - p))[:, None]) @ design.mT + np.diag(penalty + 1e-12)
        step = np.linalg.solve(hessian, descent[..., None])[..., 0] * moving[:, None]
        # A fit that has converged takes this last step and then waits, so none affects another.
        moving &= (step * descent).sum(axis=1) > _TOLERANCE
        if not moving.any():
            beta += step
            break
        p, new_loss = evaluate(beta + step)
        while (overshot := moving & (new_loss > loss * (1 + 1e-12))).any():
            step[overshot] /= 2
            p, new_loss = evaluate(beta + step)
        beta, loss = beta + step, new_loss
    weights = beta[:, 1:] * inverse
    return LogisticFits(beta[:, 0] - (weights * mean).sum(axis=1), weights)
