"""Questions that come again under their id: reworded, or with a corrected answer."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from satdyn.errors import UserError
from satdyn.study.ingest.linking import Header
from satdyn.study.ingest.problems import Problems
from satdyn.tasks.contract import Problem

log = logging.getLogger(__name__)

_LETTER = re.compile(r"\W*[A-J]\W*")
_LISTS_OPTIONS = re.compile(r"(?<!\w)B[).:]")


def join_wordings(rows: Sequence[Header], stored_with_id: Callable[[str], list[Header]]) -> None:
    """Give the wordings of one `id` one problem_id, in a file whose ids name its questions.

    They do if each question has one id, and each id one answer, here and in the study. Ids that
    number the rows or the samples fail that.
    """
    by_id: dict[str, list[Header]] = defaultdict(list)
    for row in rows:
        if row.source_id is not None and "question" in row.gave and "problem_id" not in row.gave:
            by_id[row.source_id].append(row)
    ids_of = defaultdict(set)
    for key, group in by_id.items():
        for row in group:
            ids_of[row.problem.problem_id].add(key)
    if any(len(ids) > 1 for ids in ids_of.values()):
        return
    alike = {
        key: [*(each for each in stored_with_id(key) if "question" in each.problem.data), *group]
        for key, group in by_id.items()
    }
    for key, group in alike.items():
        # A question that comes again with another answer has been corrected.
        wordings = {row.problem.problem_id for row in by_id[key]}
        others = (each for each in group if each.problem.problem_id not in wordings)
        if len({each.answer_key for each in (*others, *by_id[key])}) > 1:
            return
    for key, group in alike.items():
        known = {each.problem.problem_id for each in group if each not in by_id[key]}
        first = min(known or {each.problem.problem_id for each in group})
        for row in by_id[key]:
            if row.problem.problem_id not in known:
                row.problem = row.problem.model_copy(update={"problem_id": first})


class Answers:
    """The right answers that one command brings. They replace those of earlier ingests."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        # By problem_id, a row with each answer.
        self._given: dict[str, dict[str, Header]] = defaultdict(dict)

    def check(
        self, rows: Sequence[Header], pairs: Mapping[Header, Header], same_path: bool
    ) -> None:
        """Results are paired and resampled by problem_id, so it must name one problem."""
        named = {row.problem.problem_id: row for row in reversed(rows) if "problem_id" in row.gave}
        unproven = []
        for key, row in named.items():
            if self._given.get(key, {}).keys() - {row.answer_key}:
                raise self._clash(row, "in an earlier file")
            stored = self._problems.stored(key)
            if stored is None or self._problems.same(stored, row.problem):
                continue
            if not _may_be_one_question(stored, row.problem):
                raise self._clash(row, "in the study")
            if not _is_one_question(stored, row.problem):
                unproven.append(row)
        # With no text to go by, the very rows must have come again, and most answers stand.
        again = {row.problem.problem_id for row in pairs}
        few = same_path or len(unproven) <= max(1, len(named) / 2)
        for row in reversed(unproven):
            if not few or row.problem.problem_id not in again:
                raise self._clash(row, "in the study (to correct it, ingest its stored rows again)")

    def add(self, rows: Iterable[Header]) -> None:
        for row in rows:
            if row.gave and not row.is_rerun:
                self._given[row.problem.problem_id].setdefault(row.answer_key, row)
                if "problem_id" in row.gave:
                    self._problems.correct_stored(row.problem)

    def corrections(self, ingested: Iterable[Header]) -> Iterator[tuple[Header, Problem]]:
        """The stored rollouts whose answer this command has replaced, each with its new problem."""
        for stored in ingested:
            given = self._given.get(stored.problem.problem_id, {})
            if len(given) == 1 and stored.answer_key not in given:
                [row] = given.values()
                old, new = stored.problem, row.problem
                named = "problem_id" in row.gave and _may_be_one_question(old, new)
                if named or _is_one_question(old, new):
                    data = old.data | {"answer": new.data["answer"]}
                    yield stored, old.model_copy(update={"data": data, "label": new.label})

    def warn_of_several(self) -> None:
        for given in self._given.values():
            rows = list(given.values())
            if len(rows) > 1 and _is_one_question(rows[0].problem, rows[1].problem):
                log.warning(
                    "%s and %s give one question different answers. Each row is graded by its "
                    "own. If one is a correction, ingest its file again by itself.",
                    rows[0].where,
                    rows[1].where,
                )
                return

    def _clash(self, row: Header, place: str) -> UserError:
        message = self._problems.clash_message(row.problem.problem_id, place)
        return UserError(f"{row.where}: {message}")


def _may_be_one_question(one: Problem, other: Problem) -> bool:
    """Only an answer can be corrected. Another formula is another problem."""
    questions = {each.data["question"] for each in (one, other) if "question" in each.data}
    return "answer" in one.data and len(questions) < 2


def _is_one_question(one: Problem, other: Problem) -> bool:
    question = one.data.get("question")
    if not question or question != other.data.get("question") or "answer" not in one.data:
        return False
    # A harness may shuffle the options, and a question that does not list them cannot show it.
    return not _LETTER.fullmatch(str(one.data["answer"])) or bool(_LISTS_OPTIONS.search(question))
