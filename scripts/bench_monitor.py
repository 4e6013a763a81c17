"""Time each live detector on a generated trace, early and late in it.

python scripts/bench_monitor.py

A ratio near 1 between the last tenth of the pieces and the second is a cost that does not grow.
"""

import random
import re
import time

from satdyn.backends.contract import Piece
from satdyn.monitor.bursts import PREFIX_FEATURES, BurstDetector
from satdyn.monitor.contract import Context, Stream
from satdyn.monitor.dynamics import DynamicsDetector, Reference, Score
from satdyn.monitor.loops import LoopDetector
from satdyn.monitor.watcher import Watcher
from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings, Task, Watch
from satdyn.tasks.contract import Problem
from satdyn.traces.cues import cues_fingerprint

N_WORDS = 200_000
SENTENCES = ["Set x{} to true.", "Clause {} holds.", "Wait, x{} gives a conflict.", "Undo x{}."]


def streams(reader: Reader) -> dict[str, Stream]:
    """With detectors that never flag, so that they work to the end."""
    task = Task(name="sat", target="satdyn.tasks.sat.family.Sat")
    tagger = reader.tagger(task)
    assert tagger is not None
    origin = {"task": "", "model": "", "setup": {}, "fitted_groups": []}
    origin |= {"held_out": {}}
    pooled = Reference(mean=[[0]], spread=[[1]])
    score = Score(features=["cycle_rate"], signs=[1], levels={}, pooled=pooled)
    roles = {
        "tagger": tagger.fingerprint,
        "coarse": tagger.coarse,
        "final": tagger.final,
        "strata": [],
    }
    dynamics = DynamicsDetector.parse(
        origin | roles | {"score": score, "target": 0, "threshold": 2}
    )
    fit = {"intercept": 0, "weights": dict.fromkeys(PREFIX_FEATURES, 0), "cutoff": 1}
    bursts = BurstDetector.parse(
        origin | fit | {"tagger": cues_fingerprint(), "depth": 2 * N_WORDS}
    )
    problem = Problem(problem_id="", data={"n_vars": 99, "clauses": [[1, 2, 3]]})
    context = Context(reader.family(task), tagger, problem, "all")
    return {d.name().split("-")[0]: d.start(context) for d in (LoopDetector(), dynamics, bursts)}


def main() -> None:
    rng, reader = random.Random(0), Reader(ParseSettings())
    lines = (rng.choice(SENTENCES).format(rng.randrange(99)) for _ in range(N_WORDS // 3))
    pieces = [Piece(word) for word in re.findall(r"\S+\s", "\n".join(lines))][:N_WORDS]
    tenth = len(pieces) // 10
    print(f"{'detector':10} {'µs a piece':>10} {'late / early':>12}")
    for name, stream in streams(reader).items():
        watcher = Watcher(Watch(name=name, key="", on_flag="stop"), stream, reader.markers)
        costs = []
        for start in range(0, len(pieces), tenth):
            began = time.process_time()
            assert not any(map(watcher, pieces[start : start + tenth]))
            costs.append(1e6 * (time.process_time() - began) / tenth)
        # The first tenth also compiles patterns.
        print(f"{name:10} {costs[-1]:10.1f} {costs[-1] / costs[1]:12.2f}")


if __name__ == "__main__":
    main()
