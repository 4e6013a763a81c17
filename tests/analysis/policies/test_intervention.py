import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import intervention
from tests.reruns import CAPABLE, OBEDIENT, PAPER, parent, rerun, study
from tests.synthetic import TRUNCATED, Plain, from_traces


def analyse(rows, **keys):
    return intervention.analyse(from_traces(rows, **keys), Options())


def arms(rows, **keys):
    return analyse(rows, **keys).results["intervention"].set_index(["arm", "versus"]).sort_index()


def test_the_papers_counts_give_its_table():
    result = arms(PAPER)
    row = result.loc["proof_search", "generic_retry"]
    assert (row["n"], row["n_wrong_sat"], row["corrected"]) == (60, 52, 44)
    assert (row["accuracy_before"], row["accuracy"]) == pytest.approx((8 / 60, 0.85))
    assert result.loc["generic_retry", "proof_search"]["accuracy"] == pytest.approx(0.10)
    assert row["gain"] == pytest.approx(0.731, abs=5e-4)
    papers = row["bootstrap_low"], row["bootstrap_high"]
    assert papers == pytest.approx((0.615, 0.846), abs=0.02)
    assert 0.58 < row["low"] < papers[0] < papers[1] < row["high"] < 0.87
    assert row["p"] == pytest.approx(mcnemar([[6, 38], [0, 8]], exact=True).pvalue)
    assert list(row[["both", "only_arm", "only_versus", "neither"]]) == [6, 38, 0, 8]
    assert row["n_right_sat"] == 0 and np.isnan(row["broken"])


def test_a_comparison_mirrors_its_reverse():
    result = arms(CAPABLE)
    ours, theirs = result.loc["proof_search", "placebo"], result.loc["placebo", "proof_search"]
    assert list(ours[["gain", "low", "high"]]) == pytest.approx(-theirs[["gain", "high", "low"]])


def test_obeying_the_hint_separates_nothing():
    row = arms(OBEDIENT).loc["proof_search", "hint_only"]
    assert (row["corrected"], row["broken"], row["flipped"]) == (52, 52, 52)
    assert (row["gain"], row["p"], row["separation"]) == (0, 1, 0)
    assert row["separation_low"] < 0 < row["separation_high"]


def test_the_separation_has_newcombes_interval():
    row = arms(CAPABLE).loc["proof_search", "original"]
    expected = confint_proportions_2indep(44, 52, 2, 52, method="newcomb")
    assert (row["separation_low"], row["separation_high"]) == pytest.approx(expected, abs=0.005)


def test_a_single_arm_is_compared_with_the_originals():
    result = arms(study({"mine": (3, 0, 1)}, wrong=4, right_unsat=0, right_sat=2))
    assert list(result.index) == [("mine", "original")]
    assert list(result.iloc[0][["gain", "p", "broken"]]) == [0.75, 0.25, 1]


def test_comparisons_use_only_shared_cases_and_missing_reruns_are_reported():
    cases = [parent(f"w{i}", "UNSAT", False) for i in range(4)]
    rows = cases + [rerun(case, "a", "UNSAT") for case in cases[:2]]
    rows += [rerun(case, "a", "SAT") for case in cases[2:]]
    rows += [rerun(case, "b", "SAT") for case in cases[:2]]
    result = arms(rows)
    assert list(result.loc["a", "b"][["n_wrong_sat", "n_paired", "gain"]]) == [4, 2, 1]
    assert result.loc["b", "a"]["n_missing"] == 2
    assert any("2 under b" in gap.lacks for gap in analyse(rows).gaps)


def test_a_case_counts_once_however_often_it_was_rerun():
    first, second = parent("w0", "UNSAT", False), parent("w1", "UNSAT", False)
    failed = rerun(first, "a", "SAT")
    rows = [first, second, failed, rerun(first, "a", "UNSAT", copy=1), rerun(second, "a", "UNSAT")]
    rows.append(rerun(failed, "a", "UNSAT"))
    row = arms(rows).iloc[0]
    assert (row["n"], row["n_wrong_sat"], row["corrected"]) == (2, 2, 1.5)
    assert any("parent of 1 of the reruns" in gap.lacks for gap in analyse(rows).gaps)


def test_the_sign_test_counts_problems_and_not_their_samples():
    cases = [parent(f"w{i}", "UNSAT", False, problem_id=f"p{i % 2}") for i in range(20)]
    rows = cases + [rerun(case, "a", "UNSAT") for case in cases]
    assert list(arms(rows).iloc[0][["problems_won", "p"]]) == [2, 0.5]


def test_equal_arms_differ_no_more_than_chance_even_when_samples_agree():
    rng, significant = np.random.default_rng(0), 0
    groups = np.repeat(np.arange(25), 4)
    for _ in range(200):
        ours, theirs = (rng.random(25)[groups] < 0.5 for _ in range(2))
        wrong = pd.DataFrame({"correct_complete": ours.astype(float), "group": groups})
        significant += intervention._gain(wrong, pd.Series(theirs, dtype=float), rng)["p"] < 0.05
    assert significant <= 10


def test_unknown_tokens_are_missing():
    cases = [parent(f"w{i}", "UNSAT", False) for i in range(2)]
    rows = [*cases, rerun(cases[0], "a", "SAT", n_tokens=np.nan), rerun(cases[1], "a", "SAT")]
    assert np.isnan(arms(rows).iloc[0]["tokens_per_case"])


def test_role_shifts_compare_a_rerun_with_its_parent():
    cases = [parent(f"w{i}", "UNSAT", False, trace="AKKKKKSF") for i in range(3)]
    traces = ("ACCCCBUF", "ACCKKBUF", "UF")
    rows = cases + [rerun(c, "a", "UNSAT", trace=t) for c, t in zip(cases, traces, strict=True)]
    shifts = analyse(rows).results["role_shifts"].set_index("role")
    assert shifts.loc["contradiction_search", "shift"] == pytest.approx(3 / 8)
    assert list(shifts.loc["sat_commitment", ["shift", "n", "n_left_out"]]) == [-1 / 8, 2, 1]


def test_without_a_decision_wrong_answers_are_corrected_and_correct_ones_broken():
    wrong, right = parent("w", None, False), parent("r", None, True)
    rows = [wrong, right, rerun(wrong, "a", None), rerun(right, "a", None, outcome=TRUNCATED)]
    row = arms(rows, family=Plain()).iloc[0]
    assert list(row[["n", "n_wrong_sat", "corrected", "n_right_sat", "broken"]]) == [2, 1, 1, 1, 1]
    assert np.isnan(row["flipped"])


def test_no_reruns_give_no_rows():
    assert all(frame.empty for frame in analyse([parent("w", "UNSAT", False)]).results.values())
