"""Many processes on one study: shards, rivals, merged folders and the Slurm launcher."""

import os
import shutil
import signal
import subprocess
import sys

import psutil

from satdyn import load
from satdyn.study.store import Store
from tests.commands import satdyn
from tests.fleet import (
    ROOT,
    answer,
    assert_complete,
    finish,
    run_keys,
    start,
    wait_until,
)
from tests.folders import stored
from tests.server import Reply, Server

LOCAL = ["-m", "hydra/launcher=slurm", "hydra.launcher.cluster=local"]


def test_shards_in_separate_studies_merge_by_copying_their_raw_files(tmp_path):
    studies = [tmp_path / name for name in "abc"]
    with Server(answer) as server:
        shards = [
            start("run", *run_keys(server, study, 30), f"shard={number}/3")
            for number, study in enumerate(studies)
        ]
        for shard in shards:
            finish(shard)
        assert len(server.requests) == 30
        assert all(stored(study) and not (study / "tables").exists() for study in studies)
        for study in studies[1:]:
            shutil.copytree(study / "raw", studies[0] / "raw", dirs_exist_ok=True)
        merged = satdyn("run", *run_keys(server, studies[0], 30), "analyze=false")
        assert "0 missing" in merged.output
        assert len(server.requests) == 30
        assert_complete(studies[0], server, 30)


def test_four_writers_and_an_analyser_lose_and_double_nothing(tmp_path):
    def script(body):
        # The last rollouts wait until the analysis has ended, so that all five surely overlap.
        held = len(server.requests) > 40 and not analysed
        return Reply(answer(body), status=429 if held else 200, headers={"retry-after-ms": "1500"})

    analysed = False
    with Server(script) as server:
        keys = [*run_keys(server, tmp_path, 60), "analyze=false", "backend.retries=100"]
        parts = [["shard=0/2"], ["shard=1/2"], ["conditions=[D1]"], ["conditions=[D1]"]]
        writers = [start("run", *keys, *part) for part in parts]
        try:
            wait_until(lambda: len(stored(tmp_path)) >= 40, writers[-1])
            satdyn("analyze", f"study={tmp_path}", "report=false")
            partial = load(tmp_path).rollouts
        finally:
            analysed = True
        for writer in writers:
            finish(writer)
        assert_complete(tmp_path, server, 120)
    assert partial["rollout_id"].is_unique and partial["provisional"].all()
    assert len(stored(tmp_path)) > 120, "the rivals made no rollout twice, so nothing was tested"
    satdyn("analyze", f"study={tmp_path}", "report=false")
    table = load(tmp_path).rollouts
    assert table.groupby("condition")["problem_id"].agg(["size", "nunique"]).eq(60).all(axis=None)
    assert not table["provisional"].any()


def test_a_requeued_job_resumes_and_the_sweep_is_analysed_at_its_end(tmp_path):
    def script(body):
        return Reply(answer(body), fault="stall" if 5 < len(server.requests) <= 9 else None)

    study = tmp_path / "my study"
    with Server(script) as server:
        sweep = start("run", *LOCAL, *run_keys(server, study, 12), "report=false", cwd=tmp_path)
        wait_until(lambda: len(server.requests) == 9, sweep)
        family = psutil.Process(sweep.pid).children(recursive=True)
        [job] = [process for process in family if not process.children()]
        # What Slurm sends before it pre-empts a job or its time runs out.
        job.send_signal(signal.SIGUSR2)
        assert "0 GPUs" in finish(sweep)
        assert len(server.requests) == 9 + 7
        assert_complete(study, server, 12)
    assert len(load(study).rollouts) == 12
    assert list(tmp_path.iterdir()) == [study]
    assert list(study.glob("logs/*/jobs/*/*_log.err"))


PROBE = """
import os
import satdyn.workflows.run
from satdyn.cli.main import main
from satdyn.errors import UserError

def job(config, analyze):
    (config.study / config.model.name).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    if config.model.toy:
        raise UserError("too small to try")

satdyn.workflows.run.run = job
main("run", "")
"""


def probe(study, *keys, **environment):
    """A sweep whose jobs only write down the GPUs that they were given."""
    models = "model=llama3-70b,smollm2-135m,qwen3-8b"
    return subprocess.run(
        [sys.executable, "-c", PROBE, models, f"study={study}", "analyze=false", *keys],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
    )


def test_each_model_gets_its_own_gpus_and_a_failed_job_shows_its_error(tmp_path):
    done = probe(tmp_path, *LOCAL)
    given = {path.name: path.read_text() for path in tmp_path.glob("*-*")}
    assert given == {"llama3-70b": "0,1,2,3", "qwen3-8b": "0", "smollm2-135m": ""}, done.stderr
    assert done.returncode == 1
    assert "too small to try" in done.stderr and "1 of 3 jobs failed" in done.stderr


def test_what_sbatch_is_asked_for(tmp_path):
    for name in ("srun", "sbatch"):
        (tmp_path / name).write_text(
            '#!/bin/sh\ncat "$1" > "$0.script"\necho no such partition >&2\nexit 1\n'
        )
        (tmp_path / name).chmod(0o755)
    keys = ["-m", "hydra/launcher=slurm", "hydra.launcher.slurm.partition=long"]
    done = probe(tmp_path / "study", *keys, PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert done.returncode == 1 and "Cannot submit to slurm: no such partition" in done.stderr
    script = (tmp_path / "sbatch.script").read_text()
    for option in ("gpus-per-node=4", "partition=long", "time=720", "signal=USR2@"):
        assert f"#SBATCH --{option}" in script


def test_a_dry_run_submits_nothing(tmp_path):
    output = finish(start("run", *LOCAL, f"study={tmp_path}", "dry_run=true"))
    assert "rollouts planned" in output
    assert not Store(tmp_path).files() and not list(tmp_path.glob("logs/*/jobs"))
