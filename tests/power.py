"""Simulated runs of two conditions, and how often their difference is clear."""

import numpy as np
import pandas as pd

from satdyn import stats

LABELS = ("SAT", "UNSAT")


def grid(n, samples, conditions=("T0",)):
    rows = [(i, c, s) for i in range(n) for c in conditions for s in range(samples)]
    frame = pd.DataFrame(rows, columns=["problem_id", "condition", "sample"])
    labels = np.array(LABELS)[frame["problem_id"] % 2]
    return frame.assign(group=frame["problem_id"].astype(str), stratum="3", label=labels)


def spread_rates(n, accuracy, rng):
    """Each problem's own accuracy, such that two of its samples correlate at 1/3."""
    return rng.beta(2 * accuracy, 2 * (1 - accuracy), n)


def rolled(frame, rates, rng):
    right = rng.random(len(frame)) < rates[frame["problem_id"]]
    return frame.assign(outcome=np.where(right, "correct_complete", "wrong_complete"))


def measured_power(n, samples, accuracy, delta, n_runs, rng):
    """How often the row `all` is clear, as the report has it, with a true difference of `delta`."""
    accuracy, clear = max(accuracy, 1 - accuracy), 0
    for _ in range(n_runs):
        rates = spread_rates(n, accuracy, rng)
        first, second = rng.binomial(samples, [rates, rates * (1 - delta / accuracy)]) / samples
        differences = first - second
        rows = (differences, differences[0::2], differences[1::2])
        p = stats.holm([stats.clustered_t_test(row, range(len(row))) for row in rows])[0]
        low = stats.mean_interval(differences, range(n), stats.DIFFERENCE_OF_SHARES).low
        clear += p < stats.ALPHA and low > 0
    return clear / n_runs
