"""Each problem's expected accuracy and cost under each method, over draws of k of its samples."""

from collections.abc import Sequence
from itertools import permutations
from math import ceil, perm
from typing import NamedTuple

import numpy as np

from satdyn.analysis.voting.methods import DRAWN, PASS, Samples, pass_at

DRAWS = 256
# Problems are drawn together up to this many samples, which keeps the arrays in the cache.
_BATCH = 2**17


class Curve(NamedTuple):
    """Both are problems × values of k."""

    accuracy: np.ndarray
    cost: np.ndarray

    def of(self, problems: np.ndarray) -> "Curve":
        return Curve(self.accuracy[problems], self.cost[problems])


def curves(
    samples: Samples,
    problem: np.ndarray,
    methods: Sequence[str],
    ks: Sequence[int],
    rng: np.random.Generator,
) -> dict[str, Curve]:
    """For `pass` and these methods. `problem` is each sample's code; each has max(ks) or more."""
    sizes = np.bincount(problem)
    found = {name: Curve(*np.empty((2, len(sizes), len(ks)))) for name in (PASS, *methods)}
    # Problems share their draws, so each one's samples are shuffled first.
    shuffled, starts = np.lexsort((rng.random(len(problem)), problem)), sizes.cumsum() - sizes
    for n in np.unique(sizes):
        alike = np.flatnonzero(sizes == n)
        for column, k in enumerate(ks):
            orders = _orders(n, k, rng)
            n_batches = min(len(alike), ceil(len(alike) * orders.size / _BATCH))
            for batch in np.array_split(alike, n_batches):
                rows = shuffled[starts[batch, None] + np.arange(n)]
                all_k = k * samples.cost[rows].mean(axis=1)
                found[PASS].accuracy[batch, column] = pass_at(k, samples.correct[rows])
                found[PASS].cost[batch, column] = all_k
                drawn = Samples(*(_draw(values[rows], orders) for values in samples))
                # The cost of all k is known exactly, so only a method's share of it is drawn.
                scale = all_k / np.maximum(drawn.cost.sum(axis=-1).mean(axis=1), 1e-300)
                for name in methods:
                    correct, cost = DRAWN[name](drawn)
                    found[name].accuracy[batch, column] = correct.mean(axis=1)
                    found[name].cost[batch, column] = cost.mean(axis=1) * scale
    return found


def _draw(values: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Problems × draws × k, laid out with k outermost: sums along a short inner axis are slow."""
    return np.ascontiguousarray(values.T)[orders.T].T


def _orders(n: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Draws × k places among n samples: all that there are, where they are few."""
    if k == 1 or perm(n, k) <= DRAWS:
        return np.array(list(permutations(range(n), k)))
    return rng.permuted(np.tile(np.arange(n), (DRAWS, 1)), axis=1)[:, :k]
