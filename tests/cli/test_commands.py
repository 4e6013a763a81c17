import csv
import json
import subprocess
import sys
from importlib.resources import files

import pytest
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from satdyn.cli.arguments import to_override
from satdyn.cli.composer import Composer, parse_config
from satdyn.tasks.sat.dimacs import read_dimacs_file, read_formula
from tests import hydra_memo
from tests.commands import satdyn
from tests.scripted import brute_force

COMMANDS = ["run", "generate", "intervene", "branch", "ingest", "annotate", "analyze"]
COMMANDS += ["status", "retract"]
MODELS = sorted(
    path.name.removesuffix(".yaml") for path in (files("satdyn.conf") / "model").iterdir()
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_every_key(command):
    text = satdyn(command, "--help").output
    for key in yaml.safe_load(satdyn(command, "--cfg", "job").output):
        assert f"\n{key}:" in text or f"\n{key}=" in text or f" {key}," in text


@pytest.mark.parametrize("model", sorted(set(MODELS) - {"custom"}))
def test_a_dry_run_shows_a_request_and_writes_nothing(model, tmp_path):
    output = satdyn("run", f"model={model}", "problems=2", "samples=3", "dry_run=true").output
    assert "6 rollouts planned" in output
    assert "C10: (" in output
    assert ("max_tokens" in output) == model.startswith("smollm2")
    assert not list(tmp_path.iterdir())


def test_a_dry_run_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "satdyn.run", "dry_run=true"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "hydra" in loaded
    assert not loaded & {"torch", "transformers", "vllm", "pandas", "numpy", "aiohttp"}


def test_the_telltale_grid_is_one_job_for_each_model(tmp_path):
    output = satdyn("run", "experiment=telltale", "dry_run=true", "problems=2").output
    assert output.count("120 rollouts planned (10 problems; T0, D1, D2)") == 5
    assert not list(tmp_path.iterdir())
    config = yaml.safe_load(satdyn("run", "experiment=telltale", "--cfg", "job").output)
    assert config["problems"] == 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "model=qwen9"], "qwen3-8b"),
        (["run", "modle=qwen3-8b"], "modle"),
        (["run", "sampling.temprature=1"], "Unknown key sampling.temprature"),
        (["run", "sampling.temperature=-1"], "sampling.temperature=-1"),
        (["run", "problems=0"], "problems=0"),
        (["run", "level=1,2"], "-m"),
        (["run", "shard=4/4"], "0/4"),
        (["run", "conditions=[T9]"], "T0"),
        (["run", "model=custom"], "model.id"),
        (["run", "backend=openai"], "base_url"),
        (["run", "task.path=nowhere"], "nowhere"),
        (["run", "-m", "backend=openai", "backend.api_key=hunter2"], "environment"),
        (["run", "-m", "OPENAI_API_KEY=hunter2"], "environment"),
        (["run", "-m", "backend=openai", "backend.api_key_env=hunter2"], "environment"),
        (["run", "-m", "backend=openai", "backend.extra_body={api_key:hunter2}"], "environment"),
        (["run", "model=custom", "model.name=mine"], "model.id is required"),
        (["run", "model=Qwen/Qwen3-8B"], "model=Qwen/Qwen3-8B is not one of"),
        (["run", "conditions=T0,D1"], "give a list"),
        (["run", "study="], "the path is empty"),
        (["run", f"seed={2**63}"], "seed="),
        (["analyze", "model=qwen3-8b"], "Unknown key model"),
        (["ingest", "input="], "the path is empty"),
        (["run", "experiment=intervention"], "satdyn.intervene"),
        (["analyze"], "no rollouts"),
        (["intervene"], "no rollouts"),
        (["ingest"], "input="),
        (["generate", "output=problems.csv"], ".jsonl"),
    ],
)
def test_a_mistake_gets_a_short_message_and_leaves_nothing(arguments, message, tmp_path):
    output = satdyn(*arguments, ok=False).output
    assert message in output
    assert "hunter2" not in output
    assert len(output.splitlines()) < 8
    assert not list(tmp_path.iterdir())


@given(st.text(st.sampled_from("aé1. ,()[]{}$=:'\"\\*#~-"), min_size=1, max_size=12))
def test_any_path_reaches_the_config_as_typed(path):
    path = f"./{path}"
    parsed = OverridesParser.create().parse_override(to_override(f"input={path}", sweep=False))
    assert OmegaConf.create({"input": parsed.value()}).input == path


def test_generate_writes_rows_or_files_and_never_replaces_other_problems(tmp_path):
    satdyn("generate", "level=[1,2]", "problems=4", "output=p.jsonl")
    satdyn("generate", "level=[1,2]", "problems=6", "output=p.jsonl")
    satdyn("generate", "level=[1,2]", "problems=6", "output=cnf")
    rows = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    assert [row["level"] for row in rows] == [1] * 6 + [2] * 6
    with (tmp_path / "cnf" / "labels.csv").open() as file:
        listed = list(csv.DictReader(file))
    for row, entry in zip(rows, listed, strict=True):
        assert set(row) == {"problem_id", "group", "level", "formula", "label"}
        formula = read_formula(row["formula"])
        assert formula == read_dimacs_file(tmp_path / "cnf" / entry["file"])
        assert (
            row["label"] == entry["label"] == ("SAT" if brute_force(formula.clauses) else "UNSAT")
        )
    assert "other problems" in satdyn("generate", "seed=1", "output=p.jsonl", ok=False).output


def test_an_experiments_jobs_are_known_before_any_is_launched():
    composer = Composer("run", ["experiment=telltale", "problems=2", "seed=0,1"], True, None)
    jobs = [parse_config("run", each).as_run() for each in composer.sweep_configs()]
    assert len({job.job for job in jobs}) == 10
    assert {job.n_asked for job in jobs} == {120}


def test_the_tests_memo_of_defaults_changes_no_config():
    lines = ["experiment=demo", "model=custom model.id=x task=math", "backend=openai seed=3", ""]

    def configs():
        return [Composer("run", line.split(), False, None)._config for line in lines]

    hydra_memo.switch(on=False)
    try:
        plain = configs()
    finally:
        hydra_memo.switch(on=True)
    for remembered in (configs(), configs()):
        assert list(map(OmegaConf.to_yaml, remembered)) == list(map(OmegaConf.to_yaml, plain))
