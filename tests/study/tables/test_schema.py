import pytest

from satdyn.errors import UserError
from satdyn.study.records import ParseSettings
from satdyn.study.tables.schema import ROLLOUTS
from satdyn.tasks.contract import Grade, Outcome, Problem
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.trust import trust
from tests.study.records import PROBLEM, rollout, tables_of
from tests.synthetic import Plain


class Bare(Plain):
    prompts = {"T0": "{question}"}

    def grade(self, problem, answer):
        return Grade(Outcome.CORRECT, "given", columns=problem.data)


class Echo(Sat):
    """Its response is the name of its feature."""

    def columns(self, problem, sentences):
        return {sentences[0]: 1.0}


def bare(**columns):
    return rollout(family=Bare(name="bare"), problem=Problem(problem_id="p", data=columns))


def test_the_table_has_the_declared_columns_and_types_even_where_all_is_missing(tmp_path):
    rollouts = tables_of(tmp_path, bare())[0].rollouts
    declared = {name: kind for name, kind in ROLLOUTS.items() if not name.startswith("_")}
    assert rollouts.pop("assignment").isna().all()
    assert rollouts.dtypes.map(str).to_dict() == declared | {"level": "Int64"}


def test_a_family_may_add_columns_and_fill_the_assignment(tmp_path):
    rollouts = tables_of(tmp_path, bare(assignment="red", colours=3))[0].rollouts
    assert rollouts[["assignment", "colours"]].to_numpy().tolist() == [["red", 3]]


@pytest.mark.parametrize("name", ["outcome", "n_words", "provisional", "_setup"])
def test_a_grade_may_not_take_a_core_column(tmp_path, name):
    with pytest.raises(UserError, match=f"bare's column {name} has the name of one of ours"):
        tables_of(tmp_path, bare(**{name: 1}))


@pytest.mark.parametrize("name", ["origin", "cycle_rate"])
def test_nor_may_the_features_of_a_family(tmp_path, name):
    with pytest.raises(UserError, match=f"echo's column {name} has the name"):
        tables_of(tmp_path, rollout(family=Echo(name="echo"), problem=PROBLEM, response=name))


def provisional(trace):
    return 1


def clause_coverage(trace):
    return 1


@pytest.mark.parametrize("name", ["provisional", "clause_coverage"])
def test_nor_those_of_a_user(tmp_path, name):
    trust([f"{__name__}.{name}"])
    with pytest.raises(UserError, match=f"The feature {name} has the name"):
        tables_of(tmp_path, rollout(), ParseSettings(features=[f"{__name__}.{name}"]))
