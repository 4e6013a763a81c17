from satdyn.tasks.sat.family import Sat

CLAUSES = [[1, 2], [1, -3], [-2, -3]]


def explain(answer, clauses=CLAUSES, **settings):
    problem = Sat(**settings).read_problem({"formula": clauses})
    explained = dict(Sat().explain(problem, Sat().grade(problem, answer)))
    assert list(explained)[-1] == "Formula"
    del explained["Formula"]
    return explained


def test_failed_clauses_are_shown_with_their_values():
    assert explain("SAT: x1 = 0, x2 = 1, x3 = 1") == {
        "Claimed assignment": ["x1 = false, x2 = true, x3 = true"],
        "Clauses that it fails: 2 of 3": [
            "C2: (x1 OR NOT x3), with x1 = false, x3 = true",
            "C3: (NOT x2 OR NOT x3), with x2 = true, x3 = true",
        ],
    }


def test_all_failed_clauses_are_counted():
    explained = explain("SAT: all variables are false", [[n] for n in range(1, 31)])
    assert len(explained["Clauses that it fails: 30 of 30"]) == 30


def test_a_clause_with_an_unassigned_variable_is_not_called_failed():
    assert explain("SAT: x1 = 0, x2 = 0") == {
        "Claimed assignment": ["x1 = false, x2 = false", "Given no value, or both: x3"],
        "Clauses that it fails: 1 of 3": ["C1: (x1 OR x2), with x1 = false, x2 = false"],
        "Clauses that it leaves undecided: 1": ["C2: (x1 OR NOT x3), with x1 = false, x3 unset"],
    }
    assert "Declared free: x3" in explain("SAT: x1 = 1, x2 = 1, x3 = any")["Claimed assignment"]


def test_a_missing_assignment_is_said_to_be():
    assert explain("SAT")["Claimed assignment"][0].startswith("Missing")
    assert "asked for" in explain("SAT", require_assignment=False)["Claimed assignment"][0]
    assert explain("UNSAT") == {}
