import csv
from collections import Counter
from importlib.resources import files
from itertools import combinations, product

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from satdyn.errors import UserError
from satdyn.tasks.contract import Selection
from satdyn.tasks.registry import make_family
from satdyn.tasks.sat.dimacs import read_dimacs_file, read_formula, write_dimacs
from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.solver import solve
from satdyn.tasks.templates import find_template
from tests.scripted import brute_force, clauses_of

CONFIG = yaml.safe_load((files("satdyn.conf") / "task" / "sat.yaml").read_text())
SHAPES = {1: (3, 4, 1), 2: (4, 5, 2), 3: (5, 6, 4), 4: (6, 7, 6), 5: (8, 8, 10), 6: (10, 9, 16)}
SHAPES |= {7: (12, 6, 32), 8: (16, 0, 64)}


def problems(level, count, seed=0, **keys):
    return make_family(CONFIG | keys).problems(Selection((level,), count, seed))


def as_set(problem):
    return frozenset(map(frozenset, problem.data["clauses"]))


@pytest.mark.parametrize("generator", ["uniform", "twin"])
@pytest.mark.parametrize("level", SHAPES)
def test_problems_have_their_levels_shape_and_brute_forces_label(level, generator):
    count = 2 if level == 8 else 10
    drawn = problems(level, count, generator=generator)
    n_vars, binary, ternary = SHAPES[level]
    assert [problem.label for problem in drawn] == ["SAT", "UNSAT"] * (count // 2)
    for problem in drawn:
        clauses = problem.data["clauses"]
        assert Counter(map(len, clauses)) == +Counter({2: binary, 3: ternary})
        assert {abs(x) for clause in clauses for x in clause} == set(range(1, n_vars + 1))
        assert all(len({abs(x) for x in clause}) == len(clause) for clause in clauses)
        assert len(as_set(problem)) == len(clauses)
        assert (brute_force(clauses) is not None) == (problem.label == "SAT")


def test_the_sequence_depends_on_seed_and_shape_alone():
    few, many = problems(4, 6), problems(4, 30)
    assert many[:6] == few
    assert problems(4, 3, labels=["UNSAT"]) == few[1::2]
    assert not set(map(as_set, many)) & set(map(as_set, problems(4, 30, seed=1)))
    renumbered = problems(9, 6, levels={9: CONFIG["levels"]["4"]})
    assert [p.data for p in renumbered] == [p.data for p in few]


def test_level_1_gives_all_of_its_168_unsatisfiable_formulas_and_no_more():
    def every(width):
        signs = list(product((1, -1), repeat=width))
        chosen = combinations((1, 2, 3), width)
        return [frozenset(s * v for s, v in zip(x, c, strict=True)) for c in chosen for x in signs]

    space = (frozenset([*two, three]) for two in combinations(every(2), 4) for three in every(3))
    expected = {formula for formula in space if brute_force(formula) is None}
    assert len(expected) == 168
    assert set(map(as_set, problems(1, 168, labels=["UNSAT"]))) == expected
    with pytest.raises(UserError, match="only 168"):
        problems(1, 338)


def test_twins_differ_in_two_signs_and_share_their_literal_counts():
    drawn = problems(3, 40, generator="twin")
    assert len(set(map(as_set, drawn))) == 40
    assert len({problem.group for problem in drawn}) == 20
    for sat, unsat in zip(drawn[::2], drawn[1::2], strict=True):
        one, other = ([x for clause in p.data["clauses"] for x in clause] for p in (sat, unsat))
        assert sat.group == unsat.group
        assert Counter(one) == Counter(other)
        assert sum(a != b for a, b in zip(one, other, strict=True)) == 2


def test_published_files_read_with_their_labels(data):
    with (data / "dimacs" / "labels.csv").open() as file:
        expected = {row["file"].removesuffix(".cnf"): row["label"] for row in csv.DictReader(file)}
    read = make_family(CONFIG | {"path": data / "dimacs"}).problems(Selection())
    assert {problem.problem_id: problem.label for problem in read} == expected


@pytest.mark.parametrize(
    "text",
    [
        "c a comment\np cnf 3 2\n1 -2 0\n2 3 0\n",
        "\ufeffP CNF  3  2\r\n\r\n1\t-2 0\r\n2 3 0\r\n",
        "My formula\np cnf 3 2\n1 -2 0 2\n3 0\n%\n0\n",
        "p cnf 3 2\n1 -2 0\nc between\n2 3",
        "1 -2 0\n2 3 0\n",
        "[[1, -2], [2, 3]]",
    ],
)
def test_a_formula_reads_however_it_was_typed(text, tmp_path):
    (tmp_path / "f.cnf").write_bytes(text.encode())
    assert read_dimacs_file(tmp_path / "f.cnf") == Formula(3, ((1, -2), (2, 3)))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("p cnf 3 5\n1 -2 0\n2 3 0\n", "5 clauses, but there are 2"),
        ("p cnf 2 1\n1 -7 0\n", "2 variables, but the clauses use variable 7"),
        ("c\np cnf 2 1\n1 or 2 0\n", "line 3"),
        ("p cnf 999999999 1\n1 0\n", "too large"),
        ("1 2\n-1 2\n", "no `p cnf` header"),
        ("", "no `p cnf` header"),
        ([[1, 0]], "non-zero"),
        ([1, 2], "list of clauses"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(value, message):
    with pytest.raises(UserError, match=message):
        read_formula(value)


literals = st.integers(-6, 6).filter(bool)


@given(st.lists(st.lists(literals, max_size=4).map(tuple), max_size=14))
def test_any_formula_survives_dimacs_and_gets_brute_forces_label(clauses):
    formula = Formula(6, tuple(clauses))
    assert read_formula(write_dimacs(formula)) == formula
    assert (solve(formula) == "SAT") == (brute_force(clauses) is not None)


def test_a_formula_that_is_too_hard_is_refused():
    pigeons = [tuple(range(14 * i + 1, 14 * i + 15)) for i in range(15)]
    apart = [(-a, -b) for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
    with pytest.raises(UserError, match="too hard"):
        solve(Formula(210, (*pigeons, *apart)))


def test_prompts_keep_their_controls():
    family, (problem,) = make_family(CONFIG), problems(3, 1)

    def prompt(name, claim=None):
        return find_template(family, name).fill(family.fields(problem, claim))

    names = ["T0", "D1", "D2", *family.arms]
    assert all(clauses_of(prompt(name)) == problem.data["clauses"] for name in names)
    assert len({prompt(name).rpartition("\n\n")[2] for name in names}) == 1
    assert not any("{" in prompt(name) for name in names)
    placebo, proof = (prompt(name).partition("Variables:")[0] for name in names[4::2])
    assert len(placebo) == pytest.approx(len(proof), rel=0.1)
    assert len(placebo.split()) == pytest.approx(len(proof.split()), rel=0.1)
    assert "UNSAT" not in placebo
    for arm in names[4:]:
        assert "you answered SAT" in prompt(arm, "SAT")
        assert "you answered" not in prompt(arm, "UNSAT") + prompt(arm)


def test_a_formula_follows_a_change_to_its_data():
    data = {"n_vars": 2, "clauses": [[1, -2]]}
    assert Formula.from_data(data).variables == {1, 2}
    data["clauses"][0].pop()
    assert (formula := Formula.from_data(data)) == Formula(2, ((1,),))
    assert formula.variables == {1}
