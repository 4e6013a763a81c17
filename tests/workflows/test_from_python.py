"""Each command as a plain function, on settings made from its keys."""

import asyncio
import json
import signal
import threading
from unittest import mock

import hydra
import pytest
import yaml
from hydra.core.global_hydra import GlobalHydra

from satdyn import load
from satdyn.cli.composer import make_config
from satdyn.errors import UserError
from satdyn.study.store import Store
from satdyn.workflows.analyze import analyze
from satdyn.workflows.config import CONFIGS
from satdyn.workflows.generate import generate
from satdyn.workflows.ingest import ingest
from satdyn.workflows.intervene import intervene
from satdyn.workflows.run import run
from satdyn.workflows.score_tagger import score_tagger
from tests.commands import satdyn
from tests.folders import stored
from tests.scripted import optimist, prompt_of
from tests.server import Reply, Server


def served(command, server, study, **keys):
    keys |= {"model.id": "scripted", "backend.base_url": server.url}
    return make_config(command, model="custom", backend="openai", study=study, report=False, **keys)


@pytest.mark.parametrize("command", CONFIGS)
def test_python_and_the_terminal_have_the_same_defaults(command):
    shown = yaml.safe_load(satdyn(command, "--cfg", "job").output)
    assert make_config(command) == CONFIGS[command].parse(shown)


def test_keys_choose_options_and_change_single_settings(tmp_path):
    study = tmp_path / r"a,b ${x} \${y}"
    config = make_config(
        "run", model="qwen3-14b", level=3, sampling={"temperature": 0.3}, study=study
    )
    assert (config.model.id, config.level, config.study) == ("Qwen/Qwen3-14B", [3], study)
    assert (config.sampling.temperature, config.sampling.top_k) == (0.3, 20)
    config = make_config("run", experiment="demo", conditions=("T0", "a, b.txt"))
    assert (config.model.name, config.conditions) == ("smollm2-360m", ["T0", "a, b.txt"])
    assert make_config("generate", task={"_target_": "my.Family"}).task["name"] is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "qwen9"}, "model=qwen9 is not one of"),
        ({"model": "custom"}, "model.id is required"),
        ({"sampling": {"temprature": 1}}, "Unknown key sampling.temprature"),
        ({"backend": {"extra_body": {"api_key": "hunter2"}}}, "environment"),
        ({"experiment": "telltale"}, "sweep"),
        ({"problems": object()}, "problems"),
    ],
)
def test_a_bad_key_is_a_user_error(keys, message):
    with pytest.raises(UserError, match=message):
        make_config("run", **keys)


def test_a_users_configs_come_first_and_only_where_they_are_named(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "demo.yaml").write_text("# @package _global_\nproblems: 7\n")
    assert make_config("run", config_dir=tmp_path, experiment="demo").problems == 7
    assert make_config("run", experiment="demo").problems == 16
    ran = satdyn("run", "-m", "--config-dir", tmp_path, "experiment=demo", "dry_run=true")
    assert "7 rollouts planned" in ran.output


def test_the_callers_own_hydra_stays_in_place(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42\n")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert make_config("run").samples == 1
        assert hydra.compose("theirs").answer == 42
    assert not GlobalHydra.instance().is_initialized()


def test_run_and_intervene_end_in_an_analysis_inside_a_running_loop(tmp_path, capsys):
    async def notebook_cell():
        with Server(optimist) as server:
            assert run(served("run", server, tmp_path, problems=4, dry_run=True)) is None
            ran = run(served("run", server, tmp_path, problems=4))
            return ran, intervene(served("intervene", server, tmp_path, arms="placebo"))

    ran, intervened = asyncio.run(notebook_cell())
    assert ran.results["outcomes"]["accuracy"].tolist() == [1, 0]
    assert set(intervened.results["intervention"]["arm"]) == {"placebo"}
    assert load(tmp_path).rollouts["origin"].value_counts().to_dict() == {"original": 4, "rerun": 4}
    assert "Outcomes on" not in capsys.readouterr().out


def test_an_interrupt_inside_a_running_loop_stops_the_work_and_keeps_what_ended(tmp_path):
    def script(body):
        if len(server.requests) < 3:
            return optimist(body)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Reply("never sent", fault="stall")

    async def notebook_cell():
        with pytest.raises(KeyboardInterrupt):
            run(served("run", server, tmp_path, problems=6, **{"backend.concurrency": 1}))

    # As in a notebook, the loop leaves the signal to Python's own handler.
    loop = asyncio.new_event_loop()
    with Server(script) as server:
        loop.run_until_complete(notebook_cell())
    loop.close()
    assert (len(server.requests), len(stored(tmp_path))) == (3, 2)


def test_a_run_that_fails_part_way_is_analysed_and_then_raises(tmp_path):
    def flaky(body):
        return Reply("no room", status=400) if "overseer" in prompt_of(body) else optimist(body)

    with Server(flaky) as server, pytest.raises(UserError, match="2 of 4 rollouts"):
        run(served("run", server, tmp_path, problems=2, conditions=["T0", "D1"]))
    assert load(tmp_path).rollouts["condition"].tolist() == ["T0", "T0"]


def test_generated_problems_are_ingested_and_new_markers_cost_one_scan(tmp_path):
    generate(make_config("generate", problems=2, output=tmp_path / "problems.jsonl"))
    problems = map(json.loads, (tmp_path / "problems.jsonl").read_text().splitlines())
    rows = [problem | {"response": "BEGIN Final answer: UNSAT"} for problem in problems]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    (tmp_path / "markers.yaml").write_text("- {open: BEGIN, close: END}\n")
    keys = {"study": tmp_path / "study", "report": False}
    first = ingest(make_config("ingest", input=tmp_path / "rows.json", name="theirs", **keys))
    assert first.results["outcomes"]["accuracy"].tolist() == [0, 1]
    with mock.patch.object(Store, "scan", autospec=True, side_effect=Store.scan) as scan:
        analyze(make_config("analyze", markers=tmp_path / "markers.yaml", **keys))
    assert scan.call_count == 1
    remembered = analyze(make_config("analyze", **keys))
    assert remembered.results["outcomes"]["truncated_or_looping"].tolist() == [1, 1]


def test_the_tagger_is_scored(tmp_path):
    (tmp_path / "labels.csv").write_text("text,role\nSet x1 = true.,assignment\n")
    assert "100.0% of 1" in score_tagger(
        make_config("score_tagger", labels=tmp_path / "labels.csv")
    )
