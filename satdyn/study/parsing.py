"""From a stored rollout to its parts, grade, sentences and roles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.records import Judgement, ParseSettings, Rollout, Task
from satdyn.tasks.contract import Family, Grade, Outcome
from satdyn.tasks.registry import stored_family
from satdyn.traces.features import Trace
from satdyn.traces.loops import has_loop
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import split_sentences
from satdyn.traces.thinking import Parts, default_markers, opens_thinking, split_thinking

# The key of a rules file that names no task: it serves every family that has roles.
ANY_TASK = "*"

TOKEN_LIMIT = "token_limit"
UNCLOSED = "thinking_never_closed"
LOOP = "loop"


@dataclass(frozen=True)
class OpenTrace:
    rollout: Rollout
    parts: Parts
    grade: Grade
    sentences: list[str]
    # Empty for a family without roles.
    roles: list[str]


class Reader:
    def __init__(self, reading: ParseSettings) -> None:
        self.reading = reading
        self.markers = (*reading.markers, *default_markers())
        self._families: dict[tuple[str, str], Family] = {}
        self._taggers: dict[tuple[str, str], Tagger | None] = {}

    def family(self, task: Task) -> Family:
        key = (task.name, task.target)
        if key not in self._families:
            self._families[key] = stored_family(*key)
        return self._families[key]

    def tagger(self, task: Task) -> Tagger | None:
        key = (task.name, task.target)
        if key not in self._taggers:
            rules, path = self.reading.rules.get(task.name), self.family(task).rules
            if rules is None and path is not None:
                rules = self.reading.rules.get(ANY_TASK) or path.read_text(encoding="utf-8")
            source = f"the rules of the task {task.name}"
            self._taggers[key] = None if rules is None else Tagger.parse(rules, source)
        return self._taggers[key]

    @cached_property
    def features(self) -> dict[str, Callable[[Trace], float | None]]:
        """The user's own feature functions, by the name of their column."""
        found = {}
        for path in self.reading.features:
            name = path.replace(":", ".").rpartition(".")[2]
            try:
                function = resolve_name(path)
            except Exception as error:
                raise UserError(
                    f"The feature {path} failed to load: {type(error).__name__}: {error}. Make it "
                    "importable, or go without: features=[]."
                ) from None
            if not callable(function) or name in found:
                raise UserError(f"The feature {path} must be a function with a name of its own.")
            found[name] = function
        return found

    def parts(self, rollout: Rollout) -> Parts:
        opened = rollout.prompt is not None and opens_thinking(rollout.prompt, self.markers)
        return split_thinking(rollout.response, rollout.reasoning, opened, self.markers)

    def grade(self, rollout: Rollout, parts: Parts, verdicts: Sequence[Judgement] = ()) -> Grade:
        """The rules for unfinished text, which are the same for every family, then the family's."""
        if rollout.finish_reason == "length":
            return Grade(Outcome.TRUNCATED, TOKEN_LIMIT)
        if rollout.finish_reason == "abort":
            return Grade(Outcome.TRUNCATED, "stopped_by_monitor")
        if not parts.closed:
            return Grade(Outcome.TRUNCATED, UNCLOSED)
        if not parts.answer.strip():
            return Grade(Outcome.TRUNCATED, "nothing_after_thinking")
        family = self.family(rollout.task)
        grade = family.grade(rollout.problem, parts.answer)
        if grade.outcome == Outcome.FORMAT and grade.claim is None and has_loop(parts.trace):
            return Grade(Outcome.TRUNCATED, LOOP)
        if grade.appeal is not None and verdicts:
            asked = (rollout.text_hash(), digest(grade.appeal))
            for verdict in verdicts:
                if grade.appeal is not None and (verdict.text_hash, verdict.appeal_hash) == asked:
                    grade = family.settle(grade, verdict.reply)
        return grade

    def open(self, rollout: Rollout, verdicts: Sequence[Judgement] = ()) -> OpenTrace:
        return self.open_all([rollout], [verdicts])[0]

    def open_all(
        self, rollouts: Sequence[Rollout], verdicts: Sequence[Sequence[Judgement]]
    ) -> list[OpenTrace]:
        parts = list(map(self.parts, rollouts))
        grades = list(map(self.grade, rollouts, parts, verdicts))
        sentences = [split_sentences(each.trace) for each in parts]
        roles = list(map(self._roles, rollouts, sentences))
        return list(map(OpenTrace, rollouts, parts, grades, sentences, roles))

    def _roles(self, rollout: Rollout, sentences: list[str]) -> list[str]:
        tagger = self.tagger(rollout.task)
        return [] if tagger is None else tagger.tag(sentences)
