import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from satdyn.analysis.bursts.features import (
    Filter,
)
from satdyn.analysis.bursts.holdout import Ranking, folds_of, hold_out
from satdyn.analysis.bursts.retained_accuracy import Questions
from tests.bursty import draw, filters_of, traces_of
from tests.synthetic import CORRECT, WRONG


def held_out(traces, spec):
    return hold_out(spec, traces, folds_of(traces, 0))


def library_fit(x, wrong):
    return make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(x, wrong)


def retained(traces, dropped, questions):
    kept = [~traces.wrong[(traces.question == q) & ~dropped] for q in questions]
    return np.mean([correct.mean() if len(correct) else 0 for correct in kept])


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
        assert [value[at] for value in now[1:]] == pytest.approx(
            [value[at] for value in was[1:]], abs=1e-9
        )
        assert (was.rank != now.rank).any(), "the change should reach the other folds"


def test_tied_traces_go_together_and_the_fewest_go():
    questions = Questions(np.zeros(4, dtype=int), np.array([True, True, False, False]))

    def cutoff(*scores):
        everything = np.ones(4, dtype=bool)
        spec = Filter("test", None, np.arange(4), everything)
        return Ranking(spec, np.array(scores), questions).best_cutoff(everything)

    assert cutoff(4, 3, 2, 1) == 2.5
    assert cutoff(4, 1, 1, 1) == 2.5
    assert cutoff(1, 1, 1, 1) == cutoff(1, 2, 3, 4) == np.inf
