"""The problem of an ingested row: read from the row itself, or joined by its problem_id."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest import fields
from satdyn.study.records import Task, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.rows import read_rows


class Problems:
    def __init__(self, family: Family) -> None:
        if not family.row_fields:
            raise UserError(f"The task {family.name} cannot ingest: its family has no row_fields.")
        self._family = family
        self._task = task_of(family)
        self._required = family.row_fields[0]
        self._fields = (*family.row_fields, "problem_id", "group", "level")
        # All by problem_id: the rows of problem files, the study's, and the present file's.
        self._listed: dict[str, dict[str, Any]] = {}
        self._stored: dict[str, tuple[Task, Problem]] = {}
        self._in_file: dict[str, Problem] = {}
        # Each distinct problem is read once, since reading may run a solver.
        self._read: dict[tuple[Any, ...], Problem] = {}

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

    def add_stored(self, task: Task, problem: Problem) -> None:
        self._stored.setdefault(problem.problem_id, (task, problem))

    def begin_file(self) -> None:
        self._in_file.clear()

    def of(self, values: Mapping[str, Any]) -> tuple[Task, Problem]:
        row = self._problem_fields(values)
        problem_id = row.get("problem_id") or fields.name("id", values.get("doc_id")) or ""
        listed = self._listed.get(problem_id, {})
        if self._required not in row and not listed:
            if problem_id in self._stored:
                return self._stored[problem_id]
            raise UserError(self._missing_message(problem_id))
        if listed and ("problem_id" in row or self._required not in row):
            self._in_file.setdefault(problem_id, self._problem(listed))
            row = listed | row
        problem = self._problem(row)
        if "problem_id" in row:
            self._check_id(problem)
        return self._task, problem

    def same(self, one: Problem, other: Problem) -> bool:
        """Whether two problems agree in the required field. Sources word the others freely."""
        if self._required in one.data:
            return bool(one.data[self._required] == other.data.get(self._required))
        return one.data == other.data

    def _problem_fields(self, values: Mapping[str, Any]) -> dict[str, Any]:
        row = {field: values[field] for field in self._fields if field in values}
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

    def _check_id(self, problem: Problem) -> None:
        """Results are paired and resampled by problem_id, so it must name one problem."""
        key = problem.problem_id
        stored = self._stored.get(key)
        earlier = stored[1] if stored else self._in_file.setdefault(key, problem)
        if not self.same(earlier, problem):
            raise UserError(
                f"problem_id {key} has another {self._required} "
                f"{'in the study' if stored else 'in an earlier row'}. Give each problem an id of "
                "its own, or leave the ids out with columns.problem_id=null."
            )

    def _missing_message(self, problem_id: str) -> str:
        unknown = f", and no problem {problem_id} is known" if problem_id else " and no problem_id"
        return (
            f"no {self._required}{unknown}. Name its column with columns.{self._required}=NAME, "
            "or join by problem_id to what `generate` wrote with problem_file=FILE."
        )
