from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp, wilcoxon

from satdyn.analysis.contract import Options
from satdyn.analysis.roles import pairs
from tests.synthetic import CORRECT, TRUNCATED, WRONG, Deciding, Plain, draw, from_traces, generate


def analyse(corpus):
    return pairs.analyse(corpus, Options())


def trace(model, problem, outcome, n_chars=100, **more):
    return {
        "model": model,
        "problem_id": f"q{problem}",
        "outcome": outcome,
        "n_chars": n_chars,
    } | more


def test_a_case_worked_by_hand():
    rows = []
    for problem, wrong in enumerate([110, 130, 150, 95, 200]):
        rows += [trace("a", problem, WRONG, wrong), trace("a", problem, CORRECT, 107)]
        rows += [trace("b", problem, CORRECT, 90), trace("b", problem, CORRECT, 110)]
    # A second unit of problem 0, then rollouts that must not count.
    rows += [trace("a", 0, WRONG, 160, condition="D1"), trace("b", 0, CORRECT, condition="D1")]
    rows += [
        trace("a", 1, WRONG, 9000, condition="D2"),
        trace("a", 1, TRUNCATED, 9000),
        trace("a", 1, WRONG, 9000, trace="AKF"),
        trace("a", 1, WRONG, 9000, parent_id="r0000000"),
        trace("a", 9, WRONG, 9000, label="UNSAT"),
        trace("b", 9, CORRECT, label="UNSAT"),
    ]
    found = analyse(from_traces(rows)).results["pairs"]
    row = found.set_index(["wrong_model", "correct_model", "feature"]).loc["a", "b", "n_chars"]
    assert (row["n_units"], row["n_problems"], row["n_left_out"]) == (6, 5, 1)
    assert row[["wrong_mean", "correct_mean", "delta"]].tolist() == pytest.approx(
        [845 / 6, 100, 245 / 6]
    )
    assert row["p"] == pytest.approx(ttest_1samp([35, 30, 50, -5, 100], 0).pvalue)
    assert row["p_holm"] == pytest.approx(min(1, 8 * row["p"]))
    assert row["p_wilcoxon"] == pytest.approx(wilcoxon([10, 60, 30, 50, -5, 100]).pvalue)
    assert row["style_delta"] == 7
    assert row["low"] < row["delta"] < row["high"]


def test_units_are_divergent_only_between_two_models():
    rows = [trace("a", 0, WRONG), trace("b", 0, CORRECT)]
    rows += [trace("a", 1, WRONG), trace("a", 1, CORRECT)]
    rows += [trace(model, 2, CORRECT) for model in "ab"] + [trace(m, 3, WRONG) for m in "ab"]
    rows += [trace("a", 4, WRONG), trace("b", 4, TRUNCATED)]
    (row,) = analyse(from_traces(rows)).results["divergent_units"].to_numpy().tolist()
    assert row == ["3", 5, 3, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("llama3-8b", "llama3-8b", "within_model"),
        ("llama3-8b", "meta-llama/Llama-3-70B", "within_family"),
        ("qwen3-8b", "qwen3.5-9b (id=a/b)", "within_family"),
        ("olmo2-13b", "o1", "across_families"),
        ("7b", "13b", "across_families"),
    ],
)
def test_the_kind_of_a_pair(first, second, kind):
    assert pairs.kind_of(first, second) == kind


@pytest.mark.parametrize(("accuracy", "agreement"), [(0.5, 0.0), (0.85, 0.0), (0.85, 0.9)])
def test_with_no_signal_stars_keep_to_the_nominal_rate(accuracy, agreement):
    """150 skewed features of pure noise stand in for as many studies, at the cost of one."""
    corpus = generate(
        labels=("SAT",),
        conditions=("T0", "D1", "D2"),
        models=("a", "b"),
        problems=60,
        accuracy=accuracy,
        sentences=6,
    )
    rng, rollouts = np.random.default_rng(0), corpus.rollouts
    cell = rollouts.groupby(["model", "problem_id"]).ngroup().to_numpy()
    shared, own = rng.normal(size=(120, 150))[cell], rng.normal(size=(len(cell), 150))
    noise = np.exp(0.4 * (np.sqrt(agreement) * shared + np.sqrt(1 - agreement) * own))
    names = tuple(f"noise{seed}" for seed in range(150))
    rollouts = rollouts.join(rollouts[[]].reindex(columns=names).fillna(0) + noise)
    found = analyse(replace(corpus, rollouts=rollouts, user_features=names)).results["pairs"]
    found = found[found["feature"].isin(names)]
    assert len(found) == 4 * 150
    assert (found["p"] < 0.05).mean() <= 0.075
    assert ((found["low"] > 0) | (found["high"] < 0)).mean() <= 0.09
    if agreement:
        assert (found["p_wilcoxon"] < 0.05).mean() > 0.1


