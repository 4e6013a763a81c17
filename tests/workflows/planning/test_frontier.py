from collections import Counter

import pytest

from satdyn import load
from satdyn.backends.openai.backend import OpenAIBackend
from satdyn.errors import UserError
from satdyn.tasks.contract import Family, Grade, Outcome, Problem
from tests.commands import satdyn, served, spawn
from tests.fleet import wait_until
from tests.folders import stored, write_rows
from tests.levelled import level_of, with_accuracy
from tests.scripted import perfect, prompt_of
from tests.server import Reply, Server

MODEL = with_accuracy(1, 0.6, 0.6)


def frontier(script, study, *keys, ok=True):
    """The output, and the requests."""
    with Server(script) as server:
        ran = satdyn("run", *served(server, study), "level=frontier", "analyze=false", *keys, ok=ok)
    return ran.output, server.requests


def by_level(requests):
    return dict(Counter(map(level_of, requests)))


def test_it_pilots_upward_stops_and_fills_on_one_loaded_model(tmp_path, monkeypatch):
    starts, start = [], OpenAIBackend.start
    monkeypatch.setattr(OpenAIBackend, "start", lambda self: starts.append(1) or start(self))
    keys = ["problems=100", "samples=2"]
    output, requests = frontier(MODEL, tmp_path, *keys)
    assert by_level(requests) == {1: 80, 2: 200, 3: 200, 4: 20}
    assert len({body["seed"] for body in requests}) == 500 and len(starts) == 1
    assert "Level 1 is too easy, clearly, after 80 problems: 40 of 40 right on SAT" in output
    assert "Level 4 is too hard, clearly, after 20 problems: 0 of 10 right" in output
    assert output.count("Chosen: levels 2 and 3 (level=[2,3])") == 1

    again, requests = frontier(MODEL, tmp_path, *keys, "analyze=true", "report=false")
    assert not requests
    said = [[x for x in text.splitlines() if x.startswith("Level ")] for text in (output, again)]
    assert said[0] == said[1]
    study = load(tmp_path)
    assert list(study.results["frontier"]["regime"]) == ["too_easy", *["frontier"] * 2, "too_hard"]
    assert not study.rollouts["provisional"].any()
    assert not frontier(MODEL, tmp_path, *keys, "level=[2,3]")[1]


def test_a_killed_search_ends_as_an_unbroken_one(tmp_path):
    whole = frontier(MODEL, tmp_path / "whole")[1]
    stall = {body["seed"] for body in whole[105:]}
    with Server(lambda b: Reply(MODEL(b), fault="stall" if b["seed"] in stall else None)) as server:
        keys = [*served(server, tmp_path / "killed"), "level=frontier", "analyze=false"]
        with spawn("run", *keys) as process:
            wait_until(lambda: len(stored(tmp_path / "killed")) == 105, process)
            process.kill()
    rest = frontier(MODEL, tmp_path / "killed")[1]
    assert sorted(body["seed"] for body in rest) == sorted(stall)


@pytest.mark.parametrize(
    ("script", "said", "asked"),
    [
        (with_accuracy(), "the easiest is too hard", {1: 20}),
        (with_accuracy(1), "the frontier lies between levels 1 and 2", {1: 40, 2: 20}),
        (with_accuracy(otherwise="No idea."), "unread answers: level 1", {1: 20}),
        (with_accuracy(otherwise=Reply("So", finish_reason="length")), "cut rollouts", {1: 20}),
        # Every failure is a cut, so level 1 may be too easy. Level 2 is still worth its pilot.
        (
            with_accuracy(0.6, otherwise=Reply("So", finish_reason="length")),
            "cut rollouts: levels 1 and 2",
            {1: 80, 2: 20},
        ),
    ],
)
def test_with_no_frontier_it_says_why_and_fills_nothing(tmp_path, script, said, asked):
    output, requests = frontier(script, tmp_path, "problems=200", "task.labels=[SAT]")
    assert said in output and "No level is chosen" in output
    assert by_level(requests) == asked


