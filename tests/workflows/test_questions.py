"""A file of questions as people edit it between runs."""

import re
import shutil
from pathlib import Path

import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.folders import graded
from tests.scripted import prompt_of
from tests.server import Server

ROWS = [f"q{n},What is {n} plus {n}?,{2 * n}" for n in range(1, 5)]


def adder(body):
    return rf"\boxed{{{sum(map(int, re.findall(r'[0-9]+', prompt_of(body))))}}}"


@pytest.fixture
def ask(tmp_path):
    """Runs on a file with these rows, and returns how many requests that took."""
    with Server(adder) as server:

        def run(rows, *keys, file="sums.csv", head="id,question,answer", task="math"):
            path = tmp_path / file
            path.parent.mkdir(exist_ok=True)
            path.write_text("\n".join([head, *rows]) + "\n")
            before, where = len(server.requests), served(server, tmp_path / "study")
            satdyn("run", *where, f"task={task}", f"task.path={path}", "analyze=false", *keys)
            return len(server.requests) - before

        yield run


@pytest.fixture
def analysed(tmp_path):
    def analyse():
        satdyn("analyze", f"study={tmp_path / 'study'}", "report=false")
        return load(tmp_path / "study")

    return analyse


@pytest.fixture
def table(tmp_path):
    return lambda: graded(tmp_path / "study")


def test_order_place_and_growth_are_nothing(ask, table):
    assert ask(ROWS, "problems=2") == 2
    assert ask(ROWS[::-1], "problems=2") == 0
    assert ask(ROWS[::-1]) == 2
    assert ask(ROWS[::-1], file="sorted.csv") == 0
    assert ask(["q9,What is 9 plus 9?,18", *ROWS], file="moved/sums.csv") == 1
    assert table()["task"].tolist() == ["math"] * 5


@pytest.mark.parametrize(("keys", "asked"), [((), 0), (("samples=2",), 4), (("seed=1",), 4)])
def test_the_latest_key_grades(ask, table, keys, asked):
    ask(["q1,What is 1 plus 1?,3", *ROWS[1:]])
    assert ask(ROWS, *keys) == asked
    rollouts = table()
    assert set(rollouts["outcome"]) == {"correct_complete"} and len(rollouts) == 4 + asked
    assert set(rollouts["problem_id"]) == {"q1", "q2", "q3", "q4"}


def test_changed_text_is_asked_again_and_the_old_left_out_until_it_returns(ask, analysed, table):
    ask(ROWS)
    old = set(table()["rollout_id"])
    assert ask(["q1,Add 1 and 2.,3", *ROWS[1:]]) == 1
    study = analysed()
    assert sorted(study.rollouts["problem_id"]) == ["q1", "q2", "q3", "q4"]
    assert len(old & set(study.rollouts["rollout_id"])) == 3
    notices = study.results["notices"].set_index("kind")
    assert notices.loc["reworded", "model"] == "scripted"
    assert ask(ROWS) == 0
    assert set(table()["rollout_id"]) == old


def test_new_ids_for_the_same_texts_ask_nothing(ask, analysed):
    texts = [row.partition(",")[2] for row in ROWS]
    assert ask(texts, head="question,answer") == 4
    assert ask(ROWS, head="Problem ID,question,answer") == 0
    assert ask(ROWS, file="other.csv") == 4
    renumbered = [f"q{n},{text}" for n, text in enumerate(["What is 5 plus 6?,11", *texts], 1)]
    assert [ask(renumbered, file="other.csv") for _ in range(2)] == [1, 0]
    rollouts = analysed().rollouts
    assert sorted(rollouts.value_counts("task")) == [4, 5]
    assert set(rollouts["outcome"]) == {"correct_complete"}


def test_a_rewording_is_seen_under_a_spaced_header(ask, table):
    head = "Problem ID,question,answer"
    ask(ROWS, head=head)
    assert ask(["q1,Add 1 and 1.,2", *ROWS[1:]], head=head) == 1
    assert sorted(table()["problem_id"]) == ["q1", "q2", "q3", "q4"]


def test_a_set_with_every_question_reworded_is_still_the_set(ask, table):
    ask(ROWS)
    assert ask([row.replace("What", "How much") for row in ROWS]) == 4
    assert table()["task"].tolist() == ["math"] * 4


@pytest.mark.parametrize("file", ["sums.csv", "other/sums.csv", "other.csv"])
def test_different_sets_never_merge(ask, table, file):
    ask(ROWS)
    assert (
        ask([ROWS[0], *(f"q{n},What is {n} plus 20?,{n + 20}" for n in (2, 3, 4))], file=file) == 4
    )
    assert ask(ROWS) == 0
    assert table()["task"].value_counts().tolist() == [4, 4]


def test_shuffled_options_are_no_rewording_but_another_right_one_is(ask, table):
    head = "Record ID,Question,Correct Answer," + ",".join(f"Incorrect Answer {n}" for n in "123")
    for seed in range(3):
        ask(["a,Which is red?,rose,sky,moss,coal"], f"seed={seed}", head=head, task="gpqa")
    ask(["a,Which is red?,rose,sky,moss,coal", "b,Why?,w,x,y,z"], head=head, task="gpqa")
    assert len(table()) == 4
    assert (
        ask(["a,Which is red?,sky,rose,moss,coal", "b,Why?,w,x,y,z"], head=head, task="gpqa") == 1
    )
    assert len(table()) == 2


def test_a_format_1_set_is_found_after_sorting(tmp_path):
    fixture = Path(__file__).parents[1] / "format1"
    study = shutil.copytree(fixture / "study", tmp_path / "study")
    head, *rows = (fixture / "inputs" / "questions.csv").read_text().splitlines()
    (tmp_path / "questions.csv").write_text("\n".join([head, *rows[::-1]]))
    with Server(adder) as server:
        path = f"task.path={tmp_path / 'questions.csv'}"
        satdyn("run", *served(server, study), "task=math", path, "analyze=false")
    assert server.requests == []
