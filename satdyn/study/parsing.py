"""From a stored rollout to its parts, grade, sentences and roles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.checking import Checked, check_trace
from satdyn.study.records import Judgement, ParseSettings, Rollout, Task
from satdyn.tasks.contract import Family, Grade, Outcome, Problem
from satdyn.tasks.registry import import_object, stored_family
from satdyn.tasks.trust import dotted, is_trusted, refuse
from satdyn.traces.endings import breaks_off
from satdyn.traces.features import Trace
from satdyn.traces.loops import has_loop
from satdyn.traces.roles.tagger import Lack, Tagged, Tagger
from satdyn.traces.sentences import Offsets, locate_sentences
from satdyn.traces.thinking import (
    Parts,
    default_markers,
    has_end_token,
    opens_thinking,
    split_thinking,
)

# The key of a rules file that names no task: it serves every family that has roles.
ANY_TASK = "*"

TOKEN_LIMIT = "token_limit"
UNCLOSED = "thinking_never_closed"
LOOP = "loop"
# With fewer sentences than this outside finalization, a rollout counts toward accuracy only.
MIN_SENTENCES = 5


@dataclass(frozen=True)
class OpenTrace:
    rollout: Rollout
    parts: Parts
    grade: Grade
    sentences: list[str]
    offsets: Offsets
    # Empty for a family without roles.
    roles: list[str]
    # Set where the roles cannot be trusted.
    lack: Lack | None
    family: Family
    tagger: Tagger | None

    @property
    def hidden(self) -> bool:
        """Whether the model reasoned, and its server did not show how."""
        reasoned = self.rollout.n_reasoning_tokens or self.rollout.reasoning_summary
        return bool(reasoned) and self.parts.thinking is None

    @property
    def has_dynamics(self) -> bool:
        working = len(self.roles) - self.roles.count(self.tagger.final) if self.tagger else 0
        return working >= MIN_SENTENCES and not self.hidden

    @property
    def wrong_sat(self) -> bool:
        """Whether it claims a solution to a problem that has none."""
        decision, said = self.family.decision, (self.grade.claim, self.rollout.problem.label)
        is_wrong = decision is not None and said == (decision.solvable, decision.unsolvable)
        return is_wrong and self.grade.outcome == Outcome.WRONG

    @cached_property
    def checked(self) -> Checked | None:
        """Its claims and cause. None for a family without a checker."""
        if (checker := self.family.checker) is None:
            return None
        return check_trace(checker, self.rollout.problem, self.sentences, self.grade, self.hidden)


class Reader:
    """Parses rollouts under a study's markers, rules and features."""

    def __init__(self, settings: ParseSettings) -> None:
        self.settings = settings
        self.markers = (*settings.markers, *default_markers())
        self._family = cache(stored_family)
        self._tagger = cache(self._load_tagger)

    def family(self, task: Task) -> Family:
        return self._family(task.name, task.target)

    def tagger(self, task: Task) -> Tagger | None:
        return self._tagger(task.name, self.family(task).rules)

    def _load_tagger(self, task: str, own_rules: Path | None) -> Tagger | None:
        rules = self.settings.rules.get(task)
        if rules is None and own_rules is not None:
            rules = self.settings.rules.get(ANY_TASK) or own_rules.read_text(encoding="utf-8")
        return None if rules is None else Tagger.parse(rules, f"the rules of the task {task}")

    @cached_property
    def features(self) -> dict[str, Callable[[Trace], float | None]]:
        """The user's own feature functions, by the name of their column."""
        found = {}
        for path in self.settings.features:
            if not is_trusted(path):
                refuse(path, "a feature", " Or go without: features=[].")
            name = dotted(path).rpartition(".")[2]
            fix = "Make it importable, or go without: features=[]."
            function = import_object(path, f"The feature {path}", fix)
            if not callable(function) or name in found:
                raise UserError(f"The feature {path} must be a function with a name of its own.")
            found[name] = function
        return found

    def parts(self, rollout: Rollout) -> Parts:
        opened = rollout.prompt is not None and opens_thinking(rollout.prompt, self.markers)
        inserted = [(insert.start, insert.end) for insert in rollout.inserts]
        return split_thinking(rollout.response, rollout.reasoning, opened, self.markers, inserted)

    def grade(self, rollout: Rollout, parts: Parts, judgements: Sequence[Judgement] = ()) -> Grade:
        """The rules for unfinished text, which are the same for every family, then the family's."""
        if rollout.finish_reason == "length":
            return Grade(Outcome.TRUNCATED, TOKEN_LIMIT)
        if rollout.finish_reason == "repetition":
            return Grade(Outcome.TRUNCATED, LOOP)
        if rollout.finish_reason == "abort":
            return Grade(Outcome.TRUNCATED, "stopped_by_monitor")
        if not parts.closed:
            return Grade(Outcome.TRUNCATED, UNCLOSED)
        family = self.family(rollout.task)
        if rollout.given_claim:
            grade = _grade_given(family, rollout.problem, rollout.given_claim, parts.answer)
        elif not parts.answer.strip():
            return Grade(Outcome.TRUNCATED, "nothing_after_thinking")
        elif _broke_off(rollout, parts, family):
            if has_loop(parts.trace):
                return Grade(Outcome.TRUNCATED, LOOP)
            claim, columns = family.committed(rollout.problem, parts.answer)
            return Grade(Outcome.TRUNCATED, "broke_off", claim, columns=columns)
        elif rollout.given_claim is None:
            grade = family.grade(rollout.problem, parts.answer)
        else:
            grade = Grade(Outcome.FORMAT, "no_given_claim")
        if grade.outcome == Outcome.FORMAT and grade.claim is None and has_loop(parts.trace):
            return Grade(Outcome.TRUNCATED, LOOP)
        if grade.appeal is not None and judgements:
            asked = (rollout.text_hash(), digest(grade.appeal))
            for record in judgements:
                # A reply that settles nothing leaves the appeal open for the next.
                if grade.appeal is not None and (record.text_hash, record.appeal_hash) == asked:
                    grade = family.settle(grade, record.reply)
        return grade

    def open(self, rollout: Rollout, judgements: Sequence[Judgement] = ()) -> OpenTrace:
        return self.open_all([rollout], [judgements])[0]

    def open_all(
        self, rollouts: Sequence[Rollout], judgements: Sequence[Sequence[Judgement]]
    ) -> list[OpenTrace]:
        """One step at a time over all of them, which keeps its code in the processor's caches."""
        parts = list(map(self.parts, rollouts))
        grades = list(map(self.grade, rollouts, parts, judgements))
        sentences, offsets = zip(*(locate_sentences(each.pieces) for each in parts), strict=True)
        roles, lacks = zip(*map(self._tag, rollouts, sentences), strict=True)
        families = [self.family(rollout.task) for rollout in rollouts]
        taggers = [self.tagger(rollout.task) for rollout in rollouts]
        fields = rollouts, parts, grades, sentences, offsets, roles, lacks, families, taggers
        return list(map(OpenTrace, *fields))

    def _tag(self, rollout: Rollout, sentences: list[str]) -> Tagged:
        tagger = self.tagger(rollout.task)
        if tagger is None:
            return Tagged([])
        return tagger.tag_and_check(sentences, self.family(rollout.task).outliner(rollout.problem))


def _grade_given(family: Family, problem: Problem, claim: str, answer: str) -> Grade:
    """A verdict that needs a solution beside it takes the response's, if that claims the same."""
    given = family.grade(problem, claim)
    if given.outcome == Outcome.FORMAT and given.claim is not None:
        read = family.grade(problem, answer)
        if read.claim == given.claim:
            return read
    return given


def _broke_off(rollout: Rollout, parts: Parts, family: Family) -> bool:
    """Only where nothing says why the response ended does its last sentence decide."""
    if rollout.finish_reason is not None or has_end_token(rollout.response):
        return False
    return breaks_off(
        parts.answer, lambda end: family.grade(rollout.problem, end).claim is not None
    )
