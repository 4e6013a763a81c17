"""What follows a monitored rollout is never pooled with what follows an original."""

import pandas as pd

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import branches, intervention
from tests.reruns import parent, rerun
from tests.synthetic import from_traces

ORIGINALS = [parent(f"w{i}", "UNSAT", False) for i in range(6)]
TWINS = [each | {"rollout_id": f"m{i}", "monitor": "slips"} for i, each in enumerate(ORIGINALS)]


def results(analysis, *rows):
    return analysis.analyse(from_traces([*ORIGINALS, *TWINS, *rows]), Options())


def branches_of(parents, claims):
    own = {"origin": "branch", "rerun_model": "m", "insert": "none"}
    return [
        rerun(of, "T0", claim, at, at=at, branch_at=int(8 * float(at)), **own)
        for of in parents
        for at, claim in zip(("0", "0.5"), claims, strict=True)
    ]


def test_branches():
    own = branches_of(ORIGINALS, ["UNSAT", "SAT"])
    alone = results(branches, *own).results["branches"]
    both = results(branches, *own, *branches_of(TWINS, ["UNSAT", "UNSAT"])).results["branches"]
    watched = both["monitor"] == "slips"
    assert both.loc[watched, ["n", "accuracy"]].to_numpy().tolist() == [[6, 1], [6, 1]]
    pd.testing.assert_frame_equal(both[~watched].reset_index(drop=True), alone, check_dtype=False)


def test_reruns():
    own = [rerun(of, arm, "SAT") for of in ORIGINALS for arm in ("a", "b")]
    alone = results(intervention, *own).results["intervention"]
    both = results(intervention, *own, *(rerun(of, "a", "UNSAT") for of in TWINS))
    rows = both.results["intervention"]
    watched = rows["arm"] == "a after slips"
    assert rows.loc[watched, ["versus", "corrected"]].to_numpy().tolist() == [["original", 6]]
    pd.testing.assert_frame_equal(rows[~watched].reset_index(drop=True), alone)
    assert not any("another arm has" in gap.lacks for gap in both.gaps)
