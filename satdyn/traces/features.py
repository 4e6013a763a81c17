"""Features of a trace's sequence of roles (The Tell-Tale Trace, appendix C).

The paper describes them in words; the formulas are ours. For roles r_1 ... r_T, n_ij counts the
transitions from role i to role j, n_i = Σ_j n_ij, P_ij = n_ij / n_i and π_i = n_i / (T - 1).
"""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import log
from operator import contains, eq
from typing import Any

from satdyn.traces.roles.tagger import Tagger

CYCLE_WINDOW = 4
# A running entropy is summed in whole multiples of this many nats.
ENTROPY_UNIT = 2.0**-32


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


def _dynamics(roles: Sequence[str], order: tuple[str, ...], prefix: str) -> dict[str, float | None]:
    """The features of `RunningFeatures`, counted at once, and with the entropy unrounded."""
    n, counts, bigrams = len(roles), Counter(roles), list(pairwise(roles))
    densities = [counts.get(role, 0) / n if n else None for role in order]
    stays = entropy = cycles = None
    if n > 1:
        stays = sum(map(eq, roles, roles[1:])) / (n - 1)
        counts[roles[-1]] -= 1
        entropy = sum(k * log(counts[i] / k) for (i, _), k in Counter(bigrams).items()) / (n - 1)
    if n > 2:
        before = zip(*([None] * lag + bigrams for lag in range(1, CYCLE_WINDOW + 1)), strict=False)
        cycles = sum(map(contains, before, bigrams)) / (n - 2)
    return dict(zip(_names(order, prefix), (*densities, stays, entropy, cycles), strict=True))


@cache
def _names(order: tuple[str, ...], prefix: str) -> list[str]:
    densities = [f"density_{role}" for role in order]
    return [
        prefix + name
        for name in (*densities, "self_transition", "transition_entropy", "cycle_rate")
    ]


class RunningFeatures:
    """The features of the roles added so far, in constant time for each.

    density_ROLE        its count / T
    self_transition     Σ_i π_i P_ii
    transition_entropy  -Σ_i π_i Σ_j P_ij ln P_ij
    cycle_rate          the share of bigrams, the first aside, equal to one of the 4 before them

    Each is a ratio of integer counts, so that a live score equals its replay to the last bit.
    """

    def __init__(self, roles: Iterable[str]) -> None:
        self._counts = dict.fromkeys(roles, 0)
        self._moves: dict[tuple[str, str], int] = {}
        self._recent: deque[tuple[str, str]] = deque(maxlen=CYCLE_WINDOW)
        self._last: str | None = None
        self._stays = self._cycles = self._entropy = 0
        self.length = 0

    def add(self, role: str) -> None:
        if self._last is not None:
            bigram = (self._last, role)
            self._moves[bigram] = n_moves = self._moves.get(bigram, 0) + 1
            self._stays += role == self._last
            self._cycles += bigram in self._recent
            self._entropy += entropy_step(self._counts[self._last]) - entropy_step(n_moves)
            self._recent.append(bigram)
        self._counts[role] += 1
        self._last = role
        self.length += 1

    def features(self) -> dict[str, float]:
        """Those that are defined."""
        n = self.length
        values = {f"density_{role}": count / n for role, count in self._counts.items() if n}
        if n > 1:
            values["self_transition"] = self._stays / (n - 1)
            values["transition_entropy"] = float(self._entropy) / (n - 1) * ENTROPY_UNIT
        if n > 2:
            values["cycle_rate"] = self._cycles / (n - 2)
        return values


@cache
def entropy_step(k: int) -> int:
    """How much k ln k grows on reaching k, in ENTROPY_UNITs.

    (T - 1) × transition entropy = Σ n_i ln n_i - Σ n_ij ln n_ij, so a transition changes it by the
    step of its role's count less the step of its bigram's.
    """
    if k < 2:
        return 0
    return round((k * log(k) - (k - 1) * log(k - 1)) / ENTROPY_UNIT)
