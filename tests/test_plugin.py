"""Task families from other packages: the example, installed by pip, and some smaller ones."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from satdyn import load
from satdyn.tasks.contract import Outcome, Problem, Selection
from satdyn.tasks.steps import Answer
from tests.commands import satdyn, served
from tests.server import Server

EXAMPLE = Path(__file__).parents[1] / "examples" / "colouring"
SOURCE = EXAMPLE / "satdyn_colouring" / "__init__.py"
GUIDE = Path(__file__).parents[1] / "docs" / "families.md"


@cache
def find_colouring(nodes, edges):
    colourings = product(["red", "green", "blue"], repeat=nodes)
    return next((c for c in colourings if all(c[a - 1] != c[b - 1] for a, b in edges)), None)


def colourist(body):
    """Right on half its first tries and on every rerun. It backtracks far more when it fails."""
    prompt, random = body["messages"][-1]["content"], Random(body["seed"])
    nodes = int(re.search(r"nodes 1 to (\d+)", prompt)[1])
    edges = tuple((int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", prompt))
    colours = find_colouring(nodes, edges)
    right = "triangle" in prompt or random.random() < 0.5
    steps = ["Node 2 is blue.", "Its edge is fine.", "That is a clash.", "Wait, backtrack."]
    work = random.choices(steps, [4, 4, 1, 0.3 if right else 6], k=20)
    listed = enumerate(colours if right and colours else ["red"] * nodes, 1)
    verdict = "COLOURABLE\n" + ", ".join(f"{node}={colour}" for node, colour in listed)
    return "\n".join(
        [*work, f"Final answer: {'UNCOLOURABLE' if right and not colours else verdict}"]
    )


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A study of the installed example: a short run, a longer one, and an intervention."""
    folder = tmp_path_factory.mktemp("plugin")
    site, source = folder / "site", shutil.copytree(EXAMPLE, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--no-cache-dir", "--target", site, source], check=True)
    asked = []
    with Server(colourist) as server, pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        for name, *arguments in [
            ["run", "problems=10", "samples=4", "analyze=false"],
            ["run", "problems=80", "samples=4", "analyze=false"],
            ["intervene", "trigger=[wrong_sat,right_sat,witness]"],
        ]:
            satdyn(name, "task=colouring", *arguments, *served(server, folder / "study"))
            asked.append(len(server.requests))
    study = load(folder / "study")
    first_tries = study.rollouts.query("origin == 'original'")
    return SimpleNamespace(folder=folder, asked=asked, study=study, first_tries=first_tries)


def test_it_runs_and_resumes(example):
    assert example.asked[:2] == [40, 320]
    outcomes = example.study.results["outcomes"].query("condition == 'T0'")
    assert set(outcomes["task"]) == {"colouring"}
    assert set(outcomes["label"]) == {"COLOURABLE", "UNCOLOURABLE"}
    assert outcomes["n"].sum() == 320
    assert outcomes["accuracy"].between(0.35, 0.65).all()


def test_its_arm_repairs_what_its_witness_check_finds(example):
    wrong = example.first_tries.query("outcome == 'wrong_complete'")
    assert not wrong["witness_ok"].any()
    reruns = example.study.rollouts.dropna(subset="parent_id")
    assert set(wrong["rollout_id"]) < set(reruns["parent_id"])
    assert set(reruns["condition"]) == {"case_split"}
    row = example.study.results["intervention"].query("arm == 'case_split'").iloc[0]
    assert row["n_wrong_sat"] == wrong["wrong_sat"].sum() > 0
    assert (row["accuracy"], row["broken"]) == (1, 0)


def test_its_roles_show_the_planted_signal(example):
    results = example.study.results
    roles = {"colouring", "edge_check", "clash", "backtracking", "finalization"}
    assert set(example.study.sentences["role"]) == roles
    pair = results["pairs"].set_index("feature").loc["density_backtracking"]
    assert pair["delta"] > 0.2 and pair["p_holm"] < 0.001
    assert results["early_warning"].query("detector == 'causal'")["auroc"].min() > 0.8
    assert results["unsat_diagnosis"]["auroc"].min() > 0.9


def test_it_gets_bursts_and_a_report(example):
    assert example.study.tables["bursts"]["n_events"].max() > 5
    assert set(example.study.results["filters"]["task"]) == {"colouring"}
    page = (example.folder / "study" / "report.html").read_text(encoding="utf-8")
    assert "UNCOLOURABLE" in page and "edge_check" in page


@pytest.fixture(scope="module")
def family():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLE)
        return import_module("satdyn_colouring").Colouring


