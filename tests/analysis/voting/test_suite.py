import json
import math
import random
from collections import Counter, defaultdict
from itertools import permutations
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.voting import suite
from satdyn.report import style
from satdyn.report.contract import Analysed, Plot
from satdyn.report.sections.voting import build
from satdyn.tasks.math.family import MathFamily
from tests.synthetic import CORRECT, FORMAT, TRUNCATED, WRONG, from_traces

pytestmark = pytest.mark.filterwarnings("error")
MATH = MathFamily()


def sample(problem, claim, tokens=100, right="1", **more):
    outcome = TRUNCATED if claim is None else CORRECT if claim == right else WRONG
    row = {"problem_id": f"p{problem}", "claim": claim, "outcome": outcome, "n_tokens": tokens}
    return row | {"label": None, "witness_ok": None, "trace": "F"} | more


def analysed(rows, family=MATH, **tables):
    corpus = from_traces(rows, family)
    return Analysed(corpus, suite.analyse(corpus, Options(), tables), Options())


def voting(*given, **tables):
    return analysed(*given, **tables).results["voting"].set_index(["method", "k"])


def commonest(drawn):
    """The chance that the vote is right: tied answers share it, and each one's first is graded."""
    votes = Counter(row["claim"] for row in drawn if row["claim"] is not None)
    winners = [claim for claim, n in votes.items() if n == max(votes.values())]
    firsts = [next(row for row in drawn if row["claim"] == claim) for claim in winners]
    return fmean(row["outcome"] == CORRECT for row in firsts) if firsts else 0


def by_hand(method, drawn):
    """Accuracy and cost on one draw, written apart from the code under test."""
    tokens = [row["n_tokens"] for row in drawn]
    if method == "pass":
        return any(row["outcome"] == CORRECT for row in drawn), sum(tokens)
    if method == "majority":
        return commonest(drawn), sum(tokens)
    if method == "shortest":
        first = sorted(range(len(drawn)), key=tokens.__getitem__)[: math.ceil(len(drawn) / 3)]
        spent = sum(min(n, tokens[first[-1]]) for n in tokens)
        return commonest([drawn[place] for place in first]), spent
    if method == "filtered":
        kept = [row for row in drawn if not row["stopped"]]
        spent = sum(row["n_tokens"] / (4 if row["stopped"] and kept else 1) for row in drawn)
        return commonest(kept or drawn), spent
    for place, row in enumerate(drawn):
        if row["witness_ok"]:
            return True, sum(tokens[: place + 1])
    if method == "verified":
        return commonest([row for row in drawn if row["witness_ok"] is None]), sum(tokens)
    return drawn[0]["label"] == "UNSAT", sum(tokens)


