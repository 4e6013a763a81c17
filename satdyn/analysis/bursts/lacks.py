"""How much data the fitted analyses need, and what to say when there is less."""

import numpy as np

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Gap
from satdyn.monitor.bursts import DEPTHS

# A reference profile leaves out two questions, and must still have each class.
LEAST_PER_CLASS = 3
LEAST = {"filters": 6, "burst_tests": 10}
_USES = {"filters": "a learned filter", "burst_tests": "a test of what bursts add"}
_AT_DEPTH = _USES | {"filters": "the prefix policy"}


def enough(analysis: str, wrong: np.ndarray, unit: np.ndarray) -> bool:
    """Whether traces come from enough units (groups or folds), in all and in each class."""
    fewest = min(len(np.unique(unit[side])) for side in (wrong, ~wrong))
    return fewest >= LEAST_PER_CLASS and len(np.unique(unit)) >= LEAST[analysis]


def too_few(corpus: Corpus, model: str, analysis: str, traces: str, depth: int) -> Gap:
    """`analysis` has too few `traces` from `depth` on, where 0 stands for whole traces."""
    if depth:
        where = "any depth" if depth == DEPTHS[0] else "the greater depths"
        lacks = f"enough long traces, correct and wrong, for {_AT_DEPTH[analysis]} at {where}"
    else:
        lacks = f"enough {traces} for {_USES[analysis]}"
    need = (
        f"It takes traces from {LEAST[analysis]} questions, with correct ones in "
        f"{LEAST_PER_CLASS} and wrong ones in {LEAST_PER_CLASS}."
    )
    more = frames.remedy(corpus, model, "more `samples=` or `problems=`", "more traces")
    return Gap(analysis, model, lacks, f"{need} {more}")


def none_complete(corpus: Corpus, model: str) -> Gap:
    more = frames.remedy(corpus, model, "a higher `sampling.max_tokens=`", "finished traces")
    return Gap("burst_corpus", model, "a trace that ends in a readable answer", more)
