"""The SAT family: generated or given formulas, their prompts, and what reads the answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import Control, Decision, Family, Grade, Problem, Selection
from satdyn.tasks.sat.answers.claim import read_unfinished_claim
from satdyn.tasks.sat.coverage import clause_coverage
from satdyn.tasks.sat.dimacs import read_dimacs_file, read_formula, write_dimacs
from satdyn.tasks.sat.explain import explain_grade
from satdyn.tasks.sat.formula import SAT, UNSAT, Formula, show_clause
from satdyn.tasks.sat.generator import Shape, twin, uniform
from satdyn.tasks.sat.grader import grade_answer
from satdyn.tasks.sat.solver import solve
from satdyn.tasks.sat.steps.checker import SatChecker
from satdyn.tasks.sat.text.outline import outliner
from satdyn.tasks.templates import read_templates

_HERE = Path(__file__).parent
_GENERATORS = {"uniform": uniform, "twin": twin}
_SOURCES = {
    "uniform": "Generated formulas were drawn uniformly, and kept if they had the label wanted.",
    "twin": "Generated formulas came in SAT and UNSAT twins with the same count of each literal.",
    "files": "Formulas were read from DIMACS files.",
}
_DEFAULT_LEVEL = 3
_DEFAULT_PROBLEMS = 50
_VERDICT_ONLY = "If the prompt asked only for a verdict, give task.require_assignment=false."
_SUFFIXES = (".cnf", ".dimacs")


class Sat(Family):
    generator: Literal["uniform", "twin"] = "uniform"
    labels: list[Literal["SAT", "UNSAT"]] = Field(default=["SAT", "UNSAT"], min_length=1)
    levels: dict[int, Shape] = {}
    # A DIMACS file or a folder of them, in place of the generator.
    path: Path | None = None
    # False for prompts that asked only for a verdict: a right SAT then needs no values.
    require_assignment: bool = True

    prompts = read_templates(_HERE / "prompts")
    arms = ("generic_retry", "placebo", "hint_only", "proof_search")
    controls: ClassVar = {
        "placebo": Control("the placebo"),
        "hint_only": Control("the bare hint"),
        "generic_retry": Control("a plain retry", weak=True),
    }
    decision = Decision(
        SAT,
        UNSAT,
        commitment_role="sat_commitment",
        proof_role="unsat_proof",
        margin_roles=("assignment", "other"),
    )
    rules = _HERE / "rules.yaml"
    claims = _HERE / "claims.yaml"
    checker = SatChecker
    row_fields = ("formula",)
    grading_settings = ("require_assignment",)
    format_failures: ClassVar = {
        "no_verdict": "They say neither SAT nor UNSAT, and offer no assignment.",
        "only_yes_or_no": "They are a bare yes or no, which may answer either question.",
        "only_code": "They are a program, with no result.",
        "assignment_missing": f"They say SAT and give no values. {_VERDICT_ONLY}",
        "assignment_incomplete": f"They say SAT and leave variables out. {_VERDICT_ONLY}",
        "assignment_contradictory": f"They say SAT and give a variable two values. {_VERDICT_ONLY}",
        "assignment_abandoned": f"They say SAT after rejecting their own values. {_VERDICT_ONLY}",
    }
    details: ClassVar = {
        "right_unsat": "It says UNSAT, and the solver agrees.",
        "wrong_unsat": "It says UNSAT, but the formula has a solution.",
        "wrong_sat": "It says SAT, but the formula has no solution.",
        "right_sat": "It says SAT, and the solver agrees. No values were asked for.",
        "assignment_holds": "It says SAT, and its values satisfy every clause.",
        "assignment_fails": "The formula has a solution, but the values given fail a clause.",
    }
    compared = (
        "n_chars",
        "n_sentences",
        "density_verification",
        "density_backtracking",
        "cycle_rate",
        "transition_entropy",
        "finalization_timing",
        "clause_coverage",
    )

    def problems(self, selection: Selection) -> list[Problem]:
        if self.path is not None:
            if selection.levels is not None:
                raise UserError("Files have no levels. With task.path, give level=null or none.")
            return self._read_files(self.path.expanduser(), selection.per_level)
        count = selection.per_level or _DEFAULT_PROBLEMS
        levels = selection.levels or (_DEFAULT_LEVEL,)
        return [p for level in levels for p in self._generate(level, count, selection.seed)]

    def ordered_levels(self, seed: int) -> Iterator[int]:
        return iter(sorted(self.levels) if self.path is None else ())

    def _generate(self, level: int, count: int, seed: int) -> list[Problem]:
        if level not in self.levels:
            raise UserError(f"level={level} is not one of {', '.join(map(str, self.levels))}.")
        labels = sorted(set(self.labels))
        problems: dict[int, Problem] = {}
        for offset, label in enumerate(labels):
            slots = range(offset, count, len(labels))
            sequence = _GENERATORS[self.generator](self.levels[level], seed, label)
            drawn = list(islice(sequence, len(slots)))
            if len(drawn) < len(slots):
                raise UserError(
                    f"Level {level} gives only {len(drawn)} different {label} formulas, and "
                    f"{len(slots)} are needed. Ask for problems={len(drawn) * len(labels)} or "
                    "fewer, more samples, or another level."
                )
            for slot, (formula, group) in zip(slots, drawn, strict=True):
                problems[slot] = self._problem(formula, label, level=level, group=group)
        return [problems[slot] for slot in range(count)]

    def _read_files(self, path: Path, count: int | None) -> list[Problem]:
        if path.is_file():
            folder, files = path.parent, [path]
        else:
            found = (file for file in path.rglob("[!.]*") if file.suffix.lower() in _SUFFIXES)
            folder, files = path, sorted(filter(Path.is_file, found))
        if not files:
            raise UserError(f"task.path={path} is neither a file nor a folder with .cnf files.")
        problems: list[Problem] = []
        for file in files:
            try:
                formula = read_dimacs_file(file)
                label = solve(formula)
            except UserError as error:
                raise UserError(f"{file}: {error}") from None
            if label in self.labels:
                name = file.relative_to(folder).with_suffix("").as_posix()
                problems.append(self._problem(formula, label, name, group=formula.fingerprint()))
            if len(problems) == count:
                break
        if not problems:
            raise UserError(f"No formula in {path} has a label in task.labels={self.labels}.")
        return problems

    def variant(self, problem: Problem) -> dict[str, Any]:
        if self.path is not None:
            return {"generator": "files"} | self._grading()
        assert isinstance(problem.level, int)
        return {
            "generator": self.generator,
            f"level{problem.level}": str(self.levels[problem.level]),
        } | self._grading()

    def read_problem(self, row: Mapping[str, Any]) -> Problem:
        formula = read_formula(row["formula"])
        name = row.get("problem_id")
        group = row.get("group") or (None if name else formula.fingerprint())
        return self._problem(formula, solve(formula), name, level=row.get("level"), group=group)

    def export(self, problem: Problem) -> dict[str, Any]:
        return {"formula": write_dimacs(Formula.from_data(problem.data))}

    def export_file(self, problem: Problem) -> tuple[str, str]:
        return ".cnf", f"c label {problem.label}\n{self.export(problem)['formula']}"

    def fields(self, problem: Problem, earlier_claim: str | None) -> Mapping[str, str]:
        formula = Formula.from_data(problem.data)
        variables = ", ".join(f"x{variable}" for variable in sorted(formula.variables))
        clauses = (show_clause(i, clause) for i, clause in enumerate(formula.clauses, 1))
        return {
            "formula": "\n".join([f"Variables: {variables or 'none'}", "Clauses:", *clauses]),
            "opening": "You have attempted this formula before"
            + (", and you answered SAT." if earlier_claim == SAT else "."),
        }

    def grade(self, problem: Problem, answer: str) -> Grade:
        assert problem.label is not None
        required = problem.data.get("require_assignment", True)
        return grade_answer(Formula.from_data(problem.data), problem.label, answer, required)

    def committed(self, problem: Problem, answer: str) -> tuple[str | None, Mapping[str, Any]]:
        verdict, assignment, _ = read_unfinished_claim(Formula.from_data(problem.data), answer)
        if assignment is None or assignment.fault:
            return verdict, {}
        return verdict, {"assignment": assignment.literals}

    def outliner(self, problem: Problem | None) -> Callable[[str], str]:
        return outliner(None if problem is None else Formula.from_data(problem.data))

    def columns(self, problem: Problem, sentences: Sequence[str]) -> Mapping[str, float | None]:
        return {"clause_coverage": clause_coverage(Formula.from_data(problem.data), sentences)}

    def explain(self, problem: Problem, grade: Grade) -> Mapping[str, Sequence[str]]:
        return explain_grade(Formula.from_data(problem.data), grade)

    def describe(self, settings: Mapping[str, Any]) -> str:
        levels = sorted((int(key[5:]), shape) for key, shape in settings.items() if "level" in key)
        shapes = ", ".join(f"{shape} at level {level}" for level, shape in levels)
        sentences = [
            "Each problem is a Boolean formula in conjunctive normal form, labelled SAT or UNSAT "
            "by a solver.",
            _SOURCES.get(settings.get("generator", "")),
            shapes
            and f"Their numbers of variables/two-literal/three-literal clauses were {shapes}.",
            "A verdict must match the label, and SAT needs values that satisfy every clause"
            + (
                ", unless only a verdict was asked for."
                if "require_assignment" in settings
                else "."
            ),
        ]
        return " ".join(filter(None, sentences))

    def _problem(
        self,
        formula: Formula,
        label: str,
        name: str | None = None,
        *,
        level: int | str | None = None,
        group: str | None = None,
    ) -> Problem:
        return Problem(
            problem_id=name or digest(formula)[:12],
            data=formula.to_data() | self._grading(),
            label=label,
            level=level,
            size=f"{formula.n_vars} vars",
            group=group,
        )

    def _grading(self) -> dict[str, Any]:
        """Stored with each problem, since a study is graded without its config."""
        return {} if self.require_assignment else {"require_assignment": False}
