"""Verdicts on generated studies with a known truth. No model made these traces."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from scipy import stats as reference

from satdyn import stats
from satdyn.analysis import comparisons, outcomes
from satdyn.analysis.bursts import suite as bursts
from satdyn.analysis.contract import Findings, Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.policies import intervention
from satdyn.analysis.roles import pairs
from satdyn.analysis.scorecard import suite
from satdyn.analysis.scorecard.claims import claims_of
from satdyn.errors import UserError
from satdyn.report.contract import Analysed
from satdyn.report.sections import scorecard as section
from tests import bursty, reruns
from tests.synthetic import CORRECT, FORMAT, TRUNCATED, WRONG, Deciding, draw, from_traces

pytestmark = pytest.mark.filterwarnings("error")


class Claiming(Deciding):
    claims = files("satdyn.tasks.sat") / "claims.yaml"


def analysed(rows, *analyses):
    """Without `early_warning`, which is slow, no trace has a score."""
    corpus, findings = from_traces(rows, Claiming(name="sat")), Findings()
    findings.tables = early_warning.analyse(from_traces([]), Options()).tables
    for analysis in analyses:
        findings.update(analysis.analyse(corpus, Options()))
    findings.update(suite.analyse(corpus, Options(), findings))
    return Analysed(corpus, findings, Options())


def card(rows, *analyses):
    return analysed(rows, *analyses).results["scorecard"].set_index("claim")


def burst_card(traces):
    corpus = bursty.corpus_of(traces)
    findings = Findings()
    findings.update(bursts.analyse(corpus, Options()))
    scored = suite.analyse(corpus, Options(), findings).results["scorecard"]
    return scored.set_index("claim"), findings.results


def swapped(rows):
    flip = {CORRECT: WRONG, WRONG: CORRECT}
    return [row | {"outcome": flip[row["outcome"]]} for row in rows]


@pytest.fixture(scope="module")
def planted():
    return draw(problems=160, samples=3, sentences=15, collapse=0.8)


PLANTED = [
    *("more_cycling", "lower_entropy", "more_verification", "more_clause_checks"),
    "less_contradiction_search",
]


def test_a_planted_collapse_replicates_with_the_values_of_the_other_results(planted):
    found = analysed(planted, outcomes, pairs, early_warning)
    rows = found.results["scorecard"].set_index("claim")
    for claim in (*PLANTED, "early_warning", "unsat_diagnosis", "wrong_sat_main_error"):
        assert rows.loc[claim, "verdict"] == "replicates", claim
    # The collapse that is drawn backtracks less, and leaves length alone.
    assert rows.loc["more_backtracking", "verdict"] == "contradicted"
    assert rows.loc["shorter", "verdict"] == "not_shown"
    pair = found.results["pairs"].set_index("feature").loc["cycle_rate"]
    row = rows.loc["more_cycling"]
    assert (row["value"], row["n_problems"]) == (pytest.approx(pair["delta"]), pair["n_problems"])
    assert row["low"] < pair["low"] < pair["high"] < row["high"]
    warning = found.results["early_warning"].query("detector == 'causal'").iloc[0]
    assert rows.loc["early_warning", "value"] == pytest.approx(warning["auroc_within"])
    assert (rows["needs"].notna() == (rows["verdict"] == "not_tested")).all()

    shown = section.build(found)
    assert f"{(rows['verdict'] == 'replicates').sum()} replicate," in shown.headlines[0]
    assert len(shown.blocks[1].frame) == (rows["verdict"] != "not_tested").sum()


def test_the_opposite_effect_is_contradicted(planted):
    assert set(card(swapped(planted)).loc[PLANTED, "verdict"]) == {"contradicted"}


def test_intervals_are_t_intervals_at_the_corrected_level():
    """Six symmetric differences: stretching a 95% interval by normal quantiles gives far less."""
    differences = np.array([-30, -10, 0, 0, 10, 30]) - 100
    rows = [
        {"problem_id": f"p{n}", "outcome": outcome, "n_chars": 1000 + delta * (outcome == WRONG)}
        for n, delta in enumerate(differences)
        for outcome in (WRONG, CORRECT)
    ]
    found = card(rows)
    level = 1 - 0.05 / (found["verdict"] != "not_tested").sum()
    expected = reference.ttest_1samp(differences, 0).confidence_interval(level)
    assert level > 0.99
    assert list(found.loc["shorter", ["low", "high"]]) == pytest.approx(list(expected))
    assert found.loc["shorter", "confidence"] == pytest.approx(level)


def test_wilsons_interval_takes_the_level_and_gives_it_back():
    hits, groups = np.arange(40) < 12, np.arange(40)
    usual = stats.share(hits, groups)
    with stats.at_alpha(0.002):
        found = stats.share(hits, groups)
    assert found[1:] == pytest.approx(reference.binomtest(12, 40).proportion_ci(0.998, "wilson"))
    assert stats.share(hits, groups) == usual


def test_an_effect_of_difficulty_alone_is_not_shown():
    rows = draw(levels=(2, 5), accuracy=(0.9, 0.2), labels=("SAT",), problems=80, samples=1)
    rng = np.random.default_rng(0)
    rows = [row | {"n_chars": 9000 - 1500 * row["level"] + rng.normal(0, 50)} for row in rows]
    assert list(card(rows).loc["shorter", ["form", "verdict"]]) == ["level", "not_shown"]


@pytest.mark.parametrize(
    ("shift", "noise", "problems", "verdict"),
    [
        (0.01, 0.02, 40, "replicates"),
        (0, 0, 150, "replicates"),
        (0, 0, 20, "not_shown"),
        (0, 0.2, 20, "not_shown"),
        (-0.2, 0.02, 40, "contradicted"),
    ],
)
def test_equal_coverage_needs_an_interval_within_the_margin(shift, noise, problems, verdict):
    rng = np.random.default_rng(0)
    rows = [
        {"problem_id": f"p{n}", "outcome": outcome, "clause_coverage": rng.normal(mean, noise)}
        for n in range(problems)
        for outcome, mean in ((CORRECT, 0.6), (WRONG, 0.6 + shift))
    ]
    assert card(rows).loc["equal_coverage", "verdict"] == verdict


def test_wrong_claims_under_each_framing_are_paired_with_the_baseline():
    rows = [
        {"problem_id": f"p{n}", "label": "UNSAT", "condition": name, "outcome": outcome}
        for name, n_wrong in {"T0": 30, "D1": 54, "D2": 6}.items()
        for n, outcome in enumerate([WRONG] * n_wrong + [TRUNCATED] * (60 - n_wrong))
    ]
    found = card(rows).loc[["more_wrong_sat_d1", "more_wrong_sat_d2"]]
    assert list(found["value"]) == pytest.approx([0.4, -0.4])
    assert list(found["verdict"]) == ["replicates", "contradicted"]
    compared = comparisons.analyse(from_traces(rows), Options()).results["comparisons"]
    assert list(compared["wrong_sat_delta"].dropna()) == pytest.approx([0.4, -0.4])


def test_the_papers_counts_give_its_gain():
    row = card(reruns.PAPER).loc["proof_search_over_retry"]
    assert (row["verdict"], row["value"]) == ("replicates", pytest.approx(38 / 52))
    assert row["paper_value"] == round(38 / 52, 3)
    arms = intervention.analyse(from_traces(reruns.PAPER), Options()).results["intervention"]
    usual = arms.query("arm == 'proof_search' and versus == 'generic_retry'").iloc[0]
    assert row["low"] < usual["low"]


def test_a_warning_that_works_only_on_the_frontier():
    design = {"labels": ("SAT",), "problems": 140, "samples": 3, "sentences": 12}
    rows = draw(levels=(3,), collapse=1, **design) + draw(1, levels=(5,), accuracy=0.2, **design)
    assert (
        card(rows, outcomes, early_warning).loc["warning_best_on_frontier", "verdict"]
        == "replicates"
    )


def test_unread_answers_and_untrusted_roles_are_not_tested(planted):
    rows = planted[:240]
    unread = card([row | {"outcome": FORMAT} if n % 4 == 0 else row for n, row in enumerate(rows)])
    assert set(unread["verdict"]) == {"not_tested"}
    assert unread["value"].isna().all() and unread["needs"].str.contains("readable").all()
    untagged = card([row | {"untagged": "a role"} for row in rows])
    assert untagged.loc[[*PLANTED, "early_warning"], "needs"].str.contains("tagger=FILE").all()
    assert (untagged.loc[["shorter", "wrong_sat_main_error"], "verdict"] != "not_tested").all()


def test_planted_bursts_replicate_and_agree_with_the_filters():
    traces = bursty.draw(questions=50, samples=8, clustering=1.0)
    found, results = burst_card(traces)
    for claim in ("bursts_beyond_count", "prefix_over_cutoff_2k"):
        assert found.loc[claim, "verdict"] == "replicates", claim
    # Their events are as many as in correct traces, and all come first.
    assert found.loc["more_late_backtracks", "verdict"] == "contradicted"
    assert found.loc["more_backtracks", "verdict"] == "not_shown"
    assert found.loc["hybrid_filter", "verdict"] == "replicates"
    assert "roles" in found.loc["more_cycling", "needs"]
    filters = results["filters"].query("population == 'all'")
    prefix, cutoff = (
        filters.query("filter == @name and depth == 2000").iloc[0]
        for name in ("prefix", "hard_cutoff")
    )
    gain = prefix["accuracy_per_question"] - cutoff["accuracy_per_question"]
    assert found.loc["prefix_over_cutoff_2k", "value"] == pytest.approx(gain)
    assert prefix["over_cutoff"] == pytest.approx(gain)


def test_the_burst_filter_meets_a_cutoff_only_where_traces_pass_it():
    found, results = burst_card(bursty.draw(questions=30, samples=6, clustering=1.0, words=9000))
    filters = results["filters"].query("population == 'all'")
    ours, cutoff = (
        filters.query(row)["accuracy_per_question"].item()
        for row in ("filter == 'burst_only'", "filter == 'hard_cutoff' and depth == 8000")
    )
    assert found.loc["burst_over_cutoff_8k", "value"] == pytest.approx(ours - cutoff)
    short = burst_card(bursty.draw(questions=20, samples=6, words=3000))[0]
    assert "8,000 words" in short.loc["burst_over_cutoff_8k", "needs"]


def test_no_claim_on_backtracking_is_tested_on_short_answers():
    found = burst_card(bursty.draw(questions=8, samples=4, words=30, line=10))[0]
    needs = found.loc[found["paper"] == "The Shape of Overthinking", "needs"]
    assert len(needs) == 13 and needs.str.contains("lacks long thinking").all()


def test_cut_traces_do_not_make_wrong_ones_longer():
    traces = bursty.draw(questions=20, samples=6, words=1000)
    traces += [trace | {"outcome": TRUNCATED, "words": 50_000} for trace in traces[::2]]
    assert burst_card(traces)[0].loc["longer", "verdict"] == "not_shown"


def test_noise_seldom_gives_a_model_any_false_verdict():
    models = [f"m{n}" for n in range(10)]
    design = {"problems": 40, "samples": 2, "sentences": 8, "correlation": 0.3}
    rows = [row for n, model in enumerate(models) for row in draw(n, models=(model,), **design)]
    found = analysed(rows)
    # Every failure that is drawn on UNSAT is a claim of SAT.
    scored = found.results["scorecard"].query("claim != 'wrong_sat_main_error'")
    assert (scored["verdict"] == "not_shown").sum() > 8 * len(models)
    false = scored[scored["verdict"].isin(["replicates", "contradicted"])]
    assert false["model"].nunique() <= 2
    overview = section.build(found).blocks[0].frame
    assert (
        overview["Not shown"].sum() == (found.results["scorecard"]["verdict"] == "not_shown").sum()
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1, 2]", "no file of claims"),
        ("A paper: {mine: {statement: x}}", "place"),
        ("P: {longer: {FIELDS, measure: matched}}", "taken: longer"),
        ("P: {mine: {FIELDS, measure: guess}}", "measure guess"),
    ],
)
def test_a_familys_bad_claims_are_named(tmp_path, text, cause):
    class Own(Deciding):
        claims = tmp_path / "claims.yaml"

    fields = "name: w, statement: x, place: y, paper_figure: z, side: above"
    Own.claims.write_text(text.replace("FIELDS", fields))
    corpus = replace(from_traces([{}]), family=Own())
    with pytest.raises(UserError, match=cause):
        suite.analyse(corpus, Options(), Findings())


def test_the_core_claims_name_no_family():
    assert not [claim for claim in claims_of(Deciding()) if "SAT" in claim.statement]


@pytest.mark.parametrize("arms", [["proof_search"], ["proof_search", "generic_retry"]])
def test_reruns_of_monitored_parents_do_not_displace_those_of_originals(arms):
    watched = [reruns.parent(f"m{i}", "UNSAT", False, monitor="slips") for i in range(60)]
    repeated = [reruns.rerun(parent, arm, "SAT") for parent in watched for arm in arms]
    row = card([*reruns.PAPER, *watched, *repeated]).loc["proof_search_over_retry"]
    assert row["value"] == pytest.approx(38 / 52)
