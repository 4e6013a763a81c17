import pandas as pd
import pytest

import satdyn as library
from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings
from satdyn.study.tables import build
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.sat.steps.checker import SatChecker
from tests.commands import satdyn
from tests.study.records import SAT, index_of, rollout, tables_of

PROBLEM = SAT.read_problem({"formula": "p cnf 3 3\n1 2 3 0\n-1 2 0\n-2 -3 0\n"})
START = "Set x1 = true. Set x2 = false. C1 is satisfied by x1 = true."
SLIP = "C2 is satisfied by x1 = true."
WRONG = "Final answer: SAT, with x1 = true, x2 = false, x3 = false"
RIGHT = "Final answer: SAT, with x1 = true, x2 = true, x3 = false"
COLUMNS = ["n_slips", "first_slip", "cause", "decisive", "n_failed_clauses"]


class Secret(Sat):
    confidential = True


def answer(id, *lines, **fields):
    return rollout(id, problem=PROBLEM, response="\n".join(lines), **fields)


def analysed(folder, *records):
    index_of(folder, *records)
    satdyn("analyze", f"study={folder}", "report=false")
    return library.load(folder)


def cells(rollouts, columns):
    return [[None if pd.isna(c) else c for c in row] for row in rollouts[columns].to_numpy()]


def test_columns_and_steps_point_at_the_sentences(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "_BATCH_BYTES", 1)
    math = MathFamily(name="math")
    study = analysed(
        tmp_path,
        answer("a", START, SLIP, WRONG),
        answer("b", START, WRONG),
        rollout("c", math, problem=math.read_problem({"answer": "4"}), response="\\boxed{5}"),
        answer("d", START, SLIP, RIGHT),
        answer("e", START, SLIP, WRONG, finish_reason="length"),
    )
    assert cells(study.rollouts, COLUMNS) == [
        [1, 3, "miseval", 3, 1],
        [0, None, "unchecked", None, 1],
        [None] * 5,
        [1, 3, None, None, 0],
        [1, 3, None, None, None],
    ]
    # An eighth of all assignments fail the first clause, and a quarter each of the others.
    assert study.rollouts["n_failed_at_random"].dropna().tolist() == [0.625] * 3

    steps, rollouts = study.steps, study.rollouts.set_index("rollout_id")
    assert list(steps) == ["rollout_id", "index", "kind", "holds", "why"]
    assert steps["holds"].dtype == bool
    assert steps.groupby("rollout_id").size().to_dict() == rollouts["n_claims"].dropna().to_dict()
    slips = steps[~steps["holds"]].merge(study.sentences)
    assert cells(slips, ["rollout_id", "text", "kind"]) == [[id, SLIP, "miseval"] for id in "ade"]
    assert slips["why"].str.contains("C2 is (¬x1 ∨ x2)", regex=False).all()
    assert rollouts["cause_why"].dropna().str[:5].to_dict() == {"a": "C2 is", "b": "C2 is"}


@pytest.mark.parametrize(
    ("lines", "shown", "hidden"),
    [
        ([START, WRONG], "unchecked", "unknown"),
        (["Final answer: UNSAT"], "unexplored", "unknown"),
        ([START, SLIP, WRONG], "miseval", "miseval"),
    ],
)
def test_hidden_reasoning_is_not_blamed_for_what_it_never_said(tmp_path, lines, shown, hidden):
    records = answer("a", *lines), answer("b", *lines, n_reasoning_tokens=900)
    assert tables_of(tmp_path, *records)[0].rollouts["cause"].tolist() == [shown, hidden]


def test_a_confidential_task_has_no_reasons_in_its_table(tmp_path):
    secret = answer("a", START, SLIP, WRONG, family=Secret(name="secret"))
    batches = []
    tables = build.build_tables(index_of(tmp_path, secret), on_steps=batches.append)
    assert cells(tables.rollouts, ["cause", "cause_why"]) == [["miseval", None]]
    steps = batches[0].to_pandas()
    assert (~steps["holds"]).sum() == 1 and steps["why"].isna().all()


def test_a_study_with_no_claim_has_an_empty_table(tmp_path):
    study = analysed(tmp_path, answer("a", "Hard to say."))
    assert study.steps.empty and study.rollouts["n_claims"].tolist() == [0]


def test_an_open_trace_is_checked_once_and_only_when_asked(tmp_path, monkeypatch):
    fed, feed = [], SatChecker.feed
    monkeypatch.setattr(SatChecker, "feed", lambda self, s: fed.append(s) or feed(self, s))
    record = answer("a", START, SLIP, WRONG)
    trace = Reader(ParseSettings()).open(record)
    assert not fed
    assert (trace.checked.first_slip, trace.checked.cause[:2]) == (3, ("miseval", 3))
    tables_of(tmp_path, record)
    assert fed == trace.sentences * 2
