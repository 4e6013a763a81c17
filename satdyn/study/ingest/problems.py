"""The problem of an ingested row: read from the row itself, or joined by its problem_id."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest import fields
from satdyn.study.ingest.linking import Header
from satdyn.study.records import Task, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.rows import is_missing, read_rows

# How a batch's custom_id tells the samples of one problem apart, as in q7-2 or q7_sample_2.
_SAMPLE_SUFFIX = re.compile(r"[-_#:/.|]+(?:(?:s|sample|r|run|rep|seed)[-_=]?)?[0-9]+$")


class Problems:
    def __init__(self, family: Family) -> None:
        if not family.row_fields:
            raise UserError(f"The task {family.name} cannot ingest: its family has no row_fields.")
        self._family = family
        self._task = task_of(family)
        self._required = family.row_fields[0]
        self._fields = (*family.row_fields, "problem_id", "group", "level")
        self._grading = {
            name: getattr(family, name)
            for name in family.grading_settings
            if getattr(family, name) != type(family).model_fields[name].default
        }
        # All by problem_id: the rows of problem files, the study's, and the present file's.
        self._listed: dict[str, dict[str, Any]] = {}
        self._stored: dict[str, tuple[Task, Problem]] = {}
        self._in_file: dict[str, Problem] = {}
        # The problem_id of each listed question.
        self._by_question: dict[str, str] = {}
        # Each distinct problem is read once, since reading may run a solver.
        self._read: dict[tuple[Any, ...], Problem] = {}
        # By `id`. Holding each problem keeps another from getting its id.
        self._keys: dict[int, tuple[Problem, str]] = {}

    def add_file(self, path: Path) -> None:
        """Take in the rows that `generate` wrote."""
        for where, values in read_rows(path, ["problem_id", self._required]):
            try:
                row = self._problem_fields(
                    {k: v for k, v in values.items() if not fields.absent(v)}
                )
                if self._listed.setdefault(row.get("problem_id", ""), row) != row:
                    raise UserError(f"problem_id {row.get('problem_id')} is listed twice.")
            except UserError as error:
                raise UserError(f"{where}: {error}") from None
            if isinstance(row.get("question"), str) and "problem_id" in row:
                self._by_question[row["question"].strip()] = row["problem_id"]

    def add_stored(self, task: Task, problem: Problem) -> None:
        self._stored.setdefault(problem.problem_id, (task, problem))

    def correct_stored(self, problem: Problem) -> None:
        task, _ = self._stored[problem.problem_id]
        self._stored[problem.problem_id] = (task, problem)

    def stored(self, problem_id: str) -> Problem | None:
        return self._stored[problem_id][1] if problem_id in self._stored else None

    def begin_file(self) -> None:
        self._in_file.clear()

    def of(self, values: Mapping[str, Any]) -> tuple[Task, Problem, frozenset[str]]:
        """With the fields that the row, or its line in a problem file, gave."""
        row = self._problem_fields(values)
        problem_id = row.get("problem_id") or self._named_by_log(values)
        listed = self._listed.get(problem_id, {})
        if self._required not in row and not listed:
            if problem_id not in self._stored:
                raise UserError(self._missing_message(problem_id))
            task, problem = self._stored[problem_id]
            data = self._family.asked(problem) | self._grading
            return task, problem.model_copy(update={"data": data}), frozenset()
        if listed and ("problem_id" in row or self._required not in row):
            self._in_file.setdefault(problem_id, self._problem(listed))
            row = listed | row
        if "question" in self._fields and values.get("asked"):
            row.setdefault("question", values["asked"])
        problem = self._problem(row)
        earlier = self._in_file.setdefault(problem.problem_id, problem)
        if "problem_id" in row and not self.same(earlier, problem):
            raise UserError(self.clash_message(problem.problem_id, "in an earlier row"))
        return self._task, problem, frozenset(row)

    def key(self, problem: Problem) -> str:
        if id(problem) not in self._keys:
            self._keys[id(problem)] = problem, repr(self._family.answer_key(problem))
        return self._keys[id(problem)][1]

    def same(self, one: Problem, other: Problem) -> bool:
        """Whether two problems have one right answer. Sources word the rest freely."""
        return one is other or bool(self._family.answer_key(one) == self._family.answer_key(other))

    def merged(self, stored: Problem, row: Header) -> Problem:
        """A stored row's problem, with what the row now says of it."""
        level, group = (None if is_missing(each) else each for each in (stored.level, stored.group))
        changes = {"data": stored.data | self._grading, "level": level, "group": group}
        if row.gave:
            changes |= {"data": stored.data | row.problem.data, "label": row.problem.label}
        changes |= {field: getattr(row.problem, field) for field in {"level", "group"} & row.gave}
        # Other rows may share the stored id, unless it was made of the answer alone.
        if "problem_id" in row.gave or (row.gave and len(stored.data) == 1):
            changes["problem_id"] = row.problem.problem_id
        return stored.model_copy(update=changes)

    def settings_left_out(self, stored: Header) -> set[str]:
        """The grading settings that a stored row has, and this command does not give."""
        return (stored.problem.data.keys() & self._family.grading_settings) - self._grading.keys()

    def clash_message(self, problem_id: str, place: str) -> str:
        return (
            f"problem_id {problem_id} has another {self._required} {place}. Give each problem an "
            "id of its own, or leave the ids out with columns.problem_id=null."
        )

    def _named_by_log(self, values: Mapping[str, Any]) -> str:
        """The known problem that a log's own id for it names, else that has its question."""
        name = fields.name("id", values.get("doc_id")) or ""
        asked = values.get("question") or values.get("asked")
        of_question = self._by_question.get(asked.strip(), "") if isinstance(asked, str) else ""
        stem = _SAMPLE_SUFFIX.sub("", name) if values.get("is_batch") else ""
        known = (
            key for key in (name, of_question, stem) if key in self._listed or key in self._stored
        )
        return next(filter(None, known), name)

    def _problem_fields(self, values: Mapping[str, Any]) -> dict[str, Any]:
        row = {field: values[field] for field in self._fields if field in values}
        for field in ("question", "group", "level"):
            if is_missing(row.get(field)):
                row.pop(field, None)
        for field in ("problem_id", "group"):
            if field in row:
                row[field] = fields.name(field, row[field])
        if "level" in row:
            row["level"] = fields.level(row["level"])
        return row

    def _problem(self, row: dict[str, Any]) -> Problem:
        key = tuple((k, v if isinstance(v, str) else (repr(v),)) for k, v in row.items())
        if key not in self._read:
            self._read[key] = self._family.read_problem(row)
        return self._read[key]

    def _missing_message(self, problem_id: str) -> str:
        unknown = f", and no problem {problem_id} is known" if problem_id else " and no problem_id"
        return (
            f"no {self._required}{unknown}. Name its column with columns.{self._required}=NAME, "
            "or join by problem_id to what `generate` wrote with problem_file=FILE."
        )
