"""All that the core knows of a task family."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from satdyn.errors import UserError
from satdyn.settings import Frozen, Message
from satdyn.tasks.steps import Checker

if TYPE_CHECKING:
    import pandas as pd

# The heading under which `Family.explain` gives the reference answer.
RIGHT_ANSWER = "Right answer"


class Outcome(StrEnum):
    CORRECT = "correct_complete"
    WRONG = "wrong_complete"
    TRUNCATED = "truncated_or_looping"
    FORMAT = "format_failure"


class Origin(StrEnum):
    """How a rollout came to be. Only originals count in the benchmark's figures."""

    ORIGINAL = "original"
    MONITORED = "monitored"
    RERUN = "rerun"
    BRANCH = "branch"


class Problem(Frozen):
    """One question. It is stored with each rollout, and is all that its grader may rely on."""

    problem_id: str
    data: dict[str, Any]
    # The problem's class by ground truth, such as SAT or UNSAT.
    label: str | None = None
    level: int | str | None = None
    # Stands in for a missing level, such as "10 vars".
    size: str | None = None
    # Problems of one group are split and resampled together. None: a group of its own.
    group: str | None = None


@dataclass(frozen=True)
class Selection:
    """Which problems the user asked for. None leaves the choice to the family."""

    levels: tuple[int, ...] | None = None
    per_level: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Grade:
    outcome: Outcome
    # The rule that fired.
    detail: str
    # What the answer asserts, read without the label. None: no verdict could be read.
    claim: str | None = None
    # Whether the solution offered holds, checked without the label. None: it needs none.
    witness_ok: bool | None = None
    # Further columns of the rollouts table. The core's names are refused, but for `assignment`.
    columns: Mapping[str, Any] = field(default_factory=dict)
    # A question for a judge model, where the grader could not confirm the answer.
    appeal: list[Message] | None = None


@dataclass(frozen=True)
class Decision:
    """Declares that a family asks whether a solution exists, and names the two answers.

    The frontier and the matched comparisons then use the solvable problems, and a claim of
    `solvable` on an `unsolvable` problem is `wrong_sat`: the class to diagnose and repair.
    """

    solvable: str
    unsolvable: str
    # The roles that give either answer away, which the diagnosis removes.
    commitment_role: str | None = None
    proof_role: str | None = None
    # What a tagger, which cannot look ahead, takes an answer's values and markup for. The
    # diagnosis also removes runs of these next to the verdict.
    margin_roles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trigger:
    """Picks rollouts to rerun, from one model's rows of the rollouts table and a seed."""

    pick: Callable[[pd.DataFrame, int], pd.Series]
    # If False, `pick` is shown no column that depends on the ground truth.
    needs_label: bool


@dataclass(frozen=True)
class Control:
    """An arm that the arms under test must beat."""

    # What the report calls it, such as "the placebo".
    description: str
    # A weak control counts only where a stronger one was not run, or the family has none.
    weak: bool = False


