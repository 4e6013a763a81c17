"""Scripted parents and reruns, as rows for `synthetic.from_traces`. No model made these."""

from tests.synthetic import CORRECT, WRONG


def parent(name, label, right, **columns):
    outcome = CORRECT if right else WRONG
    return {"rollout_id": name, "problem_id": name, "label": label, "outcome": outcome} | columns


def rerun(of, arm, claim, copy=0, **columns):
    """A rerun that claims SAT or UNSAT, with a valid assignment where there is one."""
    inherited = {key: of[key] for key in ("problem_id", "label", "group", "model") if key in of}
    own = {
        "rollout_id": f"{of['rollout_id']}-{arm}-{copy}",
        "parent_id": of["rollout_id"],
        "condition": arm,
        "claim": claim,
        "outcome": CORRECT if claim == of["label"] else WRONG,
    }
    return inherited | own | columns


def study(says_unsat, wrong=52, right_unsat=8, right_sat=52):
    """`says_unsat[arm]` is how many wrong, right UNSAT and right SAT cases it answers UNSAT."""
    kinds = (
        [parent(f"w{i}", "UNSAT", False) for i in range(wrong)],
        [parent(f"u{i}", "UNSAT", True) for i in range(right_unsat)],
        [parent(f"s{i}", "SAT", True) for i in range(right_sat)],
    )
    rows = [row for kind in kinds for row in kind]
    for arm, counts in says_unsat.items():
        for kind, n in zip(kinds, counts, strict=True):
            rows += [rerun(row, arm, "UNSAT" if i < n else "SAT") for i, row in enumerate(kind)]
    return rows


# The counts of The Tell-Tale Trace's table 2, which reran no satisfiable formula.
PAPER = study({"generic_retry": (6, 0, 0), "proof_search": (44, 7, 0)}, right_sat=0)
# Answers UNSAT whenever the prompt mentions it.
OBEDIENT = study({"placebo": (0, 0, 0), "hint_only": (52, 8, 52), "proof_search": (52, 8, 52)})
CAPABLE = study({"placebo": (5, 4, 1), "hint_only": (15, 6, 2), "proof_search": (44, 8, 2)})
