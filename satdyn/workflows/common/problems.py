"""The problems of a run, as the study knows them: under its name for their set, in its order."""

import os
from pathlib import Path
from typing import NamedTuple

from satdyn.hashing import digest
from satdyn.study.index import Index
from satdyn.study.records import QuestionList, Record
from satdyn.tasks.contract import Family, Problem, Selection
from satdyn.tasks.questions import SET, QuestionFamily, in_set


class Chosen(NamedTuple):
    problems: list[Problem]
    # What the study must store before they are asked.
    records: list[Record]


def choose_problems(family: Family, selection: Selection, index: Index) -> Chosen:
    records: list[Record] = []
    if not isinstance(family, QuestionFamily):
        problems = listed = family.problems(selection)
    else:
        listed = family.questions(selection.seed)
        if family.path is not None:
            listed, records = _recognise(family, family.path.expanduser(), listed, index)
        problems = family.select(listed, selection)
    records += index.histories.corrections(family, listed, selection.seed)
    return Chosen(problems, records)


def _recognise(
    family: QuestionFamily, path: Path, problems: list[Problem], index: Index
) -> tuple[list[Problem], list[Record]]:
    """The questions as members of the stored set that they are a version of, if there is one."""
    ours = _listing(family, problems[0].data["set"], digest(os.path.realpath(path)), problems)
    lists = [each for each in index.question_lists if each.task == family.name]
    listed = {each.name for each in lists}
    # Format 1 has no lists. It named a set by its first question, and so may hold it twice.
    first = digest(sorted(problems[0].data["question"].split()))[:6]
    by_first = f"{_stem(ours)}-{first}"
    unlisted = [
        _listing(family, name, None, list(index.histories.problems(task)))
        for task in index.histories.tasks()
        if task.name == family.name and (name := task.variant.get(SET)) and name not in listed
    ]

    def likeness(theirs: QuestionList) -> tuple[bool, bool, bool, int]:
        same_file, same_name = theirs.path_hash == ours.path_hash, _stem(theirs) == _stem(ours)
        return theirs.name == by_first, same_name, same_file, len(_asked(ours) & _asked(theirs))

    stored = [*lists, *unlisted]
    versions = [each for each in stored if _is_version(ours, each)]
    # An id column may have been added, dropped or renumbered.
    for each in [] if versions else stored[::-1]:
        renamed = _with_ids_of(each, ours, problems)
        listing = _listing(family, ours.name, ours.path_hash, renamed)
        if _stem(each) == _stem(ours) and _is_version(listing, each):
            problems, ours, versions = renamed, listing, [each]
            break
    known = max(versions, key=likeness, default=ours)
    own = [each for each in lists if each.name == known.name]
    # `problems=` takes the first few, and those stay the same however the file is sorted.
    earlier = own or ([] if known.name == by_first else [known])
    order = dict.fromkeys(row[0] for each in [*earlier, ours] for row in each.questions)
    by_id = {problem.problem_id: problem for problem in problems}
    problems = in_set((by_id[key] for key in order if key in by_id), known.name)
    is_new = not any(
        (each.path_hash, _asked(each)) == (ours.path_hash, _asked(ours)) for each in own
    )
    return problems, [_listing(family, known.name, ours.path_hash, problems)] if is_new else []


def _with_ids_of(
    theirs: QuestionList, ours: QuestionList, problems: list[Problem]
) -> list[Problem]:
    """Each question under the id that `theirs` has for its text. A new one takes none of those."""
    id_of = {wording: key for key, wording, _ in theirs.questions}
    taken = {key for key, *_ in theirs.questions}
    ids = [
        id_of.get(wording) or (wording if key in taken else key)
        for key, wording, _ in ours.questions
    ]
    if len(set(ids)) < len(ids):
        return problems
    return [p.model_copy(update={"problem_id": key}) for p, key in zip(problems, ids, strict=True)]


def _is_version(ours: QuestionList, theirs: QuestionList) -> bool:
    """In doubt they are two sets, which costs rollouts but pools nothing wrongly."""
    if _asked(ours) == _asked(theirs):
        return True
    if _stem(ours) != _stem(theirs):
        return False
    size = min(len({row[0] for row in each.questions}) for each in (ours, theirs))
    unchanged = {key for key, _ in _asked(ours) & _asked(theirs)}
    if theirs.path_hash not in (None, ours.path_hash):
        return len(unchanged) > size / 2
    same_answer = {key for key, _ in _answers(ours) & _answers(theirs)}
    return len(unchanged) >= size / 2 or len(unchanged | same_answer) == size


def _listing(
    family: QuestionFamily, name: str, path_hash: str | None, problems: list[Problem]
) -> QuestionList:
    rows = [(p.problem_id, family.wording(p)[:10], digest(p.data["answer"])[:10]) for p in problems]
    return QuestionList(task=family.name, name=name, path_hash=path_hash, questions=rows)


def _stem(listing: QuestionList) -> str:
    return listing.name.rpartition("-")[0]


def _asked(listing: QuestionList) -> set[tuple[str, str]]:
    return {(key, wording) for key, wording, _ in listing.questions}


def _answers(listing: QuestionList) -> set[tuple[str, str]]:
    return {(key, answer) for key, _, answer in listing.questions}
