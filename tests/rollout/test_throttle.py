import time

import pytest

from satdyn.errors import UserError
from satdyn.rollout import throttle
from tests.backends.jobs import Job, run
from tests.backends.openai.served import backend
from tests.server import Reply, Server

LIMITED = Reply("Too many requests", status=429)


def test_all_workers_pause_together_for_as_long_as_the_host_asks():
    times = []
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.5s"}]
    error = {"message": "You exceeded your current quota", "details": details}

    def gemini(body):
        times.append(time.monotonic())
        if len(times) == 1:
            return Reply(status=429, error=[{"error": error}])
        return Reply("Fine.", delay=0.1)

    with Server(gemini) as server:
        jobs = run(backend(server, concurrency=4), *(Job() for _ in range(12)))
    assert all(job.reply for job in jobs) and len(times) == 13
    assert times[4] - times[0] >= 0.5


def test_a_limit_on_requests_at_once_is_found_and_uses_up_no_retries(monkeypatch):
    monkeypatch.setattr(throttle, "_FIRST_PAUSE_SECONDS", 0.001)
    with Server(
        lambda body: LIMITED if server._in_flight >= 3 else Reply("a", delay=0.01)
    ) as server:
        jobs = run(backend(server, concurrency=32), *(Job() for _ in range(100)))
    assert all(job.reply for job in jobs) and len(server.requests) < 300


def test_the_pauses_last_minutes_and_then_the_run_ends(monkeypatch):
    clock = [1.0]

    async def sleep(seconds):
        clock[0] += seconds

    fake_asyncio = type("", (), {"sleep": sleep, "Condition": throttle.asyncio.Condition})
    monkeypatch.setattr(throttle, "asyncio", fake_asyncio)
    monkeypatch.setattr(throttle, "time", type("", (), {"monotonic": lambda: clock[0]}))
    with Server(lambda body: LIMITED) as server, pytest.raises(UserError, match="after 18 pauses"):
        run(backend(server, concurrency=1), Job(), Job())
    assert 600 < clock[0] < 720 and len(server.requests) == 19
