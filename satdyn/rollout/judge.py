"""Put the answers that a grader could not confirm to a judge model, and store its replies."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from satdyn.backends.contract import Request
from satdyn.hashing import digest, seed_from
from satdyn.rollout.drive import Job, Reply
from satdyn.rollout.runner import Work
from satdyn.settings import Message
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Judgement, Setup
from satdyn.tasks.contract import Family, Grade


class Appeal(NamedTuple):
    rollout_id: str
    text_hash: str
    messages: list[Message]
    family: Family
    grade: Grade


def open_appeals(index: Index, rollout_ids: Sequence[str]) -> list[Appeal]:
    """The answers that neither the grader nor a stored verdict has settled."""
    reader = Reader(index.parse_settings)
    appeals = []
    for rollout in map(index.rollout, rollout_ids):
        grade = reader.grade(rollout, reader.parts(rollout), index.judgements.get(rollout.id, ()))
        if grade.appeal is not None:
            family = reader.family(rollout.task)
            appeals.append(Appeal(rollout.id, rollout.text_hash(), grade.appeal, family, grade))
    return appeals


class Judging(Work):
    """The first readable verdict stands. After an unreadable one, only another judge is asked."""

    noun = "verdicts"
    default_max_tokens = 512

    def __init__(self, index: Index, appeals: Sequence[Appeal], seed: int, setup: Setup) -> None:
        self._index, self._seed, self._setup = index, seed, setup
        self._variant = setup.variant()
        self._missing = [appeal for appeal in appeals if not self._asked_before(appeal)]
        self.n_missing = len(self._missing)
        self._n_unreadable = len(appeals) - self.n_missing

    def announce(self) -> None:
        print(f"{self._setup.model.name}: {self.n_missing:,} answers await a verdict.")
        if self._n_unreadable:
            print(
                f"Its verdicts on {self._n_unreadable:,} more were unreadable. Try another judge."
            )

    def jobs(self) -> Iterator[Job]:
        for appeal in self._missing:
            key = appeal.rollout_id
            seed = seed_from(self._seed, key)
            request = Request(key, appeal.messages, self._setup.sampling, seed)
            yield Job(request, key, partial(self._store, appeal))

    def _store(self, appeal: Appeal, reply: Reply) -> bool:
        verdict = Judgement(
            rollout_id=appeal.rollout_id,
            text_hash=appeal.text_hash,
            appeal_hash=digest(appeal.messages),
            judge=self._setup.model.name,
            variant=self._variant,
            reply=reply.response,
        )
        self.writer.append(verdict)
        return appeal.family.settle(appeal.grade, reply.response).appeal is None

    def _asked_before(self, appeal: Appeal) -> bool:
        asked = (appeal.text_hash, digest(appeal.messages), self._variant)
        verdicts = self._index.judgements.get(appeal.rollout_id, ())
        return any((each.text_hash, each.appeal_hash, each.variant) == asked for each in verdicts)
