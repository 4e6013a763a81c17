"""The figures of docs/planning.md: the bias of `level=frontier`, and the power of a dry run."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom

from satdyn.analysis.planning.levels import judge
from satdyn.analysis.planning.power import least_differences
from satdyn.workflows.planning.frontier import PILOT_SIZES

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.power import grid, measured_power, rolled, spread_rates

# Half of a level's problems are solvable, and only those place it.
STEP = PILOT_SIZES[0] // 2


@cache
def judged(n_right: int, n: int) -> dict[str, object]:
    outcomes = ["correct_complete"] * n_right + ["wrong_complete"] * (n - n_right)
    rows = {"outcome": outcomes, "problem_id": range(n), "group": range(n)}
    return judge(pd.DataFrame(rows).assign(cut=False, wrong_sat=False))


def endings(accuracy: float) -> Iterator[tuple[float, int, int]]:
    """Every way in which a pilot can end: its chance, the right answers, and the answers."""
    going: Counter[int] = Counter({0: 1})
    for size in PILOT_SIZES:
        before, going = going, Counter()
        for more, chance in enumerate(binom.pmf(range(STEP + 1), STEP, accuracy)):
            for n_right, so_far in before.items():
                if size == PILOT_SIZES[-1] or judged(n_right + more, size // 2)["clear"]:
                    yield so_far * chance, n_right + more, size // 2
                else:
                    going[n_right + more] += so_far * chance


def print_bias() -> None:
    print(
        "accuracy  problems  chosen  stops  bias in points: pilot, filled to 80, to 200, unchosen"
    )
    for accuracy in (0.1, 0.2, 0.25, 0.3, 0.35, 0.45, 0.6, 0.8, 0.85, 0.9, 0.95):
        chance, right, n = np.array(list(endings(accuracy))).T
        found = pd.DataFrame([judged(int(k), int(m)) for k, m in zip(right, n, strict=True)])
        chosen, excess = (found["regime"] == "frontier").to_numpy(), 100 * (right - accuracy * n)
        biases = [np.average(excess / size, weights=chance * chosen) for size in (n, 40, 100)]
        biases.append(np.average(excess / n, weights=chance * ~chosen))
        shares = f"{2 * chance @ n:9.0f} {chance @ chosen:7.1%} {chance @ found['last']:6.1%}"
        print(f"{accuracy:8}", shares, *(f"{bias:+6.1f}" for bias in biases))


def print_power() -> None:
    print("problems samples accuracy  pilot's samples  least difference  power")
    rng = np.random.default_rng(0)
    cases = [
        (20, 4, 0.6),
        (50, 1, 0.6),
        (50, 16, 0.99),
        (200, 1, 0.9),
        (200, 4, 0.6),
        (1000, 4, 0.3),
    ]
    for n, samples, accuracy in cases:
        for piloted in (4, 1):
            pilot = rolled(grid(2000, piloted), spread_rates(2000, accuracy, rng), rng)
            delta = least_differences(pilot, grid(n, samples, ["T0", "D1"]))["all"]
            power = measured_power(n, samples, accuracy, delta, 1000, rng)
            print(f"{n:8} {samples:7} {accuracy:8} {piloted:16} {100 * delta:17.1f} {power:6.0%}")


if __name__ == "__main__":
    print_bias()
    print_power()
