import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from satdyn.analysis import comparisons
from satdyn.analysis.contract import Options
from satdyn.report.contract import Analysed, Plot
from satdyn.report.sections.comparisons import build
from tests.synthetic import CORRECT, TRUNCATED, WRONG, from_traces

pytestmark = pytest.mark.filterwarnings("error")


def draw(seed=0, models=("a", "b"), conditions=("T0", "D1"), problems=80, **shifts):
    """Problems differ widely in difficulty. `shifts` move a model's or a condition's logit."""
    rng, rows = np.random.default_rng(seed), []
    for problem, ease in enumerate(rng.normal(0.5, 1.5, problems)):
        keys = {"problem_id": f"p{problem}", "label": ("SAT", "UNSAT")[problem % 2], "trace": "F"}
        for model in models:
            for condition in conditions:
                logits = (
                    ease + shifts.get(model, 0) + shifts.get(condition, 0) + rng.logistic(size=3)
                )
                outcomes = np.where(logits > 0, CORRECT, rng.choice([WRONG, TRUNCATED]))
                keys |= {"model": model, "condition": condition}
                rows += [keys | {"outcome": str(outcome)} for outcome in outcomes]
    return rows


def analysed(rows):
    corpus = from_traces(rows)
    return Analysed(corpus, comparisons.analyse(corpus, Options()), Options())


def result(rows):
    return analysed(rows).results["comparisons"]


def test_uneven_coverage_matches_a_computation_of_its_own():
    rng = np.random.default_rng(1)
    rows = [row for row in draw(conditions=("T0", "D1", "D2"), problems=30) if rng.random() < 0.3]
    found = result([*rows, rows[0] | {"parent_id": "r0000000"}, rows[0] | {"monitor": "loops"}])
    assert len(found) == 3 + 2 * 2 * 3
    assert set(found.query("by == 'condition'")["second"]) == {"T0"}
    frame = pd.DataFrame(rows).eval(f"right = outcome == '{CORRECT}'")
    for row in found.itertuples():
        own = frame if row.label == "all" else frame[frame["label"] == row.label]
        unit = ["problem_id", "condition"]
        if row.by == "condition":
            own, unit = own[own["model"] == row.within], ["problem_id"]
        wide = own.pivot_table("right", unit, row.by)[[row.first, row.second]]
        gaps = (wide[row.first] - wide[row.second]).dropna().groupby("problem_id").mean()
        met = wide.dropna(how="all").index.get_level_values("problem_id").nunique()
        assert (row.n_problems, row.n_left_out) == (len(gaps), met - len(gaps))
        assert row.delta == pytest.approx(gaps.mean())
        if len(gaps) >= 5:
            test = ttest_1samp(gaps, 0)
            assert row.p == pytest.approx(test.pvalue)
            low, high = np.clip(test.confidence_interval(), -1, 1)
            assert row.low <= low + 1e-9 and row.high >= high - 1e-9
    for _, kind in found.dropna(subset="p").groupby("by"):
        assert list(kind["p_holm"]) == pytest.approx(multipletests(kind["p"], method="holm")[1])


def test_twins_count_as_one():
    rows = draw(conditions=("T0",), problems=20, a=1)
    twins = [
        row | {"problem_id": row["problem_id"] + "t", "group": row["problem_id"]} for row in rows
    ]
    alone, doubled = (result(each)[["delta", "low", "high", "p"]] for each in (rows, rows + twins))
    assert doubled.to_numpy() == pytest.approx(alone.to_numpy())


def test_noise_keeps_to_the_nominal_rate_and_is_called_unclear():
    found = analysed(draw(models=list("abcdefghij"), conditions=("T0",), problems=30))
    assert (found.results["comparisons"]["p"] < 0.05).mean() < 0.1
    (headline,) = build(found).headlines
    assert "0 of 45 pairs of models clearly differ" in headline and "not clear" in headline


def test_planted_effects_are_stated_and_an_idle_condition_is_not():
    section = build(analysed(draw(conditions=("T0", "D1", "D2"), a=0.8, D1=-1)))
    models, conditions = section.headlines
    assert "a scores" in models and "a difference of +1" in models and "p < 0.001" in models
    assert "D1 clearly lowers accuracy for 2 of 2 models and raises it for 0" in conditions
    assert "D2 clearly lowers accuracy for 0 of 2 models and raises it for 0" in conditions
    assert [b.name for b in section.blocks if isinstance(b, Plot)] == [
        "compare_models",
        "compare_conditions",
    ]


def test_opposite_effects_on_the_two_labels_are_not_lost_in_their_mean():
    rows = draw(models=("a",), problems=40)
    for row in rows:
        if row["condition"] == "D1":
            row["outcome"] = CORRECT if row["label"] == "SAT" else WRONG
    (headline,) = build(analysed(rows)).headlines
    assert "SAT problems: a difference of" in headline and "not clear" not in headline


def test_without_a_baseline_every_pair_of_conditions_is_compared():
    found = result(draw(models=("a",), conditions=("x", "y", "z"), problems=6))
    assert set(found["first"] + found["second"]) == {"xy", "xz", "yz"}


def test_too_little_in_common_gives_a_gap_and_nothing_to_compare_gives_none():
    rows = draw(conditions=("T0",), problems=10)
    apart = analysed([row | {"problem_id": row["model"] + row["problem_id"]} for row in rows])
    assert apart.results["comparisons"].empty and len(apart.findings.gaps) == 2
    few = analysed(rows[:24])
    assert few.results["comparisons"][["low", "p", "p_holm"]].isna().all(axis=None)
    assert not build(few).headlines
    for alone in (analysed(rows[:3]), analysed([])):
        assert alone.results["comparisons"].empty and not alone.findings.gaps
