"""What the two model benchmarks share: the rate of a real run, read from its study."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from satdyn.study.records import Rollout


class Run(NamedTuple):
    rollouts: list[Rollout]
    tokens_per_second: float


def timed_run(*overrides: str) -> Run:
    """Timed from the moment that the model is loaded until the last rollout is stored."""
    with tempfile.TemporaryDirectory() as study:
        command = ["-m", "satdyn.run", *overrides, f"study={study}", "analyze=false"]
        process = subprocess.Popen([sys.executable, *command])
        # A run stores its plan as soon as the model is loaded.
        while b'"kind":"plan"' not in _raw(study) and process.poll() is None:
            time.sleep(0.005)
        start = time.time()
        if process.wait():
            sys.exit(process.returncode)
        records = [json.loads(line) for line in _raw(study).splitlines()]
    rollouts = [Rollout(**record) for record in records if record["kind"] == "rollout"]
    n_tokens = sum(rollout.n_tokens or 0 for rollout in rollouts)
    return Run(rollouts, n_tokens / (max(rollout.time for rollout in rollouts) - start))


def _raw(study: str) -> bytes:
    return b"".join(file.read_bytes() for file in Path(study).glob("raw/*.jsonl"))


def show(name: str, tokens_per_second: float, baseline: float) -> None:
    print(f"{name:24} {tokens_per_second:8.1f} tokens/s  {tokens_per_second / baseline:.2f}x")
