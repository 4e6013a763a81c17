"""Real commands in processes of their own, against a scripted server."""

import os
import time
from pathlib import Path

from satdyn.study.index import Index
from satdyn.study.store import Store
from tests.commands import served, spawn

ROOT = Path(__file__).resolve().parents[1]


def answer(body):
    """A text that only this request gets, so that a mixed or partial one shows."""
    steps = "".join(f"Step {step} of request {body['seed']}.\n" for step in range(6))
    return f"{steps}Final answer: UNSAT"


def run_keys(server, study, problems):
    return [*served(server, study), "level=2", f"problems={problems}", "backend.concurrency=4"]


def start(command, *keys, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    return spawn(command, *keys, env=environment, **options)


def finish(process, status=0):
    """What it printed."""
    try:
        output, _ = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, output
    assert "Traceback" not in output, output
    return output


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while True:
        start = time.monotonic()
        if condition():
            return
        assert process.poll() is None, process.stdout.read()
        assert start < deadline
        # A condition that reads a study must not take the core from the process that writes it.
        time.sleep(min(0.005 + 10 * (time.monotonic() - start), 0.2))


def assert_complete(study, server, n_planned):
    """The study counts exactly what was planned, and each text is all of its own request's."""
    index = Index.of(Store(study))
    assert set(index.places) == {key for plan in index.plans for key in plan.ids}
    assert len(index.places) == n_planned
    asked = {(body["messages"][-1]["content"], answer(body)) for body in server.requests}
    kept = [(r.messages[-1]["content"], r.response) for r in index.rollouts()]
    assert sorted(kept) == sorted(asked)
    assert not index.failures
