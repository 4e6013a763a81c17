"""Do bursts add to the count of events? (The Shape of Overthinking, appendix E.2.)"""

import numpy as np
from scipy.special import betaincc, chdtrc, expit, log_expit

from satdyn import stats
from satdyn.analysis.bursts.results import Rows, with_holm
from satdyn.analysis.bursts.traces import Traces
from satdyn.traces.bursts import THRESHOLDS, burst_statistics

# The smaller model has the first alone.
_FEATURES = ("n_events", "s2", "rho", "m_max")
# Too slight to move a likelihood, but it settles collinear features and separated classes.
_RIDGE = 1e-8


def burst_tests(traces: Traces, depths: list[int | None]) -> list[Rows]:
    """The test at each threshold, on the traces still running at each depth."""
    rows = []
    for depth in depths:
        running = traces.running(depth)
        wrong, group = traces.wrong[running], stats.codes(traces.group[running])
        sizes = {"n_questions": len(np.unique(traces.question[running])), "n_traces": len(wrong)}
        for threshold in THRESHOLDS:
            events = traces.events(threshold)
            statistics = burst_statistics(events if depth is None else events.before(depth))
            x = np.array([statistics[name][running] for name in _FEATURES])
            test = added_signal(x, wrong, group)
            rows.append({"depth": depth, "threshold": threshold, **sizes, **test})
    return with_holm(rows)


def added_signal(x: np.ndarray, wrong: np.ndarray, group: np.ndarray) -> Rows:
    """Test a logistic model on all of x (features × traces) against one on the first alone.

    `p_lr` refers twice the gain in log likelihood to χ², as the paper does, and so takes traces
    to be independent. `df` counts the added features, but for constant and redundant ones.

    `p` is a cluster-robust score test. With q the smaller model's fitted probability and x̃ the
    added features less their regression, weighted by q(1 − q), on that model's own:

        U_g = Σ (y − q) x̃ over group g        T = (Σ U_g)ᵀ (Σ U_g U_gᵀ)⁻¹ (Σ U_g)

    Over G groups, T / G ~ Beta(df / 2, (G − df) / 2), which is Hotelling's test. It fits only the
    smaller model, so it survives separation by the added features. A variance estimated from few
    groups can come out too small by chance, so `p` is never less than `p_lr`.
    """
    x, everything = x[None], np.ones((1, len(wrong)), dtype=bool)
    z = stats.standardise(x, everything)[0][0]
    own = np.c_[np.ones(len(wrong)), z[0]]
    added = _new_directions(z[1:].T, own)
    df = added.shape[1]
    if not df:
        return {"df": 0, "p": np.nan}
    small, full = (
        stats.fit_logistic(used, wrong, everything, _RIDGE).logits(used)[0]
        for used in (x[:, :1], x)
    )
    sign = np.where(wrong, 1, -1)
    lr = max(2 * (log_expit(sign * full) - log_expit(sign * small)).sum(), 0)
    p_lr = chdtrc(df, lr)

    q = expit(small)
    root = np.sqrt(q * (1 - q))[:, None]
    added -= own @ np.linalg.lstsq(root * own, root * added)[0]
    u = stats.sum_by(group, (wrong - q)[:, None] * added)
    # T is the sum of squares that a regression of ones on the U_g explains.
    statistic = (u @ np.linalg.lstsq(u, np.ones(len(u)))[0]).sum()
    robust = betaincc(df / 2, (len(u) - df) / 2, np.clip(statistic / len(u), 0, 1))
    return {"lr": lr, "df": df, "p_lr": p_lr, "p": max(robust, p_lr)}


def _new_directions(added: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A basis of what the added features hold that the smaller model's do not."""
    rest = added - own @ np.linalg.lstsq(own, added)[0]
    basis, sizes, _ = np.linalg.svd(rest, full_matrices=False)
    return basis[:, sizes > 1e-7 * np.sqrt(len(rest))]