def test_the_example_is_short_and_its_labels_are_right(family):
    assert len(SOURCE.read_text().splitlines()) < 100
    for density in (1.6, 2):
        problems = family(edges_per_node=density).problems(Selection((1, 2), 6))
        assert Counter(problem.label for problem in problems)["COLOURABLE"] == 6
        for problem in problems:
            found = find_colouring(problem.data["nodes"], tuple(map(tuple, problem.data["edges"])))
            assert (found is None) == (problem.label == "UNCOLOURABLE")


@pytest.mark.parametrize(
    ("answer", "outcome", "witness_ok"),
    [
        ("**Final answer:** colorable\n1=red, 2=Blue, 3: red", Outcome.CORRECT, True),
        ("Final answer: COLOURABLE 1=red, 2=red, 3=blue", Outcome.WRONG, False),
        ("Final answer: COLOURABLE 1=red, 2=blue", Outcome.FORMAT, False),
        ("Final answer: COLOURABLE 1=red, 2=blue, 3=red, 3=blue", Outcome.FORMAT, False),
        ("Final answer: COLOURABLE. No. Final answer: not colourable", Outcome.WRONG, None),
        ("It may be colourable.", Outcome.FORMAT, None),
    ],
)
def test_the_example_grades(family, answer, outcome, witness_ok):
    path = Problem(problem_id="p", data={"nodes": 3, "edges": [[1, 2], [2, 3]]}, label="COLOURABLE")
    grade = family().grade(path, answer)
    assert (grade.outcome, grade.witness_ok) == (outcome, witness_ok)


def test_the_example_checks_steps(family):
    path = Problem(problem_id="p", data={"nodes": 3, "edges": [[1, 2], [2, 3]]}, label="COLOURABLE")
    checker = family.checker(path.data)
    assert checker.feed("Let me start.").followed is None
    assert checker.feed("Node 1 is red, node 2 is blue and node 3 is blue.").followed
    assert checker.feedback() == "Wait, nodes 2 and 3 share an edge, and both are blue."
    trace = ["Edge 2-1 is fine.", "Edge 1-3 clashes.", "If edge 2-3 is fine?", "Edge 2-3 is fine."]
    claims = [[claim[:2] for claim in checker.feed(sentence).claims] for sentence in trace]
    assert claims == [[("miseval", True)], [("misread", False)], [], [("miseval", False)]]
    grade = family().grade(path, "Final answer: COLOURABLE 1=red, 2=blue, 3=blue")
    answer = Answer(grade.claim, grade.columns["assignment"])
    assert checker.cause(answer)[:2] == ("miseval", 5)
    assert checker.failures(answer) == (1, 2 / 3, 2)


@pytest.fixture
def squares(tmp_path, monkeypatch):
    """Runs the guide's smallest family, with its analysis and section after an edit to them."""
    blocks = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.syspath_prepend(tmp_path)

    def run(old="", new="", ok=True):
        (tmp_path / "squares.py").write_text((blocks[0] + blocks[-2]).replace(old, new))
        (tmp_path / "squares_parity.py").write_text(blocks[-1].replace(old, new))
        with Server(lambda body: "Let me think.\nWait, it is 121") as server:
            keys = ("task._target_=squares.Squares", "problems=3")
            return satdyn("run", *keys, *served(server, tmp_path / "study"), ok=ok)

    yield run
    for name in ("squares", "squares_parity"):
        sys.modules.pop(name, None)


def test_the_guides_family_runs_by_its_import_path_and_brings_an_analysis(squares, tmp_path):
    squares()
    study = load(tmp_path / "study")
    assert set(study.rollouts["task"]) == {"squares"}
    assert Counter(study.rollouts["outcome"]) == {"correct_complete": 1, "wrong_complete": 2}
    parity = study.results["parity"][["task", "odd", "n", "accuracy", "provisional"]]
    assert parity.to_numpy().tolist() == [
        ["squares", False, 2, 0, False],
        ["squares", True, 1, 1, False],
    ]
    page = (tmp_path / "study" / "report.html").read_text(encoding="utf-8")
    assert "Are odd numbers harder to square?" in page


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"parity"', '"outcomes"', "returns outcomes, a name already in use"),
        (":analyse", ":analyze", "squares_parity:analyze, of the task squares, failed to load"),
    ],
)
def test_a_familys_faulty_analysis_is_named(squares, old, new, words):
    assert words in squares(old, new, ok=False).output


def test_a_plugin_that_fails_to_load_is_named(tmp_path, monkeypatch):
    metadata = tmp_path / "mazes-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: mazes\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[satdyn.tasks]\nmaze = mazes:Maze\n")
    (tmp_path / "mazes.py").write_text("import a_missing_dependency\n")
    monkeypatch.syspath_prepend(tmp_path)
    output = satdyn("run", "task=maze", f"study={tmp_path / 'study'}", ok=False).output
    assert "mazes:Maze" in output and "a_missing_dependency" in output
