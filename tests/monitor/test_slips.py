import random
from itertools import pairwise

import pandas as pd
import pytest

import satdyn as library
from satdyn.backends.contract import Piece
from satdyn.monitor.live import Monitor
from satdyn.monitor.slips import SlipDetector
from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings
from tests.commands import satdyn, served
from tests.narrator import KINDS, STYLES, narrate, reasoner
from tests.server import Reply, Server
from tests.study.records import SAT, rollout

READER = Reader(ParseSettings())
RUN = ("level=2", "problems=24", "conditions=[T0]", "report=false")
REQUEST = ["problem_id", "sample"]


def random_problem(rng):
    clauses = [[v * rng.choice((1, -1)) for v in rng.sample(range(1, 7), 3)] for _ in range(26)]
    return clauses, SAT.read_problem({"formula": clauses})


def watched(record, rng):
    """The flag of a stored rollout whose text arrives in random pieces."""
    watcher = Monitor(SlipDetector.of(SAT), "log", SAT, READER).watch(record.problem)
    for text, is_reasoning in ((record.reasoning or "", True), (record.response, False)):
        n_cuts = rng.choice([0, len(text) // 40, len(text) // 4, len(text)])
        cuts = [0, *sorted(rng.sample(range(len(text)), n_cuts)), len(text)]
        for start, end in pairwise(cuts):
            assert not watcher(Piece(text[start:end], is_reasoning))
    return watcher.result("stop").flag


@pytest.mark.parametrize("style", STYLES)
def test_the_live_flag_is_the_first_slip_however_the_stream_is_cut(style):
    rng, n_flagged = random.Random(style), 0
    for seed in range(18):
        clauses, problem = random_problem(rng)
        *lines, answer = narrate(clauses, style, (*KINDS, None)[seed % 6], seed).lines
        work = "\n".join(lines)
        record = [
            rollout(problem=problem, response=f"{work}\n{answer}"),
            rollout(problem=problem, response=f"<think>{work}</think>{answer}"),
            rollout(problem=problem, reasoning=work, response=answer),
        ][seed // 6]
        flags = [watched(record, rng) for _ in range(3)]
        assert flags[0] == flags[1] == flags[2]
        assert (flags[0] and flags[0].index) == READER.open(record).checked.first_slip
        n_flagged += flags[0] is not None
    assert 9 <= n_flagged <= 15


def test_real_traces_are_flagged_live_as_in_their_replay(data):
    rng, n_flagged = random.Random(0), 0
    for row in pd.read_json(data / "sat/steps.jsonl", lines=True)[::5].to_dict("records"):
        problem = SAT.read_problem({"formula": row["formula"]})
        record = rollout(problem=problem, response=row["response"])
        flag = watched(record, rng)
        assert (flag and flag.index) == READER.open(record).checked.first_slip
        n_flagged += flag is not None
    assert n_flagged >= 5


def test_it_logs_by_default_and_stops_when_told_to(tmp_path):
    narrated = reasoner(think=True)
    with Server(lambda body: Reply(narrated(body), piece_size=23 + body["seed"] % 60)) as server:
        keys = (*served(server, tmp_path), *RUN)
        satdyn("run", *keys, "analyze=false")
        satdyn("run", *keys, "monitor=slips", "analyze=false")
        satdyn("run", *keys, "monitor=slips", "on_flag=stop", "analyze=false")
        satdyn("run", *keys, "monitor=loops")
    rollouts = library.load(tmp_path).rollouts.set_index(REQUEST).sort_index()
    plain = rollouts[rollouts["origin"] == "original"]
    slipped = plain["first_slip"].notna()
    assert 4 <= slipped.sum() <= 20
    assert set(rollouts.loc[rollouts["monitor"] == "loops", "on_flag"]) == {"stop"}
    logged, stopped = (
        rollouts[rollouts["monitor"] == f"slips (on_flag={on_flag})"] for on_flag in ("log", "stop")
    )
    for live in (logged, stopped):
        assert live["flag_index"].astype("Int64").equals(plain["first_slip"])
        assert live["first_slip"].equals(plain["first_slip"])
    assert logged["outcome"].equals(plain["outcome"])
    was_stopped = stopped["detail"] == "stopped_by_monitor"
    assert was_stopped.any() and slipped[was_stopped].all()


def test_a_task_without_a_checker_is_refused_before_any_request(tmp_path):
    (path := tmp_path / "questions.json").write_text('[{"question": "1 + 1?", "answer": "2"}]')
    with Server(lambda body: "2") as server:
        keys = (*served(server, tmp_path / "s"), "task=math", f"task.path={path}")
        ran = satdyn("run", *keys, "monitor=slips", ok=False)
    assert "needs a checker of steps" in ran.output and not server.exchanges
