"""What the trace viewer shows beside the grade of a SAT answer."""

from collections.abc import Iterable, Sequence

from satdyn.tasks.contract import Grade
from satdyn.tasks.sat.formula import SAT, Formula, show_clause
from satdyn.tasks.sat.grader import failed_clauses


def explain_grade(formula: Formula, grade: Grade) -> dict[str, Sequence[str]]:
    """Lines of text by heading. The formula comes last."""
    lines = [show_clause(number, clause) for number, clause in enumerate(formula.clauses, 1)]
    if grade.claim != SAT:
        return {"Formula": lines}
    assignment = grade.columns.get("assignment")
    if not assignment:
        return {"Claimed assignment": [_why_none(grade)], "Formula": lines}

    values = {abs(literal): literal > 0 for literal in assignment}
    claimed = [_show_values(values, values)]
    if left_out := sorted(formula.variables - values.keys()):
        complete = grade.columns.get("n_failed_clauses") is not None
        names = ", ".join(f"x{variable}" for variable in left_out)
        claimed.append(f"{'Declared free' if complete else 'Given no value, or both'}: {names}")

    failed: list[str] = []
    undecided: list[str] = []
    for at in failed_clauses(formula, assignment):
        variables = dict.fromkeys(map(abs, formula.clauses[at]))
        line = f"{lines[at]}, with {_show_values(variables, values)}" if variables else lines[at]
        (failed if variables.keys() <= values.keys() else undecided).append(line)
    explained: dict[str, Sequence[str]] = {
        "Claimed assignment": claimed,
        f"Clauses that it fails: {len(failed)} of {len(lines)}": failed or ["none"],
    }
    if undecided:
        explained[f"Clauses that it leaves undecided: {len(undecided)}"] = undecided
    return explained | {"Formula": lines}


def _why_none(grade: Grade) -> str:
    if grade.detail == "assignment_abandoned":
        return "Missing: the last complete assignment was rejected, and no other was given whole."
    if grade.detail == "right_sat":
        return "None was read, and none was asked for."
    return "Missing: the answer says SAT, but no assignment could be read from it."


def _show_values(variables: Iterable[int], values: dict[int, bool]) -> str:
    return ", ".join(
        f"x{variable} = {values[variable]}".lower() if variable in values else f"x{variable} unset"
        for variable in variables
    )
