"""However a command ends, it leaves no process, partial file or traceback, and its errors a log."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from satdyn.study.store import Store
from tests.commands import satdyn, served
from tests.fleet import ROOT, finish, wait_until
from tests.scripted import perfect
from tests.server import Server

# An analysis's pool, under the real entry point, with work that never ends.
POOL = """
import time
from satdyn.cli import jobs, main
from satdyn.study.tables.workers import in_workers

jobs._run_jobs = lambda *_: list(in_workers(time.sleep, [0.2] * 1000, 2, []))
main.main("analyze", None)
"""
INTERRUPTED_IMPORT = """
import signal, sys

class Interrupt:
    def find_spec(name, *_):
        if name == "hydra":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise ImportError from error

sys.meta_path.insert(0, Interrupt)
from satdyn.cli.main import main
main("run", None)
"""
KILLED_WRITER = """
import sys, time
from pathlib import Path
from satdyn.study.records import Run
from satdyn.study.store import Store

Store(Path(sys.argv[1]), Run(command="ingest")).add(map(time.sleep, [300]))
"""


def start(program, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A suite that runs in the background hands an ignored SIGINT down.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def workers_in(session):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if b"spawn_main" in path.read_bytes() and os.getsid(int(path.parent.name)) == session:
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("whom", "how", "status", "words"),
    [
        ("parent", signal.SIGTERM, 143, "Stopped"),
        ("parent", signal.SIGKILL, -9, ""),
        ("all", signal.SIGINT, 130, "Stopped"),
        ("worker", signal.SIGKILL, 1, "memory"),
    ],
)
def test_workers_end_with_the_command(whom, how, status, words):
    process = start(POOL)
    wait_until(lambda: len(workers_in(process.pid)) == 2, process)
    time.sleep(0.1)
    os.kill(
        {"parent": process.pid, "all": -process.pid}.get(whom) or workers_in(process.pid)[0], how
    )
    # The workers hold the pipe, so this returns only once they have ended.
    assert words in finish(process, status)
    assert workers_in(process.pid) == []


def test_ctrl_c_during_start_up():
    assert "Stopped" in finish(start(INTERRUPTED_IMPORT), 130)


def test_a_partial_file_goes_once_its_writer_is_dead(tmp_path):
    def partials():
        return [path for path in tmp_path.glob("raw/.*") if path.stat().st_size]

    process = start(KILLED_WRITER, tmp_path)
    wait_until(partials, process)
    Store(tmp_path).remove_leftovers()
    assert partials()
    process.kill()
    finish(process, -9)
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path), "problems=1", "analyze=false")
    assert not partials()


def test_a_sweeps_errors_are_in_its_log(tmp_path):
    with Server(perfect) as server:
        keys = [*served(server, tmp_path), "problems=1", "level=1,99", "analyze=false"]
        output = satdyn("run", "-m", *keys, ok=False).output
    [log] = tmp_path.glob("logs/*/errors.log")
    assert str(log) in output and "level=99 is not one of" in log.read_text()
