"""`satdyn.Study`, from a script and in a real Jupyter kernel."""

import os
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel

import satdyn
from satdyn.errors import UserError
from tests import commands
from tests.continuing import continuing, reasoner
from tests.scripted import optimist, prompt_of
from tests.server import Reply, Server

FORMULA = "p cnf 2 2\n1 2 0\n-1 0\n"
HOSTILE = "<img src=x onerror=alert(1)> costs $5 or $6 \x1b[2J."
THINKING = f"{HOSTILE}\nC1 is (NOT x1 OR x2).\nSet x1 = true."
ROW = {
    "formula": FORMULA,
    "model": "<b>m</b>",
    "response": f"<think>{THINKING}</think>x1 = true, x2 = true\nFinal answer: SAT",
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def served(server):
    return {"model": {"id": "scripted"}, "backend": {"name": "openai", "base_url": server.url}}


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    study = satdyn.Study(tmp_path_factory.mktemp("notebook") / "study")
    assert study.ingest(pd.DataFrame([ROW]), task="sat", analyze=False) is None
    assert len(study.rollouts) == 1
    return study


def test_importing_satdyn_loads_no_library():
    code = "import sys, satdyn; print(*{'pandas', 'hydra', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_the_text_of_a_trace_is_a_table(ingested):
    (row,) = satdyn.load(ingested.folder).traces.to_dict("records")
    assert list(row) == ["rollout_id", "prompt", "thinking", "answer", "problem"]
    assert (row["thinking"], row["answer"]) == (THINKING, ROW["response"].partition("</think>")[2])
    assert pd.isna(row["prompt"]) and "C2: (NOT x1)" in row["problem"]


def test_a_trace_is_shown_with_its_roles_and_slips_and_stays_text(ingested, capsys):
    shown = ingested.show(ingested.rollouts["rollout_id"][0])
    plain, page = capsys.readouterr().out, Page(shown._repr_html_())
    lines = plain.splitlines()
    assert "\x1b" not in plain and r"\x1b[2J" in plain
    assert "^ slip" in lines[next(n for n, line in enumerate(lines) if "C1 is (NOT" in line) + 1]
    assert "x1 = true, x2 = true" in lines[lines.index("--- answer") + 1]
    assert HOSTILE in page.text and "<b>m</b>" in page.text
    assert "img" not in {tag for tag, _ in page.tags}
    styles = {span.get("title"): span.get("style") for _, span in page.tags}
    slips = set(ingested.steps.query("not holds")["index"])
    for number, role in ingested.sentences[["index", "role"]].to_numpy():
        assert styles[f"{number} {role}"].startswith(styles[role])
        assert ("wavy" in styles[f"{number} {role}"]) == (number in slips)
    with pytest.raises(UserError, match="no rollout_id"):
        ingested.show("nobody")


def test_the_tables_follow_every_call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    study = satdyn.Study("study")
    assert study.status().empty
    with pytest.raises(UserError, match="has no tables"):
        satdyn.load("study")
    with continuing(reasoner(planted=True)) as server:
        keys = served(server) | {"report": False}
        study.run(**keys, level=pd.Series([1]).iloc[0], problems=2)
        assert study.traces["prompt"].isin(map(prompt_of, server.requests)).tolist() == [True] * 2
        earlier = satdyn.load("study")
        monkeypatch.chdir(tmp_path.parent)
        study.branch(**keys, at=0.5, insert="doubt", analyze=False)
    assert study.traces["rollout_id"].tolist() == study.rollouts["rollout_id"].tolist()
    assert (len(earlier.rollouts), len(study.rollouts)) == (2, 4)
    assert set(study.rollouts["model"]) == {"scripted"}
    branch = study.rollouts.query("origin == 'branch'")["rollout_id"].iloc[0]
    assert "starts here\n--- inserted: Wait" in repr(study.show(branch))
    runs = study.status()
    assert runs[["command", "done"]].to_numpy().tolist() == [["run", 2], ["branch", 2]]

    study.retract(run=runs["run_id"][0])
    with pytest.raises(UserError, match="retracted"):
        study.rollouts  # noqa: B018
    with Server(optimist) as server:
        commands.satdyn("run", *commands.served(server, study.folder), "level=1", "analyze=false")
    with pytest.raises(UserError, match="has changed since"):
        earlier.traces  # noqa: B018


def test_a_call_that_fails_part_way_shows_its_notices(tmp_path, capsys):
    def flaky(body):
        return Reply("no room", status=400) if "overseer" in prompt_of(body) else optimist(body)

    study = satdyn.Study(tmp_path)
    with Server(flaky) as server, pytest.raises(UserError, match="2 of 4"):
        study.run(**served(server), problems=2, conditions=["T0", "D1"], report=False)
    assert "Note: scripted on sat is unfinished" in capsys.readouterr().err
    assert study.rollouts["provisional"].tolist() == [True, True]


def test_in_a_jupyter_kernel(tmp_path):
    manager, client = start_new_kernel(startup_timeout=200, cwd=str(tmp_path))

    def cell(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=500)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [each["content"]["data"] for each in outputs if "data" in each["content"]]

    try:
        cell("import asyncio, pandas, satdyn; assert asyncio.get_running_loop()")
        cell("study = satdyn.Study('study')")
        cell(f"study.ingest(pandas.DataFrame([{ROW!r}]), task='sat', analyze=False)")
        with Server(optimist) as server:
            keys = served(server) | {"report": False}
            cell(f"study.run(level=1, problems=2, analyze=False, **{keys})")
            (analysis,) = cell(f"study.intervene(arms='placebo', **{keys})")
        assert analysis["text/plain"].startswith("<Analysis of study: ")
        assert cell("len(study.traces)") == [{"text/plain": "5"}]
        (shown,) = cell("study.show(study.rollouts.query('n_slips > 0').rollout_id.iloc[0])")
        assert "wavy" in shown["text/html"] and "^ slip" in shown["text/plain"]
        assert len(cell("for key in study.rollouts.rollout_id: study.show(key)")) == 5
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


# The first two batches are timed in the script's process. If they are slow, workers take the rest.
OWN = """
import multiprocessing, os, time

SLOW = [] if multiprocessing.parent_process() else [0.7, 0.7]

def worker(trace):
    end = time.process_time() + (SLOW.pop() if SLOW else 0)
    while time.process_time() < end:
        pass
    return os.getpid()
"""

SCRIPT = """
import os, own, pandas, satdyn

print("started")

def here(trace):
    return own.worker(trace)

study = satdyn.Study("study")
rows = [{ROW} | {{"sample": n, "prompt": "x" * 2_000_000}} for n in range(18)]
study.ingest(pandas.DataFrame(rows), features=["own.worker"], report=False)
print(len(study.rollouts), (study.rollouts["worker"] != os.getpid()).sum())
own.SLOW[:] = [0.7, 0.7]
study.analyze(features=["__main__.here"], report=False)
print(set(study.rollouts["here"]) == {{os.getpid()}})
"""


CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


@pytest.mark.skipif((CORES or 1) < 2, reason="workers need two cores")
def test_a_script_without_a_main_guard_runs_once_with_workers(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "script.py").write_text(SCRIPT.format(ROW=ROW))
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output.count("started") == 1
    assert output.splitlines()[-2:] == ["18 16", "True"]
