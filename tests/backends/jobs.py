"""Run requests through a backend as a run does, and keep what comes back."""

from satdyn.backends.contract import Request
from satdyn.rollout.drive import drive
from satdyn.settings import Sampling


class Job:
    """`stop_after` pieces, the request is aborted."""

    def __init__(
        self, text="Hello", *, seed=1, live=False, stop_after=None, schema=None, **sampling
    ):
        messages = [{"role": "user", "content": text}]
        live = live or stop_after is not None
        self.request = Request(str(id(self)), messages, Sampling(**sampling), seed, live, schema)
        self.stop_after = stop_after
        self.pieces = []
        self.reply = self.cause = None

    def watcher(self):
        self.pieces = []
        return self._watch

    def _watch(self, piece):
        self.pieces.append(piece.text)
        return len(self.pieces) == self.stop_after

    def done(self, reply):
        self.reply = reply

    def failed(self, cause):
        self.cause = cause


def run(backend, *jobs):
    drive(backend, jobs)
    return jobs
