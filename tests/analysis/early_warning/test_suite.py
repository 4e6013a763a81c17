from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from satdyn.analysis.contract import Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.early_warning.scoring import conformal_thresholds
from satdyn.analysis.early_warning.suite import part_of
from satdyn.errors import UserError
from satdyn.monitor.contract import Context
from satdyn.monitor.dynamics import DynamicsDetector
from tests.synthetic import CORRECT, LETTERS, WRONG, draw, from_traces, tagger


def analyse(rows, **options):
    return early_warning.analyse(from_traces(rows), Options(**options))


def at_target(findings):
    return findings.results["early_warning"].query("target == 0.1").set_index("detector")


def scores_of(detector, trace, stratum="3"):
    context = Context(None, tagger(), None, stratum, [LETTERS[letter] for letter in trace])
    units, _ = detector.scan(context, "A sentence\n" * len(trace))
    return [unit.score for unit in units]


@pytest.fixture(scope="module")
def rows():
    """A collapse from the fourth sentence on. Level 4 has too few correct traces of its own."""
    return draw(collapse=1, onset=3, problems=160, truncated=0.05) + draw(
        1, collapse=1, levels=(4,), problems=20, accuracy=0.1
    )


@pytest.fixture(scope="module")
def planted(rows):
    return analyse(rows, false_alarm=0.1)


def test_a_planted_collapse_is_flagged_early_and_with_the_right_signs(planted):
    found = at_target(planted)
    assert list(found.index) == ["causal", "hindsight", "length", "timing", "densities", "level"]
    causal = found.loc["causal"]
    assert causal["auroc_low"] > 0.85 and causal["auroc_within"] > 0.85
    assert causal["flagged"] > 0.8 and causal["median_lead"] > 12
    assert found.loc["length", "auroc_low"] < 0.5 < found.loc["length", "auroc_high"]
    fit = planted.results["early_warning_fit"].query("detector == 'causal'").set_index("feature")
    signs = fit.loc[["density_verification", "cycle_rate", "transition_entropy"], "sign"]
    assert list(signs) == [1, 1, -1]
    assert set(fit["pooled_levels"]) == {"4"}
    gains = planted.results["early_warning_baselines"].set_index(["detector", "versus"])
    assert gains.loc[("causal", "length"), "low"] > 0.2
    positions = planted.results["early_warning_by_position"].query("detector == 'causal'")
    assert positions["auroc"].iloc[0] + 0.1 < positions["auroc"].iloc[2]


def test_the_figures_follow_from_the_flags(rows, planted):
    table = planted.tables["warnings"].merge(pd.DataFrame(rows)).query("held_out")
    wrong, correct = (table[table["outcome"] == outcome] for outcome in (WRONG, CORRECT))
    causal = at_target(planted).loc["causal"]
    assert causal["flagged"] == wrong["flagged"].mean()
    assert causal["false_alarm"] == correct["flagged"].mean()
    hits, false = wrong["flagged"].sum(), correct["flagged"].sum()
    assert causal["precision"] == hits / (hits + false)
    assert causal["median_lead"] == (wrong["trace"].str.find("F") - wrong["flag_index"]).median()
    assert len(table) > len(wrong) + len(correct)


def test_a_saved_detector_gives_the_very_scores_and_flags_of_the_analysis(rows, planted):
    saved = planted.detectors["m", "dynamics"].model_dump_json()
    detector = DynamicsDetector.model_validate_json(saved)
    table = planted.tables["warnings"].set_index("rollout_id").to_dict("index")
    for row in rows:
        scores = scores_of(detector, row["trace"], str(row["level"]))
        above = [i for i, s in enumerate(scores) if s is not None and s > detector.threshold]
        stored = table[row["rollout_id"]]
        assert stored["score"] == max(s for s in scores if s is not None)
        assert above[:1] == ([stored["flag_index"]] if stored["flagged"] else [])


def test_scoring_ends_for_good_at_the_first_finalization(planted):
    scores = scores_of(planted.detectors["m", "dynamics"], "AKKFKK", "a level never seen")
    assert [score is None for score in scores] == [False] * 3 + [True] * 3


def test_a_detector_whose_tables_disagree_is_refused(planted):
    saved = planted.detectors["m", "dynamics"].model_dump()
    saved["score"]["signs"].pop()
    with pytest.raises(UserError, match=r"satdyn\.analyze"):
        DynamicsDetector.parse(saved)


def test_held_out_traces_change_nothing_fitted_and_the_future_no_flag(rows, planted):
    def changed(row):
        if part_of(row["problem_id"], 0) != "held_out":
            return row
        other = CORRECT if row["outcome"] == WRONG else WRONG
        return row | {"outcome": other, "trace": row["trace"][:12] + "BP" * 40 + "F"}

    after = analyse(map(changed, rows))
    first, second = (f.detectors["m", "dynamics"] for f in (planted, after))
    assert first.model_dump(exclude={"held_out"}) == second.model_dump(exclude={"held_out"})
    assert list(at_target(planted)["threshold"]) == list(at_target(after)["threshold"])
    assert not any(part_of(group, 0) == "held_out" for group in first.fitted_groups)
    before, now = (f.tables["warnings"].query("flag_index < 12") for f in (planted, after))
    assert len(before) > 50
    assert before[["rollout_id", "flag_index"]].equals(now[["rollout_id", "flag_index"]])