def test_every_method_matches_a_plain_loop_over_all_draws():
    rng, problems = random.Random(0), []
    for number in range(14):
        label, rows = ("SAT", "UNSAT")[number % 2], []
        for n in range(4 + number % 3 // 2):
            claim = rng.choice(["SAT", "SAT", "UNSAT", None])
            holds = label == "SAT" and rng.random() < 0.4 if claim == "SAT" else None
            row = sample(number, claim, rng.randrange(1, 9) * 100, label, label=label, trace="KKKF")
            row |= {
                "rollout_id": f"{number}-{n}",
                "witness_ok": holds,
                "stopped": rng.random() < 0.5,
            }
            if holds is False and label == "SAT":
                row["outcome"] = rng.choice([WRONG, FORMAT])
            rows.append(row)
        problems.append(rows)
    every = [row for rows in problems for row in rows]
    warnings = pd.DataFrame(every).assign(flagged=lambda f: f["stopped"], flag_index=0.0)
    warnings["held_out"] = warnings["problem_id"].isin([f"p{n}" for n in range(8)])
    found = voting(
        every, None, warnings=warnings[["rollout_id", "held_out", "flagged", "flag_index"]]
    )
    assert len(found) == 6 * 3

    def expected(method, k, among):
        draws = ([by_hand(method, drawn) for drawn in permutations(rows, k)] for rows in among)
        return np.mean([np.mean(each, axis=0) for each in draws], axis=0)

    for (method, k), row in found.iterrows():
        among = problems[:8] if method == "filtered" else problems
        accuracy, tokens = expected(method, k, among)
        curve = np.array([expected("majority", n, among) for n in (1, 2, 4)])
        gain = accuracy - np.interp(np.log(tokens), np.log(curve[:, 1]), curve[:, 0])
        assert list(row[["accuracy", "tokens", "gain", "n_problems"]]) == pytest.approx(
            [accuracy, tokens, gain, len(among)]
        ), (method, k)


def test_shortest_first_grades_the_first_winner_to_finish():
    rows = [sample(0, "SAT", 100 * n, "SAT", label="SAT") for n in (1, 2, 3, 4)]
    rows[1:] = [row | {"outcome": WRONG} for row in rows[1:]]
    assert list(voting(rows, None).loc[("shortest", 4), ["accuracy", "tokens"]]) == [1, 700]


def test_equal_answers_vote_together_and_no_answer_costs_but_has_no_vote():
    claims = ["1/2", "0.5", r"\frac12", "7", "7", None, None, None]
    rows = [sample(0, claim) for claim in claims]
    for row in rows[:3]:
        row["outcome"] = CORRECT
    found = voting(rows)
    assert list(found.loc[("majority", 8), ["accuracy", "tokens"]]) == [1, 800]
    assert set(found.index.get_level_values("method")) == {"pass", "majority", "shortest"}


def test_every_k_has_the_same_problems_and_conditions_stay_apart():
    rows = [sample(problem, "1") for problem in range(6) for _ in range(5)] + [sample(9, "2")] * 3
    rows += [sample(problem, "2", condition="D1") for problem in range(6)]
    found = voting([row | {"n_tokens": np.nan} for row in rows])
    assert list(found.loc["majority"].index) == [1, 2, 4]
    shared = found[["condition", "accuracy", "n_problems", "n_left_out", "unit"]].drop_duplicates()
    assert shared.to_numpy().tolist() == [["T0", 1, 6, 1, "words"]]


def test_one_sample_a_problem_gives_no_row_and_no_section():
    found = analysed([sample(problem, "1") for problem in range(9)])
    assert found.results["voting"].empty and not found.findings.gaps and build(found) is None


def test_a_prefix_policy_stops_at_its_depth():
    long = {"n_words": 4000, "n_thinking_words": 4000}
    rows = [sample(p, c, 8000, rollout_id=f"{p}{c}", **long) for p in range(6) for c in "12"]
    decisions = pd.DataFrame(rows).assign(
        scorer="cues", depth=2000, dropped=lambda f: f["claim"] == "2"
    )
    found = voting(rows, prefix_decisions=decisions[["rollout_id", "scorer", "depth", "dropped"]])
    assert list(found.loc[("filtered", 2), ["accuracy", "tokens", "gain"]]) == [1, 12000, 0.5]
    assert "2,000 words" in found.loc[("filtered", 2), "filter"]


@pytest.mark.parametrize(
    ("wrong_is_longer", "words"),
    [(1.5, "The policy that buys the most is “shortest first”"), (0, "no policy is shown to beat")],
)
def test_the_report_tells_a_planted_effect_from_none(wrong_is_longer, words):
    rng, rows = np.random.default_rng(0), []
    for problem in range(60):
        for wrong in rng.random(8) < rng.beta(2, 2):
            tokens = 1000 * rng.lognormal(wrong_is_longer * wrong, 0.4)
            rows.append(sample(problem, str(rng.integers(2, 4)) if wrong else "1", tokens))
    with style.house_style():
        section = build(analysed(rows))
    assert words in section.headlines[0]
    next(
        block for block in section.blocks if isinstance(block, Plot)
    ).figure.draw_without_rendering()


def test_the_corrected_bound_is_computed_at_its_level_and_not_stretched():
    """Shortest first gains on every problem, but unseen ones weigh more at a stricter level."""
    rows = [sample(p, c, 100 if c == "1" else 900) for p in range(24) for c in "1222"]
    found = voting(rows).dropna(subset="gain_low_corrected")
    assert list(found.index) == [("shortest", 2), ("shortest", 4)]
    unseen = 1 - (0.05 / 2) ** (1 / 24)
    expected = found["gain"] - unseen * (found["gain"] + 1)
    assert list(found["gain_low_corrected"]) == pytest.approx(list(expected))


def test_real_votes_match_random_draws_of_their_own(data):
    problems = defaultdict(list)
    for line in (data / "math" / "votes.jsonl").read_text().splitlines():
        row = json.loads(line)
        claim = None if row["response"] == "ERR" else row["response"]
        problems[row["problem_id"]].append(
            sample(row["problem_id"], claim, row["n_tokens"], row["answer"])
        )
    found, rng = voting([row for rows in problems.values() for row in rows]), random.Random(0)
    for method, k in (("pass", 4), ("majority", 16), ("shortest", 8)):
        draws = (rng.sample(rows, k) for rows in problems.values() for _ in range(200))
        accuracy, tokens = np.mean([by_hand(method, drawn) for drawn in draws], axis=0)
        assert found.loc[(method, k), "accuracy"] == pytest.approx(accuracy, abs=0.01)
        assert found.loc[(method, k), "tokens"] == pytest.approx(tokens, rel=0.01)
