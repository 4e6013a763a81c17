import numpy as np
import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import monitors
from satdyn.report.contract import Analysed
from satdyn.report.sections.monitors import build
from tests.synthetic import CORRECT, TRUNCATED, WRONG, from_traces


def rollout(number, tokens, outcome, flag=None, **columns):
    """A token is a word, and five characters. `flag` is in tokens."""
    row = {"problem_id": f"p{number}", "outcome": outcome, "n_tokens": float(tokens)}
    row |= {"n_words": tokens, "n_chars": 5 * tokens}
    if flag is not None:
        row |= {"flagged": True, "flag_words": flag, "flag_chars": 5 * flag}
    return row | columns


def logged(number, *values, **columns):
    keys = {"monitor": "loops", "on_flag": "log", "rollout_id": f"w{number}"}
    return rollout(number, *values, **keys | columns)


def analysed(rows):
    corpus = from_traces(rows)
    return Analysed(corpus, monitors.analyse(corpus, Options()), Options())


def policies(found, arm=None):
    result = found.findings.results["monitors"]
    return result[result["arm"].fillna("") == (arm or "")].set_index("policy")


# Unstopped they cost 1,000 and 3 are right. Stopped, 600 and 2. A cap of 500 / 3 also costs 600.
CASES = [(100, CORRECT), (200, CORRECT), (300, CORRECT, 200), (400, WRONG, 100)]
LOGGED = [logged(number, *case) for number, case in enumerate(CASES)]


def check_worked_case(found):
    result = policies(found)
    assert result["accuracy"].to_dict() == pytest.approx(
        {"monitor": 0.5, "none": 0.75, "cap": 0.25, "random": 0.45}
    )
    assert result["tokens"].tolist() == pytest.approx([150, 250, 150, 150])
    assert result.loc["cap", ["cap", "gain"]].tolist() == pytest.approx([500 / 3, 0.25])
    assert result.loc["monitor", "saved"] == pytest.approx(0.4)


def test_a_logged_run_is_its_own_counterfactual_and_fitted_problems_stay_out():
    found = analysed([*LOGGED, logged(9, 50, CORRECT, monitor_fitted=True)])
    check_worked_case(found)
    assert policies(found).loc["monitor", ["n", "n_fitted", "n_flagged"]].tolist() == [4, 1, 2]
    assert "4 problems cannot show" in build(found).headlines[0]


def stopped():
    abort = {"on_flag": "stop", "finish_reason": "abort"}
    return [
        logged(n, flag[0], TRUNCATED, *flag, **abort)
        if flag
        else logged(n, tokens, outcome, on_flag="stop")
        for n, (tokens, outcome, *flag) in enumerate(CASES)
    ]


def test_a_stopped_run_is_paired_with_its_twins():
    twins = [rollout(number, *case[:2]) for number, case in enumerate(CASES)]
    found = analysed([*stopped(), *twins, rollout(0, 9000, WRONG, seed=1)])
    check_worked_case(found)
    assert (policies(found)["retraced"] == 1).all() and not found.findings.gaps


def test_without_twins_there_is_no_comparison():
    found = analysed(stopped())
    assert policies(found).index.tolist() == ["monitor"]
    assert "twins of 4 of 4" in found.findings.gaps[0].lacks


def test_follow_ups_count_and_an_unfinished_arm_gives_no_number():
    reruns = [
        rollout(2, 50, CORRECT, parent_id="w2", condition="retry"),
        rollout(3, 150, CORRECT, parent_id="w3", condition="retry"),
        rollout(3, 10, CORRECT, parent_id="w3", condition="placebo"),
    ]
    found = analysed(LOGGED + reruns)
    result = policies(found, "retry")
    assert result["accuracy"].tolist() == pytest.approx([1, 0.75, 0.5, 0.6])
    assert result["tokens"].tolist() == pytest.approx([200, 250, 200, 200])
    assert policies(found, "placebo").empty
    assert "with reruns under retry" in build(found).blocks[1]
    assert "placebo for 1 of 2" in found.findings.gaps[0].lacks


def test_words_stand_in_where_tokens_were_not_counted():
    found = analysed([LOGGED[0] | {"n_tokens": np.nan}, *LOGGED[1:]])
    check_worked_case(found)
    assert set(policies(found)["unit"]) == {"words"}


def test_only_fitted_problems_give_a_gap():
    found = analysed([logged(0, 50, CORRECT, monitor_fitted=True)])
    assert found.findings.results["monitors"].empty and len(found.findings.gaps) == 1
    assert build(found).blocks == []
    assert build(analysed([rollout(0, 50, CORRECT)])) is None


@pytest.mark.parametrize(
    ("informed", "words"),
    [(True, "is better than a token cap"), (False, "not shown to be better than random stopping")],
)
def test_the_report_tells_signal_from_none(informed, words):
    rng, rows = np.random.default_rng(0), []
    for number in range(80):
        wrong = rng.random() < 0.4
        flagged = wrong if informed else rng.random() < 0.4
        outcome = WRONG if wrong else CORRECT
        rows.append(logged(number, int(rng.integers(500, 900)), outcome, 20 if flagged else None))
    assert words in build(analysed(rows)).headlines[0]


def inserted(number, tokens, outcome, insert, before=None):
    keys = {"monitor": f"slips (insert={insert})", "on_flag": "insert", "monitor_key": "k"}
    keys |= {"insert": insert, "n_inserts": int(bool(before)), "n_tokens_to_insert": before}
    return rollout(number, tokens, outcome, before, **keys)


def test_inserting_is_compared_with_its_rivals_at_equal_tokens():
    rows = [
        *(inserted(0, 100, CORRECT, "feedback"), inserted(1, 300, CORRECT, "feedback", 50)),
        *(inserted(0, 100, CORRECT, "doubt"), inserted(1, 700, CORRECT, "doubt", 50)),
        *(rollout(0, 100, CORRECT), rollout(1, 200, WRONG)),
        *(rollout(0, 900, WRONG, sample=1), rollout(1, 300, WRONG, sample=1)),
        rollout(1, 400, CORRECT, sample=2),
    ]
    found = analysed(rows)
    result = found.findings.results["monitors"].query("insert == 'feedback'").set_index("policy")
    assert result["tokens"].to_dict() == {"monitor": 200, "none": 150, "doubt": 400, "restart": 250}
    assert result["accuracy"].tolist() == [1, 0.5, 1, 0.75]
    assert result["gain"].tolist()[1:] == [0.5, 0, 0.25]
    assert result["equal_gain"].tolist()[1:] == pytest.approx([0.75 - 0.5, 1 - 0.5, 1 - 0.6])
    assert not found.findings.gaps and "(insert=feedback)" in build(found).headlines[0]

    alone = analysed(rows[:2])
    assert len(alone.findings.gaps) == 3 and "its worth is unknown" in build(alone).headlines[0]


def test_false_alarms_are_flags_on_rollouts_that_would_end_right():
    assert policies(analysed(LOGGED)).loc["monitor", "false_alarm"] == pytest.approx(1 / 3)