def test_with_no_signal_generated_traces_rarely_earn_a_star():
    design = {"labels": ("SAT",), "models": ("a", "b"), "problems": 40, "sentences": 12}
    starred = [
        analyse(generate(seed, accuracy=0.85, correlation=0.5, **design))
        .results["pairs"]
        .groupby(["wrong_model", "correct_model"])["p_holm"]
        .min()
        < 0.05
        for seed in range(15)
    ]
    assert len(np.concatenate(starred)) > 50
    assert np.concatenate(starred).sum() <= 6


def test_a_planted_collapse_is_found_with_its_sign():
    found = analyse(generate(collapse=0.6, problems=80)).results["pairs"].set_index("feature")
    planted = found.loc[["density_verification", "cycle_rate", "transition_entropy"]]
    assert list(np.sign(planted["delta"])) == [1, 1, -1]
    assert (planted["p_holm"] < 0.001).all()
    assert found.loc["n_sentences", "p_holm"] > 0.05


def test_equal_traces_differ_in_nothing_however_they_are_averaged():
    rows = [
        trace("a", problem, outcome, clause_coverage=0.1)
        for problem in range(12)
        for outcome in (WRONG, CORRECT, CORRECT, CORRECT)
    ]
    found = analyse(from_traces(rows)).results["pairs"]
    assert (found[["p", "p_holm", "p_wilcoxon"]] == 1).all(axis=None)


def test_a_feature_that_is_mostly_missing_gives_no_number_and_costs_no_power():
    corpus = generate(collapse=0.6, problems=40)
    mine = np.where(corpus.rollouts["problem_id"] == "L3-0", 1.0, np.inf)
    with_mine = replace(corpus, rollouts=corpus.rollouts.assign(mine=mine), user_features=("mine",))
    findings = analyse(with_mine)
    found = findings.results["pairs"]
    assert found.iloc[-1][["delta", "low", "p", "p_holm", "p_wilcoxon"]].isna().all()
    assert list(found["p_holm"][:-1]) == list(analyse(corpus).results["pairs"]["p_holm"])
    assert "mine" in findings.gaps[0].lacks


def test_other_families_compare_length_and_roles_on_all_problems():
    corpus = generate(labels=("UNSAT",), problems=20)
    assert analyse(corpus).results["pairs"].empty
    features = list(analyse(replace(corpus, family=Plain())).results["pairs"]["feature"])
    assert {"n_chars", "density_planning", "self_transition"} < set(features)
    assert features != list(Deciding.compared)


@pytest.mark.parametrize("collapse", [0, 1])
def test_wrong_unsat_claims_are_compared_apart_and_before_their_answer(collapse):
    rows = draw(labels=("SAT",), problems=60, collapse=collapse)
    for row in rows:
        denies = row["outcome"] == WRONG and int(row["problem_id"][3:]) % 2
        answer = "UUF" if denies else "SAAAAAA" + "F" * 10
        row |= {"trace": row["trace"].rstrip("F") + answer, "claim": "UNSAT" if denies else "SAT"}
    results = analyse(from_traces(rows)).results
    alike, apart = (results[name].set_index("feature") for name in ("pairs", "pairs_unsat_claims"))
    assert list(apart) == list(alike)
    assert alike.loc["finalization_timing", "p_holm"] > 0.05
    assert not {"finalization_timing", "n_chars", "clause_coverage"} & set(apart.index)
    assert (apart["p_holm"].min() < 0.05) == (alike["p_holm"].min() < 0.05) == bool(collapse)

    traces = pd.DataFrame(rows).query(f"claim == 'UNSAT' or outcome == '{CORRECT}'")
    traces["n"] = (
        traces["trace"].str.replace("(UU|SA+)F+", "", regex=True).str.rstrip("AO").str.len()
    )
    means = traces.query("n >= 5").pivot_table("n", "problem_id", "claim").dropna()
    assert apart.loc["n_sentences", "delta"] == pytest.approx(
        (means["UNSAT"] - means["SAT"]).mean()
    )
