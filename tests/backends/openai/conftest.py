import pytest

from satdyn.rollout import drive, throttle
from tests.backends.openai.served import KEY


@pytest.fixture(autouse=True)
def key_and_short_waits(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(drive, "_FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(throttle, "_FIRST_PAUSE_SECONDS", 0.001)
