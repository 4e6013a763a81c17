from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from satdyn import stats
from satdyn.analysis.bursts.results import RESULTS
from satdyn.analysis.bursts.suite import across, analyse
from satdyn.analysis.contract import Options
from satdyn.errors import UserError
from satdyn.monitor.bursts import BurstDetector
from tests.bursty import corpus_of, draw
from tests.synthetic import CORRECT, TRUNCATED, WRONG


def run(traces, **options):
    return analyse(corpus_of(traces), Options(**options))


def one(findings, result, query):
    (row,) = findings.results[result].query(query).to_dict("records")
    return row


def trace(question, outcome, words, depths=(0,), scores=(0,), **more):
    scored = {"depths": depths, "scores": scores}
    return {"question": question, "outcome": outcome, "words": words, **scored, **more}


@cache
def by_hand():
    return run(
        [
            trace("a", CORRECT, 1000, [0, 10, 999], [0, 20, 100]),
            trace("a", WRONG, 6000, [0, 100, 600, 1101, 1200, 1300, 5000], [0, *[50] * 6]),
            trace("b", CORRECT, 3000),
            trace("b", CORRECT, 2000),
            trace("c", TRUNCATED, 8000, [0, 7900, 7950], [0, 30, 30], cut=True),
            trace("c", CORRECT, 9000, [0, 50], [90, 90], origin="rerun", parent_id="r000004"),
            trace("c", CORRECT, 9000, origin="monitored", monitor="loops"),
        ]
    )


PLANTED = draw(samples=12, clustering=0.9)


@cache
def planted():
    return run(PLANTED)


def test_the_table_has_every_rollout_and_the_results_only_originals():
    table = by_hand().tables["bursts"]
    assert len(table) == 7 * 7 * 3
    row = table.query("rollout_id == 'r000001' and threshold == 50 and gap == 500").iloc[0]
    assert row[["n_events", "k2", "k3", "s2", "rho", "m_max"]].tolist() == [6, 2, 1, 5 / 6, 2, 3]
    summary = one(by_hand(), "burst_corpus", "population == 'all'")
    assert [summary[k] for k in ("n_traces", "n_questions", "n_cut", "accuracy")] == [5, 3, 1, 0.6]
    assert (summary["median_words_correct"], summary["median_words_wrong"]) == (2000, 7000)
    assert (summary["k2_20_wrong"], summary["k2_50_wrong"]) == (1.5, 1)
    assert one(by_hand(), "burst_corpus", "population == 'complete'")["k2_20_wrong"] == 2


def test_timing_profiles_and_histogram_by_hand():
    wrong = "population == 'all' and `class` == 'wrong'"
    timing = one(by_hand(), "burst_timing", f"{wrong} and threshold == 30")
    assert (timing["event_rate"], timing["median_first_depth"]) == (1, 4000)
    assert one(by_hand(), "burst_timing", f"{wrong} and threshold == 40")["event_rate"] == 0.5
    profile = by_hand().results["burst_profiles"].query(f"{wrong} and threshold == 20")
    assert profile.set_index("bin")["probability"].dropna().to_dict() == (
        {1: 1 / 3, 3: 1, 4: 1, 5: 1, 17: 1, 20: 1}
    )
    assert profile.query("burst_starts == 0.5")["bin"].tolist() == [1, 4, 20]
    scores = by_hand().results["burst_scores"].query("population == 'all' and `class` == 'correct'")
    assert scores["n_segments"].tolist() == [3, 0, 1, 0, 0, 0, 0, 0, 0, 1]


def test_a_hard_cutoff_by_hand():
    row = one(by_hand(), "filters", "population == 'all' and depth == 2000")
    assert row["accuracy_per_question"] == pytest.approx((1 + 1 + 0) / 3)
    assert (row["accuracy_pooled"], row["drop"]) == (1, 0.6)
    assert row["words_saved"] == (4000 + 1000 + 6000) / 20000
    # Three of five traces dropped at random empty a question of two with chance 3/10.
    assert row["accuracy_random"] == pytest.approx((0.5 + 1) * 0.7 / 3)
    assert (row["auroc"], row["auroc_within"]) == (1, 1)
    curve = by_hand().results["filter_curves"].query("population == 'all'")
    assert curve["accuracy_per_question"].tolist() == pytest.approx(
        [1.5 / 3, 1.5 / 3, 2 / 3, 2 / 3, 1 / 3, 0]
    )
    assert curve["words_saved"].tolist() == [0, 0.1, 0.4, 0.55, 0.75, 1]


def test_a_curves_band_is_the_interval_of_the_traces_kept():
    traces = draw(questions=12, samples=4)
    curve = analyse(corpus_of(traces), Options()).results["filter_curves"]
    row = curve.query("population == 'all' and filter == 'hard_cutoff'").iloc[10]
    kept = sorted(traces, key=lambda t: t["words"])[: round(48 * (1 - row["drop"]))]
    hits, groups = [t["outcome"] == CORRECT for t in kept], [t["question"] for t in kept]
    found = row[["accuracy_pooled", "pooled_low", "pooled_high"]].tolist()
    assert found == pytest.approx(list(stats.mean_interval(hits, groups, (0, 1))))


