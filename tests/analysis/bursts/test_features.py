import numpy as np
import pytest

from satdyn.analysis.bursts.features import (
    late_mean,
    slope,
)
from tests.bursty import draw, filters_of, traces_of


def test_similarity_takes_its_reference_from_the_other_training_questions():
    traces = traces_of(draw(2, questions=8, samples=5))
    profile, training = traces.profile(50), traces.question != 0
    ours = filters_of(traces)["similarity_50"].design(training[None])[0, 0]
    for row, own in enumerate(profile):
        others = training & (traces.question != traces.question[row])
        u = profile[others & traces.wrong].mean(0) - profile[others & ~traces.wrong].mean(0)
        norms = np.linalg.norm(own) * np.linalg.norm(u)
        assert ours[row] == pytest.approx(own @ u / norms if norms else 0)


def test_profile_features_by_hand():
    centres = np.linspace(0.025, 0.975, 20)
    profile = np.array([0.1 + 0.4 * centres, np.full(20, 0.3)])
    assert slope(profile).tolist() == [0.4, 0]
    assert late_mean(profile).tolist() == [0.4, 0.3]
