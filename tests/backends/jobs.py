"""Run requests through a backend as a run does, and keep what comes back."""

from dataclasses import replace

from satdyn.backends.contract import Prefix, Request
from satdyn.rollout.drive import drive
from satdyn.settings import Sampling


class Job:
    """`stop_after` pieces, the request is aborted."""

    def __init__(
        self,
        text="Hello",
        *,
        seed=1,
        live=False,
        stop_after=None,
        schema=None,
        prefix=None,
        **sampling,
    ):
        messages = [{"role": "user", "content": text}]
        live = live or stop_after is not None
        self.request = Request(
            str(id(self)), messages, Sampling(**sampling), seed, live, schema, prefix
        )
        self.stop_after = stop_after
        self.pieces = []
        self.reply = self.cause = None

    def watcher(self):
        self.pieces = []
        return self._watch

    def _watch(self, piece):
        self.pieces.append(piece.text)
        return len(self.pieces) == self.stop_after

    def follow(self, reply):
        return None

    def done(self, reply):
        self.reply = reply

    def failed(self, cause):
        self.cause = cause


def run(backend, *jobs):
    drive(backend, [jobs], continues=any(job.request.prefix for job in jobs))
    return jobs


def check_that_continuations_retrace(backend):
    """One greedy reply, and then its continuations from the start, a word's middle and the end."""
    parent = Job("Name three fruits, one on each line.", temperature=0, max_tokens=20)
    children = []

    def jobs():
        yield parent
        text = parent.reply.response
        for cut in (0, 2, len(text) // 2, len(text) - 2):
            children.append(Job())
            children[-1].request = replace(parent.request, prefix=Prefix(text, cut))
            yield children[-1]

    def rounds():
        backend.concurrency = 1
        yield jobs()

    drive(backend, rounds(), continues=True)
    assert len(parent.reply.response) > 20
    for child in children:
        finish = child.reply.finish
        assert finish.kept + child.reply.response == parent.reply.response
        assert finish.n_kept_tokens + finish.n_tokens == parent.reply.finish.n_tokens
        assert len(finish.kept) >= child.request.prefix.cut
