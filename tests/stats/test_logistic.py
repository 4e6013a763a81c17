import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from satdyn import stats


def library_fit(x, wrong):
    return make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(x, wrong)


@pytest.mark.parametrize("separable", [False, True])
def test_fits_equal_scikit_learn_with_constant_and_repeated_features(separable):
    rng = np.random.default_rng(0)
    x = rng.exponential(size=(80, 2)) * [1, 3000]
    wrong = x[:, 0] + (0 if separable else rng.normal(size=80)) > 1
    x = np.c_[x, x[:, 0], np.full(80, 0.1)]
    training = rng.random((3, 80)) < 0.8
    logits = stats.fit_logistic(x.T[None], wrong, training).logits(x.T[None])
    for mask, ours in zip(training, logits, strict=True):
        theirs = library_fit(x[mask], wrong[mask]).decision_function(x)
        assert ours == pytest.approx(theirs, abs=1e-4)
