import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import ttest_1samp
from sklearn.metrics import roc_auc_score

from satdyn.analysis import difficulty
from satdyn.analysis.bursts.likelihood import added_within


def study(effect, seed=0, problems=120, samples=6):
    """Hard levels, and hard problems of a level, score high whether a trace is wrong or not."""
    rng, problem = np.random.default_rng(seed), np.repeat(np.arange(problems), samples)
    level, own = problem % 3, rng.normal(size=problems)[problem]
    wrong = rng.normal(size=len(problem)) < level - 1 + own
    score = 2 * level + 2 * own + effect * wrong + rng.normal(size=len(problem))
    keys = {"wrong": wrong, "group": problem, "problem_id": problem, "stratum": level}
    return pd.DataFrame(keys | {"score": score})


def figures(traces):
    found = difficulty.contrasts(traces[["score"]].to_numpy(), traces)
    return difficulty.aurocs(traces["score"], traces) | {k: v[0] for k, v in found.items()}


def test_each_form_matches_a_computation_of_its_own():
    traces = study(0.5)
    found = figures(traces)
    mixed = [rows for _, rows in traces.groupby("problem_id") if rows["wrong"].nunique() == 2]
    gaps = [rows.groupby("wrong")["score"].mean().diff().iloc[1] for rows in mixed]
    assert found["delta_within"] == pytest.approx(np.mean(gaps))
    assert found["p_within"] == pytest.approx(ttest_1samp(gaps, 0).pvalue)
    areas = [roc_auc_score(rows["wrong"], rows["score"]) for rows in mixed]
    assert found["auroc_within"] == pytest.approx(np.mean(areas))

    design = pd.get_dummies(traces["stratum"]).assign(wrong=traces["wrong"]).astype(float)
    fit = sm.OLS(traces["score"], design).fit()
    assert found["delta_same_level"] == pytest.approx(fit.params["wrong"])
    levels = [rows for _, rows in traces.groupby("stratum")]
    weights = [r["wrong"].sum() * (~r["wrong"]).sum() / (len(r) + 1) for r in levels]
    areas = [roc_auc_score(rows["wrong"], rows["score"]) for rows in levels]
    assert found["auroc_same_level"] == pytest.approx(np.average(areas, weights=weights))
    gains = difficulty.auroc_gains(traces["score"], traces["stratum"], traces)
    for form in ("_same_level", "_within"):
        assert gains[f"delta{form}"] == pytest.approx(found[f"auroc{form}"] - 0.5)


@pytest.mark.parametrize(("name", "nothing"), [("auroc", 0.5), ("delta", 0)])
def test_the_strictest_form_tells_failure_from_difficulty(name, nothing):
    confounded, planted = figures(study(0)), figures(study(1))
    assert difficulty.form(confounded, name, difficulty.SAME_LEVEL).low > nothing
    found = difficulty.strictest(confounded, name)
    assert found.suffix == difficulty.WITHIN and found.low < nothing < found.high
    assert difficulty.strictest(planted, name).low > nothing


@pytest.mark.parametrize("name", ["auroc", "delta"])
def test_with_one_sample_it_is_within_a_level_and_with_one_level_pooled(name):
    traces = study(1, samples=1)
    assert difficulty.strictest(figures(traces), name).suffix == difficulty.SAME_LEVEL
    assert difficulty.strictest(figures(traces.assign(stratum=0)), name).suffix == difficulty.POOLED


def test_a_feature_of_the_problem_alone_does_not_fall_back_to_a_looser_form():
    traces = study(0)
    traces["score"] = traces.groupby("problem_id")["score"].transform("mean")
    assert difficulty.strictest(figures(traces), "delta")[:2] == (difficulty.WITHIN, 0)


def test_what_bursts_add_within_a_question_keeps_its_rate_and_has_power():
    def rejected(effect, seed):
        traces = study(effect, seed, problems=30)
        x = np.r_[np.random.default_rng([seed, 1]).normal(size=(3, 180)), [traces["score"]]]
        problem = traces["problem_id"].to_numpy()
        return added_within(x, traces["wrong"].to_numpy(), problem, problem) < 0.05

    assert np.mean([rejected(0, seed) for seed in range(100)]) <= 0.07
    assert np.mean([rejected(1.5, seed) for seed in range(20)]) > 0.8