def test_too_few_questions_give_gaps_and_no_fitted_number():
    findings = by_hand()
    assert set(findings.results["filters"]["filter"]) == {"none", "hard_cutoff"}
    assert findings.results["burst_tests"].empty
    assert not findings.detectors
    assert {gap.analysis for gap in findings.gaps} == {"filters", "burst_tests"}
    assert all("python -m satdyn." in gap.remedy for gap in findings.gaps)


@pytest.mark.parametrize(
    "traces",
    [
        [trace("a", CORRECT, 10)],
        [trace("a", TRUNCATED, 0, [], [])],
        [trace("a", CORRECT, 10, origin="monitored", monitor="loops")],
        [trace(f"q{n}", WRONG, 3000 * n + 1) for n in range(12)],
        [trace(f"q{n}", (WRONG, CORRECT)[n % 2], 10, hidden_reasoning=True) for n in range(12)],
    ],
)
def test_without_two_classes_to_see_nothing_is_compared_and_columns_stay(traces):
    findings = run(traces)
    assert {name: tuple(frame) for name, frame in findings.results.items()} == RESULTS
    assert findings.results["filters"][["auroc", "p"]].isna().all(axis=None)
    assert findings.results["burst_statistics"]["delta"].isna().all()
    assert findings.gaps or "monitor" in traces[0]


def test_constant_features_and_empty_traces_rank_at_chance():
    traces = [trace(f"q{n % 12}", (WRONG, CORRECT)[n % 5 > 1], 2500) for n in range(36)]
    findings = run([*traces, trace("q0", TRUNCATED, 0, [], [])])
    learned = findings.results["filters"].query("filter not in ('none', 'hard_cutoff')")
    assert (learned["auroc"] == 0.5).all()
    assert (learned["drop"] == 0).all()
    assert learned["n_traces"].max() == 37
    assert findings.results["burst_tests"]["p"].isna().all()


def test_a_small_class_without_spread_does_not_pass_for_a_difference():
    traces = [trace(f"c{n}", CORRECT, 900, [0, 9], [50, 50]) for n in range(5)]
    traces += [trace(f"w{n}", WRONG, 900, [0, 9], [50, 50 * (n % 3 > 0)]) for n in range(150)]
    k2 = "population == 'all' and statistic == 'k2' and threshold == 50 and gap == 500"
    row = one(run(traces), "burst_statistics", k2)
    assert row["delta"] == pytest.approx(-1 / 3)
    assert row["high"] > 0


def test_a_planted_signal_is_found_in_bursts_and_not_in_counts():
    rows = planted().results["filters"].query("population == 'all'").set_index("filter")
    for name in ("hybrid", "burst_only"):
        assert rows.at[name, "auroc_within"] > 0.85
        assert rows.at[name, "gain"] > 0.15
        assert rows.at[name, "p_holm"] < 0.05
    assert rows.at["count_only", "within_low"] < 0.5 < rows.at["count_only", "within_high"]
    test = one(
        planted(), "burst_tests", "population == 'all' and depth == 5000 and threshold == 20"
    )
    assert test["p_holm"] < 0.01
    assert len(rows) == 1 + 6 + 4 + 15 + 2 * len(planted().detectors)


def test_one_sample_a_question_drops_nothing_but_still_ranks():
    row = one(
        run(draw(samples=1, clustering=1)), "filters", "population == 'all' and filter == 'hybrid'"
    )
    assert (row["drop"], np.isnan(row["auroc_within"])) == (0, True)
    assert row["auroc"] > 0.85


@pytest.mark.parametrize("samples", [1, 8])
def test_on_clustered_noise_no_filter_wins_and_auroc_centres_on_a_half(samples):
    traces = [t for seed in range(12) for t in draw(seed, samples=samples, model=f"m{seed}")]
    rows = run(traces).results["filters"].query("population == 'all' and filter != 'none'")
    assert not (rows["p_holm"] < 0.05).any()
    assert rows["gain"].mean() < 0.005
    assert rows["auroc"].mean() == pytest.approx(0.5, abs=0.04)
    assert (rows["auroc_low"] > 0.5).mean() < 0.05


def test_the_saved_policy_judges_each_trace_as_its_replay_does():
    decisions = planted().tables["prefix_decisions"]
    for (_, name), fitted in planted().detectors.items():
        detector = BurstDetector.model_validate_json(fitted.model_dump_json())
        assert name == f"bursts-{detector.depth}"
        rows = decisions[decisions["depth"] == detector.depth]
        running = [t for t in PLANTED if t["words"] > detector.depth]
        live = [detector.judge(t["depths"], t["scores"]) for t in running]
        assert live == list(zip(rows["saved_dropped"], rows["saved_score"], strict=True))
        assert rows["dropped"].sum() / len(PLANTED) == detector.held_out["drop"]
        unspent = np.array([t["words"] - detector.depth for t in running])[rows["dropped"]].sum()
        assert detector.held_out["words_saved"] == unspent / sum(t["words"] for t in PLANTED)
    assert 0 < decisions["saved_dropped"].mean() < 1


