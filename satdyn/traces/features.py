"""Features of a trace's sequence of roles (The Tell-Tale Trace, appendix C).

The paper describes them in words; the formulas are ours. For roles r_1 ... r_T, n_ij counts the
transitions from role i to role j, n_i = Σ_j n_ij, P_ij = n_ij / n_i and π_i = n_i / (T - 1).
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log
from typing import Any

from satdyn.traces.roles.tagger import Tagger

CYCLE_WINDOW = 4


@dataclass(frozen=True)
class Trace:
    """What a user's feature function is given."""

    # All visible output: the thinking, then the answer.
    text: str
    thinking: str | None
    answer: str
    sentences: Sequence[str]
    # One for each sentence; empty for a family without roles.
    roles: Sequence[str]
    # The problem's data, as its family stores it.
    problem: Mapping[str, Any]


def feature_names(tagger: Tagger) -> list[str]:
    """The keys of `role_features`, in order."""
    return list(role_features([], tagger))


def role_features(roles: Sequence[str], tagger: Tagger) -> dict[str, float | None]:
    """Every feature on the coarse roles, then on the fine ones. None where it is undefined.

    `finalization_timing` is the 1-based index of the first finalization sentence over T, and 1
    if there is none. It always uses the fine roles, so that a hunch does not count as the answer.
    """
    timing = None
    if roles:
        timing = (roles.index(tagger.final) + 1) / len(roles) if tagger.final in roles else 1.0
    coarse = [tagger.coarse[role] for role in roles]
    return {
        **_dynamics(coarse, tagger.coarse_roles, ""),
        "finalization_timing": timing,
        **_dynamics(roles, tagger.roles, "fine_"),
        "fine_finalization_timing": timing,
    }


def transition_matrix(roles: Sequence[str], order: Sequence[str]) -> list[list[float]]:
    """P, with rows and columns in `order`. The row of a role that is never left is all 0."""
    moves, leaving = Counter(pairwise(roles)), Counter(roles[:-1])
    return [[moves[i, j] / (leaving[i] or 1) for j in order] for i in order]


def _dynamics(roles: Sequence[str], order: Sequence[str], prefix: str) -> dict[str, float | None]:
    """The features that any naming of the roles has.

    density_ROLE        its count / T
    self_transition     Σ_i π_i P_ii
    transition_entropy  -Σ_i π_i Σ_j P_ij ln P_ij
    cycle_rate          the share of bigrams, the first aside, equal to one of the 4 before them
    """
    total = len(roles)
    features: dict[str, float | None] = {
        f"{prefix}density_{role}": roles.count(role) / total if total else None for role in order
    }
    bigrams = list(pairwise(roles))
    stay = entropy = cycle_rate = None
    if bigrams:
        moves, leaving = Counter(bigrams).items(), Counter(roles[:-1])
        stay = sum(n for (i, j), n in moves if i == j) / len(bigrams)
        entropy = sum(n * log(leaving[i] / n) for (i, _), n in moves) / len(bigrams)
    if len(bigrams) > 1:
        cycle_rate = _cycles(bigrams) / (len(bigrams) - 1)
    features[f"{prefix}self_transition"] = stay
    features[f"{prefix}transition_entropy"] = entropy
    features[f"{prefix}cycle_rate"] = cycle_rate
    return features


def _cycles(bigrams: Sequence[tuple[str, str]]) -> int:
    last_seen: dict[tuple[str, str], int] = {}
    cycles = 0
    for place, bigram in enumerate(bigrams, CYCLE_WINDOW + 1):
        cycles += place - last_seen.get(bigram, 0) <= CYCLE_WINDOW
        last_seen[bigram] = place
    return cycles
