"""The batched fits, against libraries and against the paper's procedure written out plainly."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from satdyn import stats
from satdyn.analysis.bursts.features import completed_filters, late_mean, prefix_filters, slope
from satdyn.analysis.bursts.holdout import folds_of, hold_out
from satdyn.analysis.bursts.likelihood import added_signal
from satdyn.analysis.bursts.retained_accuracy import Questions, Sweep
from satdyn.analysis.bursts.scorers import scorings
from satdyn.analysis.bursts.traces import Traces
from tests.bursty import corpus_of, draw
from tests.synthetic import CORRECT, WRONG


def traces_of(rows):
    corpus = corpus_of(rows)
    return Traces(corpus.rollouts, next(scorings(corpus.rollouts, corpus.segments)).lines)


def filters_of(traces):
    specs = [*completed_filters(traces), *prefix_filters(traces, 2000)]
    return {spec.name: spec for spec in specs}


def held_out(traces, spec):
    return hold_out(spec, Questions(traces.question, traces.wrong), folds_of(traces, 0))


def library_fit(x, wrong):
    return make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(x, wrong)


def retained(traces, dropped, questions):
    kept = [~traces.wrong[(traces.question == q) & ~dropped] for q in questions]
    return np.mean([correct.mean() if len(correct) else 0 for correct in kept])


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


@pytest.mark.parametrize("name", ["hybrid", "count_only", "similarity_20", "prefix"])
def test_held_out_decisions_equal_a_plain_loop(name):
    traces = traces_of(draw(1, questions=8, samples=6, words=3000, clustering=0.6))
    spec = filters_of(traces)[name]
    ours = held_out(traces, spec)
    for question in np.unique(traces.question[spec.rows]):
        training = traces.question[spec.rows] != question
        x = spec.design(training[None])[0].T
        score = library_fit(x[training], traces.wrong[spec.rows][training]).decision_function(x)
        score = np.where(spec.droppable, score.round(9), -np.inf)
        levels = np.unique(np.r_[score[training], -np.inf])[::-1]
        cutoffs = [np.inf, *(levels[:-1] + levels[1:]) / 2]
        accuracies = []
        for cutoff in cutoffs:
            dropped = np.isin(np.arange(len(traces)), spec.rows[score > cutoff])
            accuracies.append(round(retained(traces, dropped, set(range(8)) - {question}), 9))
        best = cutoffs[np.argmax(accuracies)]
        assert (ours.dropped[~training] == (score[~training] > best + 1e-7)).all()
    assert ours.dropped.any()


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


@pytest.mark.parametrize(("questions", "samples"), [(10, 6), (110, 3)])
def test_a_held_out_question_affects_nothing_fitted(questions, samples):
    """Whatever becomes of the rest of its fold, a trace gets the same score, rank and decision."""
    rows = draw(3, questions=questions, samples=samples, clustering=0.6)
    before = traces_of(rows)
    folds = folds_of(before, 0)
    assert len(set(folds)) == (20 if questions > 100 else questions)
    witness, *others = np.flatnonzero(folds == folds[np.argmax(before.words > 2000)])
    assert before.words[witness] > 2000
    for row in (witness, *others):
        rows[row]["outcome"] = CORRECT if before.wrong[row] else WRONG
    for row in others:
        rows[row]["scores"] = np.full(len(rows[row]["scores"]), 90)
    after = traces_of(rows)
    for old, new in zip(filters_of(before).values(), filters_of(after).values(), strict=True):
        at = old.rows.searchsorted(witness)
        was, now = held_out(before, old), held_out(after, new)
        assert [value[at] for value in now] == pytest.approx([value[at] for value in was], abs=1e-9)
        assert (was.rank != now.rank).any(), "the change should reach the other folds"


def test_tied_traces_go_together_and_the_fewest_go():
    questions = Questions(np.zeros(4, dtype=int), np.array([True, True, False, False]))

    def cutoff(*scores):
        sweep = Sweep(np.arange(4), np.array([scores], dtype=float), np.ones((1, 4), dtype=bool))
        return sweep.best_cutoffs(questions)[0]

    assert cutoff(4, 3, 2, 1) == 2.5
    assert cutoff(4, 1, 1, 1) == 2.5
    assert cutoff(1, 1, 1, 1) == cutoff(1, 2, 3, 4) == np.inf


def test_random_dropping_is_the_mean_over_every_way_to_drop():
    questions = Questions(np.array([0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 0, 0, 1], dtype=bool))
    for k in range(7):
        masks = [np.isin(range(6), picked) for picked in combinations(range(6), k)]
        expected = np.mean([questions.retained(mask)[0] for mask in masks], axis=0)
        assert questions.at_random(k) == pytest.approx(expected)
        assert questions.mean_at_random(np.array([k])) == pytest.approx([expected.mean()])


def test_the_likelihood_ratio_equals_statsmodels():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 300))
    wrong = x[0] + 0.8 * x[2] + rng.logistic(size=300) > 0
    (test,) = added_signal(x[None], wrong, np.arange(300))
    small, full = (sm.Logit(wrong, sm.add_constant(x[:k].T)).fit(disp=0).llf for k in (1, 4))
    assert (test.lr, test.df) == (pytest.approx(2 * (full - small)), 3)
    assert test.p_lr == pytest.approx(chi2.sf(test.lr, 3))
    assert test.p_lr <= test.p < 0.05


def test_features_that_add_nothing_new_cost_no_degrees_of_freedom():
    count = np.arange(40.0)
    wrong = count % 3 == 0
    separating = np.array([count, np.ones(40), 2 * count, wrong])
    redundant = np.array([count, np.ones(40), 2 * count, count])
    one, none = added_signal(np.array([separating, redundant]), wrong, np.arange(40))
    assert (one.df, none.df) == (1, 0)
    assert one.p < 1e-6
    assert np.isnan(none.p)


def test_p_keeps_its_rate_on_30_clustered_questions_and_p_lr_does_not():
    rng, group, tests = np.random.default_rng(0), np.repeat(np.arange(30), 20), []
    for _ in range(150):
        wrong = rng.random(600) < rng.beta(0.6, 0.8, 30)[group]
        x = rng.exponential(size=(4, 4, 30))[..., group] + 0.5 * rng.exponential(size=(4, 4, 600))
        tests += added_signal(x, wrong, group)
    assert np.mean([test.p_lr < 0.05 for test in tests]) > 0.5
    assert 0.02 < np.mean([test.p < 0.05 for test in tests]) < 0.07
