"""A few rollouts as rows, with the columns that the tables would give them, and nothing written."""

from collections.abc import Sequence
from typing import Any

from satdyn.study.index import Index
from satdyn.study.parsing import TOKEN_LIMIT, Reader
from satdyn.study.records import Rollout
from satdyn.tasks.contract import Problem

Row = dict[str, Any]


def asked(problem: Problem, condition: str) -> Row:
    """What is known of a rollout before it is made."""
    return {
        "problem_id": problem.problem_id,
        "group": problem.group or problem.problem_id,
        "stratum": (problem.size or "all") if problem.level is None else str(problem.level),
        "label": problem.label,
        "condition": condition,
    }


def graded(index: Index, reader: Reader, rollouts: Sequence[Rollout]) -> list[Row]:
    rows = []
    for trace in reader.open_all(rollouts, [index.judgements.get(r.id, ()) for r in rollouts]):
        rollout, grade, decision = trace.rollout, trace.grade, trace.family.decision
        rows.append(
            asked(rollout.problem, rollout.condition)
            | {
                "outcome": str(grade.outcome),
                "cut": grade.detail == TOKEN_LIMIT,
                "wrong_sat": trace.wrong_sat,
                "denies": decision is not None and grade.claim == decision.unsolvable,
                "has_dynamics": trace.has_dynamics,
                "hidden_reasoning": trace.hidden,
            }
        )
    return rows