@pytest.mark.parametrize("design", [{}, {"accuracy": 0.85, "correlation": 0.8, "samples": 6}])
def test_with_no_signal_auroc_is_a_half_and_false_alarms_keep_to_the_target(design):
    studies = [analyse(draw(seed, sentences=10, **design), seed=seed) for seed in range(8)]
    found = pd.concat(study.results["early_warning"].query("target == 0.2") for study in studies)
    assert len(found) == 6 * 8
    by_detector = found.groupby("detector")
    assert by_detector["auroc"].mean().between(0.43, 0.57).all()
    error = by_detector["false_alarm"].sem()
    assert (by_detector["false_alarm"].mean() <= 0.2 + 2 * error).all()


def test_length_that_leaks_through_the_highest_score_is_shown_for_what_it_is():
    short, long = (draw(n, problems=300, samples=2, sentences=n, accuracy=1) for n in (8, 40))
    long = [row | {"outcome": WRONG, "rollout_id": row["rollout_id"] + "w"} for row in long]
    findings = analyse(short + long)
    found = at_target(findings)
    assert found.loc["causal", "auroc_low"] > 0.5
    assert found.loc["length", "median_lead"] > 10
    gains = findings.results["early_warning_baselines"].set_index(["detector", "versus"])
    assert gains.loc[("causal", "length"), "high"] < 0
    same_length = found.loc["causal", ["auroc_same_length_low", "auroc_same_length_high"]]
    assert same_length.iloc[0] < 0.5 < same_length.iloc[1]


def test_without_the_baseline_condition_all_conditions_serve():
    findings = analyse(draw(conditions=("zero-shot",), sentences=10), false_alarm=0.001)
    assert set(findings.results["early_warning_fit"]["reference"]) == {"all conditions"}
    strict = findings.results["early_warning"].query("target == 0.001")
    assert strict["false_alarm"].isna().all() and strict["auroc"].notna().all()
    assert "4,000" in findings.gaps[0].lacks
    assert not findings.detectors and findings.tables["warnings"].empty


def threshold(scores, target, groups=None):
    groups = np.arange(len(scores)) if groups is None else groups
    return conformal_thresholds(np.array(scores, dtype=float), groups, [target])[target]


def test_the_threshold_is_the_conformal_quantile():
    assert threshold(range(1, 10), 0.1) is None
    assert threshold(range(1, 11), 0.1) == 10
    assert threshold(range(1, 30), 0.1) == 27
    assert threshold([1] * 19 + [2], 0.2) == 1
    assert threshold([np.nan] * 18 + [5, 7], 0.2) == 5
    assert threshold([np.nan] * 20, 0.2) is None
    copies = np.repeat(np.arange(1, 30), 4)
    assert threshold(copies, 0.1, copies) == 27
    assert threshold(copies[:12], 0.1, copies[:12]) == 3


def problems_in(part, n):
    return list(islice((p for p in map(str, count()) if part_of(p, 0) == part), n))


@pytest.mark.parametrize("samples", [1, 5])
def test_the_smallest_study_gets_its_figures_and_says_where_a_target_is_not_assured(samples):
    healthy, collapsed = (draw(collapse=1, accuracy=a, samples=1, problems=22) for a in (1, 0))
    correct = problems_in("fit", 6) + problems_in("held_out", 6)
    correct += problems_in("threshold", 10 // samples)
    wrong = problems_in("fit", 1) + problems_in("held_out", 6)
    rows = [
        {"problem_id": problem, "trace": row["trace"], "outcome": row["outcome"]}
        for problems, drawn in ((correct, healthy), (wrong, collapsed))
        for problem, row in zip(problems, drawn, strict=False)
        for _ in range(samples)
    ]
    findings = analyse(rows)
    causal = at_target(findings).loc["causal"]
    assert causal["auroc"] > 0.8 and causal["flagged"] > 0.5
    lacks = " ".join(gap.lacks for gap in findings.gaps)
    assert "a threshold for false alarms of 5%:" in lacks
    assert ("assure false alarms of 10% or 20%" in lacks) == (samples > 1)


@pytest.mark.parametrize("agreement", [0.0, 0.7, 1.0])
def test_the_threshold_keeps_its_promise_on_dependent_traces(agreement):
    rng, problem = np.random.default_rng(0), np.repeat(np.arange(14), 6)
    fresh, rates = np.sort(rng.normal(size=100_000)), []
    for _ in range(500):
        shared, own = rng.normal(size=14)[problem], rng.normal(size=len(problem))
        scores = np.sqrt(agreement) * shared + np.sqrt(1 - agreement) * own
        rates.append(1 - fresh.searchsorted(threshold(scores, 0.1, problem)) / len(fresh))
    assert 0.05 < np.mean(rates) <= 0.103


def test_the_level_detector_is_each_levels_error_rate_on_the_fitting_quarter():
    rows = draw(levels=(1, 2, 3), accuracy=(0.9, 0.5, 0.1), samples=1, sentences=10)
    traces = pd.DataFrame(rows).eval(f"wrong = outcome == '{WRONG}'")
    part = traces["problem_id"].map(lambda problem: part_of(problem, 0))
    rates, held_out = (
        traces[part == "fit"].groupby("level")["wrong"].mean(),
        traces[part == "held_out"],
    )
    level = at_target(analyse(rows)).loc["level"]
    assert level["auroc"] == pytest.approx(
        roc_auc_score(held_out["wrong"], held_out["level"].map(rates))
    )
    assert level["auroc"] > 0.8 and level["auroc_same_level"] == pytest.approx(0.5)
