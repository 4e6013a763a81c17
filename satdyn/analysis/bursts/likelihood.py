"""Do bursts add to the count of events? (The Shape of Overthinking, appendix E.2.)"""

import numpy as np
from scipy.special import betaincc, chdtrc, expit, log_expit

from satdyn import stats
from satdyn.analysis import difficulty
from satdyn.analysis.bursts.results import Rows, with_holm
from satdyn.analysis.bursts.traces import Traces
from satdyn.traces.bursts import THRESHOLDS, burst_statistics

# The smaller model has the first alone.
_FEATURES = ("n_events", "s2", "rho", "m_max")
# Too slight to move a likelihood, but it settles collinear features and separated classes.
_RIDGE = 1e-8
MIN_GROUPS = 10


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
            test["p_same_level"] = added_within(x, wrong, group, traces.level[running])
            test["p_within"] = added_within(x, wrong, group, traces.question[running])
            rows.append({"depth": depth, "threshold": threshold, **sizes, **test})
    for form in difficulty.FORMS:
        rows = with_holm(rows, form)
    return rows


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
    robust = _hotelling(stats.sum_by(group, (wrong - q)[:, None] * added))
    return {"lr": lr, "df": df, "p_lr": p_lr, "p": max(robust, p_lr)}


def added_within(x: np.ndarray, wrong: np.ndarray, group: np.ndarray, strata: np.ndarray) -> float:
    """The same score test with an intercept for each stratum, which absorbs its difficulty.

    The model is linear, since a logistic one is biased by many intercepts with few traces each.
    Strata with one class say nothing, and it needs ten groups in the others.
    """
    mixed = stats.in_mixed_strata(strata, wrong)
    if len(np.unique(group[mixed])) < MIN_GROUPS:
        return np.nan
    z = stats.standardise(x[None], mixed[None])[0][0]
    centred = stats.centred(np.c_[wrong, z.T][mixed], stats.codes(strata[mixed]))
    y, own = centred[:, 0], centred[:, 1:2]
    added = _new_directions(centred[:, 2:], own)
    if not added.shape[1]:
        return np.nan
    residuals = y - own @ np.linalg.lstsq(own, y)[0]
    robust = _hotelling(stats.sum_by(stats.codes(group[mixed]), residuals[:, None] * added))
    # As if traces were independent: `added` is orthonormal.
    variance = residuals @ residuals / (len(y) - len(np.unique(strata[mixed])))
    statistic = np.square(residuals @ added).sum() / max(variance, 1e-12)
    return max(robust, float(chdtrc(added.shape[1], statistic)))


def _hotelling(u: np.ndarray) -> float:
    """The p of the groups' scores U_g, one row each."""
    n_groups, df = u.shape
    # T is the sum of squares that a regression of ones on the U_g explains.
    statistic = (u @ np.linalg.lstsq(u, np.ones(n_groups))[0]).sum()
    return float(betaincc(df / 2, (n_groups - df) / 2, np.clip(statistic / n_groups, 0, 1)))


def _new_directions(added: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A basis of what the added features hold that the smaller model's do not."""
    rest = added - own @ np.linalg.lstsq(own, added)[0]
    basis, sizes, _ = np.linalg.svd(rest, full_matrices=False)
    return basis[:, sizes > 1e-7 * np.sqrt(len(rest))]