class Family(Frozen):
    """A task family. Its fields are the `task.*` keys of the config.

    A stored study is graded by an instance with default fields, so whatever grading needs
    belongs in `Problem.data`.
    """

    name: str = ""
    # A folder of NAME.txt templates that add to or replace `prompts`.
    templates: Path | None = None

    # Templates by condition or arm. `{field}` is filled from `fields`; T0 is the baseline.
    prompts: ClassVar[Mapping[str, str]]
    # The templates that `intervene` reruns by default.
    arms: ClassVar[tuple[str, ...]] = ()
    # The arms that are controls, by name.
    controls: ClassVar[Mapping[str, Control]] = {}
    decision: ClassVar[Decision | None] = None
    # A rules file for the sentence tagger. Without one there are no roles.
    rules: ClassVar[Path | None] = None
    # Checks a trace's steps against `Problem.data`. Without one there are no slips or causes.
    checker: ClassVar[type[Checker] | None] = None
    # The features of the matched comparisons. Empty: the length and role features.
    compared: ClassVar[tuple[str, ...]] = ()
    # Triggers beyond those that every family gets.
    triggers: ClassVar[Mapping[str, Trigger]] = {}
    # The fields of an ingested row that `read_problem` takes; the first is required.
    row_fields: ClassVar[tuple[str, ...]] = ()
    # The fields that say how an answer is graded, not what is asked. Each stands under its own
    # name in `Problem.data` where it is not the default.
    grading_settings: ClassVar[tuple[str, ...]] = ()
    # True where the questions may not be republished, so that the report leaves their text out.
    confidential: ClassVar[bool] = False
    # What each `detail` of a format failure means, and any key that helps, for the notices.
    format_failures: ClassVar[Mapping[str, str]] = {}
    # What each other `detail` says of one answer, for the trace viewer.
    details: ClassVar[Mapping[str, str]] = {}
    # Import paths of `analyse(corpus, options) -> Findings` and `build(analysed) -> Section | None`
    # functions. They are paths so that loading a family loads no pandas or matplotlib.
    analyses: ClassVar[tuple[str, ...]] = ()
    sections: ClassVar[tuple[str, ...]] = ()
    # A file of published claims, which the scorecard tests beside those on any task.
    claims: ClassVar[Path | None] = None

    @abstractmethod
    def problems(self, selection: Selection) -> list[Problem]:
        """The same problems for the same selection; asking for more keeps the earlier ones."""

    @abstractmethod
    def fields(self, problem: Problem, earlier_claim: str | None) -> Mapping[str, str]:
        """What fills a template. For a rerun, `earlier_claim` is what its parent claimed."""

    @abstractmethod
    def grade(self, problem: Problem, answer: str) -> Grade:
        """Grade the text outside the thinking of a rollout that ran to its end."""

    def committed(self, problem: Problem, answer: str) -> tuple[str | None, Mapping[str, Any]]:
        """The claim, and its columns, that an answer had firmly made before it broke off.

        The rollout stays unfinished, and no result counts that claim.
        """
        return None, {}

    def ordered_levels(self, seed: int) -> Iterator[int]:
        """For `level=frontier`, the easiest first. By default, 1 to 100 where `problems` has it."""
        if all(problem.level is None for problem in self.problems(Selection(None, 1, seed))):
            return
        for level in range(1, 101):
            found = []
            with suppress(UserError, LookupError, ValueError):
                found = self.problems(Selection((level,), 1, seed))
            if found and str(found[0].level) == str(level):
                yield level

    def variant(self, problem: Problem) -> dict[str, Any]:
        """The settings behind a problem. Rollouts that differ in one are never pooled."""
        return {}

    def read_problem(self, row: Mapping[str, Any]) -> Problem:
        """The problem of an ingested row: `row_fields`, `problem_id`, `group` and `level`.

        Fields that the row lacks are absent. A bad value is a UserError that names the cause.
        """
        raise UserError(f"The task {self.name} cannot ingest: its family has no read_problem.")

    def asked(self, problem: Problem) -> dict[str, Any]:
        """A problem's data without the `grading_settings`."""
        return {k: v for k, v in problem.data.items() if k not in self.grading_settings}

    def answer_key(self, problem: Problem) -> Any:
        """What decides the right answer, however a source words the rest."""
        if self.row_fields and self.row_fields[0] in problem.data:
            return problem.data[self.row_fields[0]]
        return self.asked(problem)

    def export(self, problem: Problem) -> dict[str, Any]:
        """The `row_fields` that `generate` writes and `read_problem` reads back."""
        return problem.data

    def export_file(self, problem: Problem) -> tuple[str, str]:
        """The suffix and text of a problem as a file of its own."""
        raise UserError(f"The task {self.name} has no file format. Use output=FILE.jsonl.")

    def columns(self, problem: Problem, sentences: Sequence[str]) -> Mapping[str, float | None]:
        """Further features of a trace, for families with roles."""
        return {}

    def outliner(self, problem: Problem | None) -> Callable[[str], str]:
        """For a rules file with `reads: outline`: what its rules read in place of a sentence.

        The function takes the sentences of one trace in turn. Labelled sentences may come
        without their problem.
        """
        return str.lower

    def explain(self, problem: Problem, grade: Grade) -> Mapping[str, Sequence[str]]:
        """Lines of text by heading, shown in the trace viewer beside the grade.

        The grade's `columns` are read back from the rollouts table.
        """
        return {}

    def describe(self, settings: Mapping[str, Any]) -> str:
        """For an export's methods and card: where the problems come from, and how they are graded.

        `settings` are the `variant` and `grading_settings` of all its rollouts together.
        """
        return ""

    def settle(self, grade: Grade, reply: str) -> Grade:
        """The grade once a judge has replied to its `appeal`."""
        return grade

    def vote_key(self, claim: str) -> str:
        """What is equal for two claims that are one answer in a vote. It never sees the label."""
        return claim

    def load(self, path: str) -> Callable[..., Any]:
        """The function that an entry of `analyses` or `sections` names."""
        try:
            function: Callable[..., Any] = resolve_name(path)
        except (ImportError, AttributeError, ValueError) as error:
            raise UserError(f"{path}, of the task {self.name}, failed to load: {error}.") from None
        return function