def test_storage_order_changes_nothing():
    corpus = corpus_of(PLANTED)
    rollouts, segments = (
        f.sample(frac=1, random_state=0) for f in (corpus.rollouts, corpus.segments)
    )
    shuffled = analyse(replace(corpus, rollouts=rollouts, segments=segments), Options())
    for name, frame in (planted().results | planted().tables).items():
        pd.testing.assert_frame_equal((shuffled.results | shuffled.tables)[name], frame)
    assert shuffled.detectors == planted().detectors


def labelled(missing=(), skipped=0):
    """Ten traces of ten segments, with a labeller that lacks some labels or whole traces."""
    traces = []
    for n in range(10):
        labels = [np.nan if 10 * n + index in missing else 90 for index in range(10)]
        scores = {"cues": [0] * 10} | ({"model:x": labels} if n >= skipped else {})
        traces.append(trace(f"q{n}", (WRONG, CORRECT)[n % 2], 10, range(10), scores))
    return traces


def scorers_in(findings):
    return set(findings.results["filters"]["scorer"])


def test_every_covering_scorer_is_used_unless_one_is_picked():
    assert scorers_in(run(labelled())) == {"cues", "model:x"}
    assert scorers_in(run(labelled(), scorer="model:x")) == {"model:x"}
    with pytest.raises(UserError, match=r"no scorer 'model:y'\. Use scorer=cues or scorer=model:x"):
        run(labelled(), scorer="model:y")


def test_a_scorer_that_covers_part_is_named_with_its_remedy_and_used_only_on_request():
    findings = run(labelled(skipped=2))
    assert scorers_in(findings) == {"cues"}
    (gap,) = (gap for gap in findings.gaps if "model:x" in gap.lacks)
    assert "2 of 10 traces" in gap.lacks
    assert "satdyn.annotate select=m" in gap.remedy
    assert set(run(labelled(skipped=2), scorer="model:x").results["filters"]["n_traces"]) == {8}


def test_missing_labels_are_counted_and_never_zero():
    findings = run(labelled(missing=[*range(7), 15]), scorer="model:x")
    counts = one(findings, "burst_scorers", "used")
    assert (counts["n_missing"], counts["n_unreadable"], counts["n_traces"]) == (8, 1, 9)
    assert set(findings.results["burst_profiles"]["probability"].dropna()) == {1}
    assert findings.results["burst_scores"].query("bucket == 0")["n_segments"].sum() == 0
    assert "r000000" not in set(findings.tables["bursts"].query("scorer != 'cues'")["rollout_id"])


def test_too_many_missing_labels_stop_that_scorer(caplog):
    findings = run(labelled(missing=range(0, 100, 5)))
    assert scorers_in(findings) == {"cues"}
    assert any("20 of 100 are missing" in gap.lacks for gap in findings.gaps)
    assert "20 of 100 are missing" in caplog.text
    with pytest.raises(UserError, match=r"20 of 100 are missing.*another scorer"):
        run(labelled(missing=range(0, 100, 5)), scorer="model:x")


def test_the_cross_corpus_table_has_a_row_for_each_task():
    results = {
        name: pd.concat(
            found.results[name].assign(task=task)
            for task, found in [("a", by_hand()), ("b", planted())]
        )
        for name in ("burst_corpus", "filters")
    }
    table = across(results)["burst_corpora"].query("population == 'all'").set_index("task")
    assert table.at["a", "hard_accuracy_2000"] == pytest.approx(2 / 3)
    assert np.isnan(table.at["a", "prefix_drop_2000"])
    held_out = planted().detectors["m", "bursts-2000"].held_out
    assert table.at["b", "prefix_drop_2000"] == held_out["drop"]


def test_timing_is_contrasted_within_a_question():
    """In question n, the wrong trace first backtracks 100 n words after the correct one."""
    traces = []
    for n in range(1, 7):
        traces.append(trace(f"q{n}", CORRECT, 4000, [0, 200 * n, 3900], [0, 60, 0]))
        traces.append(trace(f"q{n}", WRONG, 4000, [0, 300 * n, 3900], [0, 60, 60]))
    traces.append(trace("q7", WRONG, 4000, [0, 3500], [0, 0]))
    rows = run(traces).results["burst_timing_contrasts"]
    rows = rows.query("population == 'all' and threshold == 50").set_index("statistic")
    assert rows["delta_within"].to_dict() == pytest.approx(
        {"has_event": 0, "late_probability": 1, "first_depth": 350}
    )
    assert rows.loc["has_event", "delta"] == pytest.approx(-1 / 7)
    assert list(rows["n_wrong"]) == [7, 7, 6]