def test_shards_fill_what_one_pilot_chose(tmp_path):
    model = with_accuracy(0.6)
    output, requests = frontier(model, tmp_path, "shard=0/2", ok=False)
    assert "problems=20 samples=1" in output and not requests
    n_piloted = by_level(frontier(model, tmp_path, "problems=20")[1])[1]
    shares = [frontier(model, tmp_path, "problems=100", f"shard={i}/2")[1] for i in (0, 1)]
    assert all(shares) and by_level(shares[0] + shares[1]) == {1: 100 - n_piloted}


def test_a_dry_run_goes_as_far_as_the_study_does(tmp_path):
    output, requests = frontier(MODEL, tmp_path / "new", "dry_run=true")
    assert "the pilot of level 1 has 20 rollouts planned" in output and "depends" in output
    assert not requests and not (tmp_path / "new").exists()
    frontier(with_accuracy(0.6), tmp_path)
    output, requests = frontier(MODEL, tmp_path, "dry_run=true", "problems=200")
    assert "Chosen: level 1 " in output and "200 rollouts planned" in output and "Power" in output
    assert not requests


def test_the_cap_on_tokens_and_a_failed_request_end_the_search(tmp_path):
    output, requests = frontier(perfect, tmp_path / "a", "backend.max_total_tokens=9000", ok=False)
    assert "max_total_tokens" in output and len(requests) < 120
    output, requests = frontier(lambda body: Reply(""), tmp_path / "b", ok=False)
    assert "still missing" in output and "too hard" not in output


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (["task.labels=[UNSAT]"], "placed on SAT problems"),
        (["task.path=any.cnf"], "needs levels"),
        (["monitor=loops"], "without monitor="),
        (["level=[frontier,2]"], "a list of them, or frontier"),
        (["level=Frontier"], "a list of them, or frontier"),
    ],
)
def test_refusals_cost_no_rollout(tmp_path, keys, said):
    output, requests = frontier(perfect, tmp_path, *keys, ok=False)
    assert said in output and not requests


def test_generate_has_no_frontier(tmp_path):
    ran = satdyn("generate", "level=frontier", f"output={tmp_path / 'a.jsonl'}", ok=False)
    assert "only `run`" in ran.output


def _adder(body):
    """Right up to the hundreds, on every other sum in the thousands, and never beyond."""
    n = int(prompt_of(body).split()[1])
    return f"\\boxed{{{n + 1 if n < 1000 or (n < 10_000 and n % 2) else 0}}}"


@pytest.mark.parametrize("name", ["{}", "Level {}", "{}.5", None, "level"])
def test_questions_are_taken_in_the_order_of_their_levels(tmp_path, name):
    rows = [
        {"question": f"Increase {start + i} by one.", "answer": str(start + i + 1)}
        | ({"level": name.format(level)} if name else {})
        for level, start in [(10, 10_000), (11, 20_000), (9, 1000), (2, 100)]
        for i in range(30)
    ]
    write_rows(tmp_path / "q.jsonl", rows)
    keys, ordered = ["task=math", f"task.path={tmp_path / 'q.jsonl'}"], "{}" in str(name)
    output, requests = frontier(_adder, tmp_path / "study", *keys, ok=ordered)
    if not ordered:
        assert ("is the easiest" if name else "needs levels") in output and not requests
        return
    assert len(requests) == 30 + 30 + 20 and "Chosen: level 9" in output
    assert not frontier(_adder, tmp_path / "study", *keys)[1]


class Sums(Family):
    """It has the levels 2 and 3, and declares nothing."""

    prompts = {"T0": "Increase {n} by one."}

    def problems(self, selection):
        if not set(levels := selection.levels or [2]) <= {2, 3}:
            raise UserError("No such level.")
        numbers = [(x, 10 * x + i * 2 + 1) for x in levels for i in range(selection.per_level or 5)]
        return [Problem(problem_id=f"{x}-{n}", data={"n": n}, level=x) for x, n in numbers]

    def fields(self, problem, earlier_claim):
        return {"n": str(problem.data["n"])}

    def grade(self, problem, answer):
        right = f"{{{problem.data['n'] + 1}}}" in answer
        return Grade(Outcome.CORRECT if right else Outcome.WRONG, "read")


def test_a_family_need_not_declare_its_levels(tmp_path):
    output, requests = frontier(_adder, tmp_path, f"task._target_={__name__}.Sums")
    assert "all are too easy" in output and len(requests) == 40 + 40
