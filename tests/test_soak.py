"""Kills, faulty servers and faulty disks, through the real commands."""

import random
import resource
import signal
import time
from collections import Counter

from satdyn import load
from satdyn.study.index import Index
from satdyn.study.store import Store
from tests.commands import satdyn
from tests.fleet import answer, assert_complete, finish, run_keys, start, wait_until
from tests.folders import stored
from tests.server import Reply, Server

FAULTS = [{"status": 500}, {"status": 429}, {"fault": "drop"}, {"fault": "error"}]


def test_twenty_kills_and_a_faulty_server_lose_and_double_nothing(tmp_path):
    faults, moments = random.Random(1), random.Random(2)
    served = Counter()

    def script(body):
        draw = faults.randrange(10)
        served[draw] += 1
        fault = FAULTS[draw] if draw < len(FAULTS) else {}
        return Reply(answer(body), headers={"retry-after-ms": "5"}, delay=0.0005, **fault)

    with Server(script) as server:
        keys = [*run_keys(server, tmp_path, 100), "samples=3", "analyze=false"]
        keys += ["backend.concurrency=8", "backend.retries=20"]
        counts = []
        for kill in range(20):
            process = start("run", *keys)
            # Most kills fall among the requests, and every fifth somewhere in the start-up.
            goal = len(server.requests) + moments.randrange(1, 20)
            if kill % 5:
                wait_until(lambda goal=goal: len(server.requests) >= goal, process)
            time.sleep(moments.uniform(0, 0.03 if kill % 5 else 0.6))
            process.kill()
            finish(process, -signal.SIGKILL)
            counts.append(len(stored(tmp_path)))
        assert counts == sorted(counts) and 0 < counts[-1] < 300
        satdyn("run", *keys, "backend.concurrency=100")
        assert_complete(tmp_path, server, 300)
    assert len(stored(tmp_path)) == 300
    assert not Index.of(Store(tmp_path)).damage
    assert all(served[fault] > 0.05 * served.total() for fault in range(len(FAULTS)))


def test_ctrl_c_keeps_what_ended_and_the_same_command_goes_on(tmp_path):
    def script(body):
        return Reply(answer(body), fault="stall" if 5 < len(server.requests) <= 9 else None)

    with Server(script) as server:
        keys = [*run_keys(server, tmp_path, 12), "analyze=false"]
        # A suite that runs in the background hands an ignored SIGINT down.
        process = start("run", *keys, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
        wait_until(lambda: len(server.requests) == 9, process)
        process.send_signal(signal.SIGINT)
        assert "the same command goes on" in finish(process, 130)
        assert len(stored(tmp_path)) == 5
        satdyn("run", *keys)
        assert len(server.requests) == 9 + 7
        assert_complete(tmp_path, server, 12)


def test_a_full_disk_stops_the_run_and_leaves_only_whole_lines(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    with Server(answer) as server:
        keys = [*run_keys(server, tmp_path, 20), "analyze=false"]
        assert "Make room" in finish(start("run", *keys, preexec_fn=little_room), 1)
        assert 0 < len(stored(tmp_path)) < 20
        assert all(path.read_bytes().endswith(b"\n") for path in Store(tmp_path).files())
        satdyn("run", *keys)
        assert_complete(tmp_path, server, 20)
    assert len(stored(tmp_path)) == 20


def test_a_torn_last_line_and_a_damaged_middle_one_cost_one_rollout_each(tmp_path):
    with Server(answer) as server:
        keys = [*run_keys(server, tmp_path, 10), "analyze=false"]
        satdyn("run", *keys)
        path = max(Store(tmp_path).files(), key=lambda path: path.stat().st_size)
        lines = path.read_bytes().split(b"\n")
        lines[3] = lines[3][:200] + b"\x00\xff" * 20
        path.write_bytes(b"\n".join(lines)[:-100])

        output = satdyn("analyze", f"study={tmp_path}", "report=false").output
        assert f"{path}, line 4, is damaged" in output
        assert output.count("is damaged") == 1
        table = load(tmp_path).rollouts
        assert len(table) == 8 and table["provisional"].all()

        satdyn("run", *keys)
        assert len(server.requests) == 12
        assert_complete(tmp_path, server, 10)
