import re
import subprocess
import sys

import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.levelled import weakening
from tests.scripted import perfect
from tests.server import Reply, Server

GRID = ["level=3", "problems=80", "samples=2", "conditions=[T0,D1]"]


def files(study):
    return {path: path.stat().st_mtime_ns for path in [study, *study.rglob("*")]}


def answers(output):
    return dict(re.findall(r"^    (\w+) +(yes|no|\d+%)", output, re.MULTILINE))


def number(pattern, output):
    return float(re.search(pattern, output)[1].replace(",", ""))


def test_the_forecast_comes_true_and_writes_nothing(tmp_path):
    with Server(weakening(0, 0, 0.7)) as server:
        keys = served(server, tmp_path)
        satdyn("run", *keys, "level=3", "problems=40", "analyze=false")
        before = files(tmp_path)
        output = satdyn("run", *keys, *GRID, "dry_run=true").output
        assert files(tmp_path) == before and len(server.requests) == 40
        assert "280 missing rollouts" in output and "the pilot lacks D1" in output
        satdyn("run", *keys, *GRID, "report=false")
        finished = answers(satdyn("run", *keys, *GRID, "dry_run=true").output)
    study = load(tmp_path)
    later = study.rollouts[
        study.rollouts["run_id"].map(study.rollouts["run_id"].value_counts()) > 40
    ]
    assert number(r"about [\d,]+ \(([\d,]+) to", output) < later["n_tokens"].sum()
    assert later["n_tokens"].sum() < number(r"to ([\d,]+)\) of output", output)
    assert len(finished) == 7 and answers(output).keys() == finished.keys()
    for result, answer in finished.items():
        rows = study.results["slips_by_model" if result == "slips" else result]
        has_data = len(rows.dropna(subset="auroc") if result == "slips" else rows) > 0
        assert answer == ("yes" if has_data else "no"), result
        assert answers(output)[result] != ("no" if has_data else "yes"), result


def test_time_comes_from_the_pilots_pace(tmp_path):
    with Server(lambda body: Reply("Final answer: UNSAT", delay=0.02, usage=False)) as server:
        keys = [*served(server, tmp_path), "backend.concurrency=1", "analyze=false"]
        satdyn("run", *keys, "level=1", "problems=6")
    output = satdyn(
        "run", *keys, "level=[1,2]", "problems=2000", "task.labels=[SAT]", "dry_run=true"
    ).output
    # No reply can take less than its three delays.
    assert number(r"about ([\d.]+) hours", output) >= 3997 * 0.06 / 3600 * 0.95
    assert "uses level 1 for level 2" in output and "counted no tokens" in output
    assert answers(output)["pairs"] == answers(output)["voting"] == "no"


@pytest.mark.parametrize(
    ("key", "said", "unsaid"),
    [
        ("sampling.temperature=0.123", "No forecast", "Tokens"),
        ("task.generator=twin", "No forecast", "Tokens"),
        ("monitor=loops", "if the monitor changes none", "Power"),
        ("problems=3", "so few problems", "Tokens"),
        ("shard=0/2", "on all problems", "for 46 missing"),
    ],
)
def test_what_a_pilot_cannot_tell_is_left_out(tmp_path, key, said, unsaid):
    with Server(perfect) as server:
        keys = [*served(server, tmp_path), "level=2", "analyze=false"]
        satdyn("run", *keys, "problems=4")
    output = satdyn("run", *keys, key, "dry_run=true").output
    assert said in output and unsaid not in output


def test_without_a_pilot_no_pandas_is_loaded(tmp_path):
    keys = ["level=frontier", "dry_run=true", f"study={tmp_path}"]
    command = [sys.executable, "-X", "importtime", "-m", "satdyn.run", *keys]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "pydantic" in ran.stderr and "pandas" not in ran.stderr and "numpy" not in ran.stderr
