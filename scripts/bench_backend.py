"""What the two model benchmarks share: the rate of a real run, read from its study."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarking import cost_of

from satdyn.study.records import Rollout


class Run(NamedTuple):
    rollouts: list[Rollout]
    tokens_per_second: float


def timed_run(*overrides: str) -> Run:
    """Timed from the moment that the model is loaded until the last rollout is stored."""
    with tempfile.TemporaryDirectory() as study:
        cost_of("-m", "satdyn.run", *overrides, f"study={study}", "analyze=false")
        files = Path(study).glob("raw/*.jsonl")
        records = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    start = next(record["time"] for record in records if record["kind"] == "plan")
    rollouts = [Rollout(**record) for record in records if record["kind"] == "rollout"]
    n_tokens = sum(rollout.n_tokens or 0 for rollout in rollouts)
    return Run(rollouts, n_tokens / (max(rollout.time for rollout in rollouts) - start))


def show(name: str, tokens_per_second: float, baseline: float) -> None:
    print(f"{name:24} {tokens_per_second:8.1f} tokens/s  {tokens_per_second / baseline:.2f}x")
