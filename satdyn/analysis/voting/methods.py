"""The ways to pick one answer from k samples, on many draws at once.

Every array has a draw's samples along its last axis, in the order drawn. A method returns the
chance that its pick is correct and what it cost, for each draw.
"""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

PASS, MAJORITY, SHORTEST, FILTERED, VERIFIED = (
    "pass",
    "majority",
    "shortest",
    "filtered",
    "verified",
)
FREE_RULE = "verified_else_unsat"


class Samples(NamedTuple):
    # Equal answers to a problem share a number, from 1 up. 0: the sample has no answer.
    key: np.ndarray
    correct: np.ndarray
    cost: np.ndarray
    # Whether its witness was checked and holds, and whether it was checked and fails.
    holds: np.ndarray
    fails: np.ndarray
    # Whether "unsolvable" is the right answer to its problem.
    unsolvable: np.ndarray
    # Whether the filter keeps it, and what it costs under the filter.
    kept: np.ndarray
    filtered_cost: np.ndarray


Picked = tuple[np.ndarray, np.ndarray]


def majority(drawn: Samples) -> Picked:
    return _commonest(drawn, True), drawn.cost.sum(axis=-1)


def shortest(drawn: Samples) -> Picked:
    """All k run side by side, and stop once a third have finished. They vote in that order."""
    n_finished = ceil(drawn.cost.shape[-1] / 3)
    first = drawn.cost.argsort(axis=-1, kind="stable")[..., :n_finished]
    key, correct = (np.take_along_axis(x, first, axis=-1) for x in (drawn.key, drawn.correct))
    cost = np.minimum(drawn.cost, _at(drawn.cost, first[..., -1])[..., None]).sum(axis=-1)
    return _commonest(drawn._replace(key=key, correct=correct), True), cost


def filtered(drawn: Samples) -> Picked:
    """Where the filter keeps none, all k must be run to their end after all."""
    none = ~drawn.kept.any(axis=-1, keepdims=True)
    cost = np.where(none, drawn.cost, drawn.filtered_cost).sum(axis=-1)
    return _commonest(drawn, drawn.kept | none), cost


def verified(drawn: Samples) -> Picked:
    return _first_witness(drawn, _commonest(drawn, ~drawn.fails))


def free_rule(drawn: Samples) -> Picked:
    return _first_witness(drawn, drawn.unsolvable[..., 0])


DRAWN: dict[str, Callable[[Samples], Picked]] = {
    MAJORITY: majority,
    SHORTEST: shortest,
    FILTERED: filtered,
    VERIFIED: verified,
    FREE_RULE: free_rule,
}


def pass_at(k: int, correct: np.ndarray) -> np.ndarray:
    """The chance that k of a problem's n samples hold a correct one: 1 − C(n − c, k) / C(n, k)."""
    n, taken = correct.shape[-1], np.arange(k)
    wrong_left = np.maximum((~correct).sum(axis=-1, keepdims=True) - taken, 0)
    return 1 - (wrong_left / (n - taken)).prod(axis=-1)


def _first_witness(drawn: Samples, otherwise: np.ndarray) -> Picked:
    """Samples are made one after another, until a witness holds."""
    found = drawn.holds.any(axis=-1)
    last = np.where(found, drawn.holds.argmax(axis=-1), drawn.holds.shape[-1] - 1)
    return np.where(found, _at(drawn.correct, last), otherwise), _at(drawn.cost.cumsum(-1), last)


def _commonest(drawn: Samples, voters: np.ndarray | bool) -> np.ndarray:
    """The chance that the first sample with the commonest answer is correct: 0 with no vote.

    Answers that tie are equally likely to win.
    """
    # Transposed, as they lie in memory.
    key, correct = (drawn.key * voters).T, drawn.correct.T
    start = np.arange(key[0].size).reshape(key.shape[1:]) * (key.max() + 1)
    # One cell for each answer of each draw, whose votes all go to its first sample.
    cell, place = (start + key).ravel(), np.arange(key.size)
    n_votes = np.bincount(cell)
    first = np.full(len(n_votes), key.size)
    np.minimum.at(first, cell, place)
    votes = (n_votes[cell] * (first[cell] == place)).reshape(key.shape) * (key > 0)
    wins = (votes == votes.max(axis=0)) & (votes > 0)
    return ((wins & correct).sum(axis=0) / np.maximum(wins.sum(axis=0), 1)).T


def _at(values: np.ndarray, place: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, place[..., None], axis=-1)[..., 0]
