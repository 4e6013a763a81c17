import numpy as np
import pandas as pd
import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import repair
from satdyn.tasks.triggers import pick
from tests.reruns import OBEDIENT, PAPER, parent, rerun
from tests.synthetic import TRUNCATED, Deciding, Plain, from_traces


def policies(rows, warnings=None, seed=0, **keys):
    found = repair.analyse(from_traces(rows, **keys), Options(seed=seed), warnings)
    return found.results["repair"].set_index(["trigger", "arm", "label"]).sort_index()


def test_the_papers_counts():
    result = policies(PAPER)
    row = result.loc["unsat", "proof_search", "UNSAT"]
    assert (row["accuracy_before"], row["accuracy_after"]) == pytest.approx((8 / 60, 0.85))
    assert (row["corrected"], row["broken"], row["tokens"]) == (44, 1, 60 * 160)
    only_wrong = result.loc["wrong_sat", "proof_search", "UNSAT"]
    assert only_wrong["accuracy_after"] == pytest.approx(52 / 60)
    assert list(result.loc["unsat", "always_unsat", "UNSAT"][["accuracy_after", "tokens"]]) == [
        1,
        0,
    ]


def test_an_obedient_model_is_no_better_than_always_unsat():
    result = policies(OBEDIENT).loc["sat_claim"]
    for arm in ("proof_search", "always_unsat"):
        assert result.loc[arm, "accuracy_after"].to_dict() == {"SAT": 0, "UNSAT": 1}
        assert result.loc[(arm, "SAT"), "broken"] == 52


def test_a_policy_with_a_missing_rerun_is_counted_and_not_scored():
    rows = [row for row in PAPER if row["rollout_id"] != "u0-proof_search-0"]
    found = repair.analyse(from_traces(rows), Options()).results
    assert set(found["repair"].query("arm == 'proof_search'")["trigger"]) == {
        *("wrong_sat", "witness", "sat_claim")
    }
    short = found["repair_coverage"].query("n_missing > 0")
    assert short[["trigger", "arm", "n_missing"]].values.tolist() == [["unsat", "proof_search", 1]]


def test_the_sample_of_right_answers_may_come_from_another_seed():
    parents = [parent(f"s{i}", "SAT", True) for i in range(30)]
    parents += [parent(f"w{i}", "UNSAT", False) for i in range(3)]
    rollouts = from_traces(parents).rollouts
    drawn = set(rollouts.loc[pick(Deciding(), "right_sat", rollouts, 7), "rollout_id"])
    rows = parents + [rerun(p, "a", "UNSAT") for p in parents if p["rollout_id"] in drawn]
    assert policies(rows, seed=0).loc["right_sat", "a", "SAT"]["broken"] == 3


def test_unknown_tokens_are_missing_but_no_reruns_cost_nothing():
    wrong = parent("w", "UNSAT", False)
    rows = [wrong, parent("s", "SAT", True), rerun(wrong, "a", "UNSAT", n_tokens=np.nan)]
    tokens = policies(rows).loc["wrong_sat", "a"]["tokens"]
    assert np.isnan(tokens["UNSAT"]) and tokens["SAT"] == 0


def test_monitored_and_unmonitored_rollouts_never_pool():
    live = {"monitor": "loops", "outcome": TRUNCATED, "flagged": True}
    stopped = parent("stopped", "UNSAT", False, **live)
    seen = parent("seen", "UNSAT", False, **live, monitor_fitted=True)
    passed = parent("passed", "UNSAT", True, monitor="loops")
    warned, fitting = parent("warned", "UNSAT", False), parent("fitting", "UNSAT", False)
    rows = [stopped, seen, passed, warned, fitting, rerun(stopped, "a", "UNSAT")]
    figures = ["n", "accuracy_before", "accuracy_after"]
    assert list(policies(rows).loc["monitor", "a", "UNSAT"][figures]) == [2, 0.5, 1]

    warnings = pd.DataFrame(
        {"rollout_id": ["warned", "fitting"], "held_out": [True, False], "flagged": True}
    )
    both = policies([*rows, rerun(warned, "a", "SAT")], warnings)
    assert list(both.loc["monitor", "a", "UNSAT"][figures]) == [1, 0, 0]
    assert list(both.loc["monitor (loops)", "a", "UNSAT"][figures]) == [2, 0.5, 1]


def test_a_family_without_a_decision_has_no_free_arm():
    wrong = parent("w", None, False, witness_ok=None)
    result = policies([wrong, parent("r", None, True), rerun(wrong, "a", None)], family=Plain())
    rows = result.reset_index()[["trigger", "arm", "accuracy_before", "accuracy_after"]]
    assert rows.values.tolist() == [["wrong", "a", 0.5, 1]]
