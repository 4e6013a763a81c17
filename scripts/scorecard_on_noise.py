"""How often the scorecard gives a model any false verdict, on generated studies with no effect.

python scripts/scorecard_on_noise.py [STUDIES]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from satdyn.analysis import outcomes
from satdyn.analysis.bursts import suite as bursts
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.scorecard import suite as scorecard
from satdyn.tasks.sat.family import Sat
from tests import bursty, reruns, synthetic

# These hold in the generated studies.
TRUE = ("wrong_sat_main_error", "equal_coverage", "burst_over_cutoff_8k")
TRUE += ("prefix_over_cutoff_2k", "prefix_over_cutoff_5k", "prefix_over_cutoff_8k")


def with_roles(seed: int) -> Corpus:
    """Two levels of unlike difficulty, three prompts, and two arms that correct as often."""
    rows = synthetic.draw(
        seed,
        levels=(2, 5),
        accuracy=(0.75, 0.25),
        conditions=("T0", "D1", "D2"),
        problems=(12, 30, 60)[seed % 3],
        samples=1 + seed % 2,
        sentences=10,
        correlation=0.3,
    )
    rng = np.random.default_rng(seed)
    rows += [
        reruns.rerun(row, arm, rng.choice(["SAT", "UNSAT"]))
        for row in rows
        if (row["label"], row["outcome"]) == ("UNSAT", synthetic.WRONG)
        for arm in ("proof_search", "generic_retry")
    ]
    return synthetic.from_traces(rows, Sat(name="sat"))


def with_bursts(seed: int) -> Corpus:
    questions = (10, 20, 40)[seed % 3]
    return bursty.corpus_of(bursty.draw(seed, questions=questions, samples=6, words=3000))


def verdicts(corpus: Corpus) -> pd.DataFrame:
    findings = Findings()
    for analysis in (outcomes, early_warning) if corpus.tagger else (bursts,):
        findings.update(analysis.analyse(corpus, Options()))
    rows = scorecard.analyse(corpus, Options(), findings).results["scorecard"]
    return rows[(rows["verdict"] != "not_tested") & ~rows["claim"].isin(TRUE)]


def measure(draw: Callable[[int], Corpus], n_studies: int) -> None:
    rows = pd.concat(verdicts(draw(seed)).assign(study=seed) for seed in range(n_studies))
    false = rows[rows["verdict"] != "not_shown"]
    print(
        f"{draw.__name__}: {false['study'].nunique()} of {n_studies} studies have a false verdict, "
        f"in {len(rows):,} tests of {rows['claim'].nunique()} claims: {list(false['claim'])}"
    )


if __name__ == "__main__":
    for each in (with_roles, with_bursts):
        measure(each, int(sys.argv[1]) if sys.argv[1:] else 60)
