"""Tokens show while no reply has ended: on each backend, for each command, wherever stderr goes."""

import asyncio
import io
import os
import re
import termios
import threading
from dataclasses import replace

import pytest

from satdyn.rollout import tally
from tests import commands, server
from tests.backends.local import stand_in
from tests.commands import satdyn, served
from tests.continuing import continuing, reasoner
from tests.tiny_models import save_tiny_model

UNDER_WAY = re.compile(r" 0/\d+ \[.*, [\d,]+ tokens, [\d,]+ tokens/s\]")
COLUMNS = 60


class Screen(io.StringIO):
    """Both streams of a command. `shown` is set once they show tokens of unfinished replies."""

    def __init__(self, terminal):
        super().__init__()
        self.terminal, self.shown = terminal, threading.Event()

    def isatty(self):
        return self.terminal is not None

    def fileno(self):
        return super().fileno() if self.terminal is None else self.terminal

    def write(self, text):
        if UNDER_WAY.search(text):
            self.shown.set()
        return super().write(text)

    def wait(self):
        """A model waits here in mid-reply. If it waits in vain, the others need not."""
        if not self.shown.wait(20):
            self.shown.set()

    def check(self):
        assert UNDER_WAY.search(self.getvalue())
        redrawn = re.findall(r"\r([^\r\n]*)\x1b\[K(?=\r)", self.getvalue())
        assert bool(redrawn) == self.isatty() == ("\r" in self.getvalue())
        assert all(len(line) < COLUMNS for line in redrawn)


@pytest.fixture(params=["terminal", "log"])
def watch(request, monkeypatch):
    """Gives the screen of the next command."""
    monkeypatch.setattr(tally, "_TERMINAL_SECONDS", 0.01)
    monkeypatch.setattr(tally, "_LOG_SECONDS", [0.01])
    ends = os.openpty()
    termios.tcsetwinsize(ends[1], (24, COLUMNS))

    def watch():
        screen = Screen(ends[1] if request.param == "terminal" else None)
        monkeypatch.setattr(commands, "io", type("io", (), {"StringIO": lambda: screen}))
        return screen

    yield watch
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    "keys",
    [
        ["run", "seed=1", "problems=2"],
        ["run", "problems=2", "monitor=slips", "on_flag=insert", "insert=doubt"],
        ["intervene", "trigger=unsat", "arms=placebo"],
        ["branch", "trigger=unsat", "at=0.5"],
        ["annotate"],
    ],
    ids=lambda keys: keys[0],
)
def test_each_command_on_a_server(watch, tmp_path, monkeypatch, keys):
    stream = server._stream

    async def pausing(reply, request, response, exchange):
        await response.write(server.event({"content": "So"}))
        await asyncio.to_thread(screen.wait)
        await stream(replace(reply, text=f". {reply.text}"), request, response, exchange)

    write = reasoner(planted=True)
    with continuing(lambda *a: write(*a) if "C1:" in a[0] else "exit") as host:
        common = [*served(host, tmp_path), "analyze=false"]
        satdyn("run", *common, "problems=2")
        screen = watch()
        monkeypatch.setattr(server, "_stream", pausing)
        satdyn(*keys, *common)
    screen.check()


@pytest.fixture
def local(tmp_path):
    save_tiny_model(tmp_path / "model", max_position_embeddings=4096)
    model = ["model=custom", f"model.id={tmp_path / 'model'}", "sampling.max_tokens=8"]
    return [f"study={tmp_path / 'study'}", *model, "level=1", "problems=2", "analyze=false"]


def test_transformers(watch, local, monkeypatch):
    from satdyn.backends.local.transformers.decoder import Decoder

    screen, decode = watch(), Decoder._decode
    monkeypatch.setattr(Decoder, "_decode", lambda self: screen.wait() or decode(self))
    satdyn("run", *local, "backend=transformers", "backend.device=cpu")
    screen.check()


def test_vllm(watch, local, monkeypatch):
    def script(tokens):
        return ["Final", " answer:", " UNSAT"]

    class Pausing(stand_in.Engine):
        async def generate(self, *request):
            async for output in super().generate(*request):
                yield output
                await asyncio.to_thread(screen.wait)

    screen = watch()
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    stand_in.install(monkeypatch, Pausing(script))
    satdyn("run", *local, "backend=vllm", "model.context=4096")
    screen.check()
