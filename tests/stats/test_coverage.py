"""A quick look at what scripts/interval_coverage.py measures at length."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import binom

from satdyn import stats
from tests.stats import studies


@pytest.mark.parametrize("n", [5, 6, 10, 30])
def test_shares_and_gains_cover_every_rate_exactly(n):
    problems, rates = np.arange(n), np.linspace(0.001, 0.999, 999)[:, None]
    chances = binom.pmf(np.arange(n + 1), n, rates)
    for interval in (stats.share, partial(stats.mean_interval, limits=stats.SHARE)):
        _, low, high = np.array([interval(problems < k, problems) for k in range(n + 1)]).T
        assert (chances * ((low <= rates) & (rates <= high))).sum(axis=1).min() >= 0.9


@pytest.mark.parametrize(
    ("study", "n_problems"),
    [
        (partial(studies.share, rate=0.7, samples=8, evenness=0.2), 5),
        (partial(studies.share_with_rare_failures), 30),
        (partial(studies.gain, ours=0.85, theirs=0.02, samples=None), 5),
        (partial(studies.paired, kind="count", effect=1.5), 5),
        (partial(studies.profile, rate=0.05), 10),
        (partial(studies.contrast, form="_same_level", kind="count", effect=0, samples=6), 10),
        (partial(studies.auroc_gain, form="", ours=3.5, theirs=2, samples=6), 10),
        (partial(studies.filter_gain, effect=1.5), 10),
    ],
    ids=lambda value: getattr(value, "func", int).__name__,
)
def test_printed_intervals_cover_on_few_problems(study, n_problems):
    found = studies.coverage(study, n_problems, 200, studies.truth_of(study))
    assert found.printed > 100
    assert found.covered >= 0.9 * found.printed
