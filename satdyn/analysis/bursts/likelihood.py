"""Do bursts add to the count of events? (The Shape of Overthinking, appendix E.2.)"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincc, chdtrc, expit, log_expit

from satdyn import stats

ADDED = ("s2", "rho", "m_max")
# Too slight to move a likelihood, but it settles collinear features and separated classes.
_RIDGE = 1e-8


class Test(NamedTuple):
    lr: float
    # 3, unless an added feature is constant or follows from the others.
    df: int
    p_lr: float
    p: float


def added_signal(x: np.ndarray, wrong: np.ndarray, group: np.ndarray) -> list[Test]:
    """Test logistic models on all features against those on the first alone.

    x: tests × features × traces. `p_lr` refers twice the gain in log likelihood to χ², as the
    paper does, and so takes traces to be independent.

    `p` is a cluster-robust score test. With q the smaller model's fitted probability and x̃ the
    added features less their regression, weighted by q(1 − q), on that model's own:

        U_g = Σ (y − q) x̃ over group g        T = (Σ U_g)ᵀ (Σ U_g U_gᵀ)⁻¹ (Σ U_g)

    Over G groups, T / G ~ Beta(df / 2, (G − df) / 2), which is Hotelling's test. It fits only the
    smaller model, so it survives separation by the added features. A variance estimated from few
    groups can come out too small by chance, so `p` is never less than `p_lr`.
    """
    everything = np.ones((len(x), len(wrong)), dtype=bool)
    small, full = (
        stats.fit_logistic(used, wrong, everything, _RIDGE).logits(used) for used in (x[:, :1], x)
    )
    sign = np.where(wrong, 1, -1)
    gains = np.maximum(2 * (log_expit(sign * full) - log_expit(sign * small)).sum(axis=1), 0)
    z = stats.standardise(x, everything)[0]
    tests = []
    for features, q, lr in zip(z, expit(small), gains, strict=True):
        own = np.c_[np.ones(len(wrong)), features[0]]
        added = _new_directions(features[1:].T, own)
        df = added.shape[1]
        if not df:
            tests.append(Test(np.nan, 0, np.nan, np.nan))
            continue
        root = np.sqrt(q * (1 - q))[:, None]
        added -= own @ np.linalg.lstsq(root * own, root * added)[0]
        u = stats.sum_by(group, (wrong - q)[:, None] * added)
        # T is the sum of squares that a regression of ones on the U_g explains.
        statistic = (u @ np.linalg.lstsq(u, np.ones(len(u)))[0]).sum()
        robust = betaincc(df / 2, (len(u) - df) / 2, np.clip(statistic / len(u), 0, 1))
        p_lr = chdtrc(df, lr)
        tests.append(Test(lr, df, p_lr, max(robust, p_lr)))
    return tests


def _new_directions(added: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A basis of what the added features hold that the smaller model's do not."""
    rest = added - own @ np.linalg.lstsq(own, added)[0]
    basis, sizes, _ = np.linalg.svd(rest, full_matrices=False)
    return basis[:, sizes > 1e-7 * np.sqrt(len(rest))]
