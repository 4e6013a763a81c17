"""Put the answers that a grader could not confirm to a judge model, and store its replies."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from satdyn.backends.choose import BackendSettings
from satdyn.hashing import digest
from satdyn.rollout.asking import Asker, Question
from satdyn.settings import Message, Model, Sampling
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Judgement
from satdyn.study.store import Store
from satdyn.tasks.contract import Family, Grade

_MAX_TOKENS = 512


class _Appeal(NamedTuple):
    rollout_id: str
    text_hash: str
    messages: list[Message]
    family: Family
    grade: Grade


def judge(
    store: Store,
    index: Index,
    rollout_ids: Sequence[str],
    *,
    model: Model,
    sampling: Sampling,
    backend: BackendSettings,
    seed: int,
    dry_run: bool,
) -> int:
    """Hear the open appeals. Returns how many this judge has still not replied to.

    The first readable verdict stands. After an unreadable one, only another judge is asked.
    """
    asker = Asker(store, index, model, sampling, backend, _MAX_TOKENS)
    appeals = _open_appeals(index, rollout_ids)

    def keep(appeal: _Appeal, reply: str) -> bool:
        verdict = Judgement(
            rollout_id=appeal.rollout_id,
            text_hash=appeal.text_hash,
            appeal_hash=digest(appeal.messages),
            judge=model.name,
            variant=asker.variant(),
            reply=reply,
        )
        writer.append(verdict)
        return appeal.family.settle(appeal.grade, reply).appeal is None

    def heard(appeal: _Appeal) -> bool:
        asked = (appeal.text_hash, digest(appeal.messages), asker.variant())
        verdicts = index.verdicts.get(appeal.rollout_id, ())
        return any((each.text_hash, each.appeal_hash, each.variant) == asked for each in verdicts)

    def unheard() -> list[Question]:
        pending = (appeal for appeal in appeals if not heard(appeal))
        return [Question(each.rollout_id, each.messages, partial(keep, each)) for each in pending]

    questions = unheard()
    print(f"{model.name}: {len(questions):,} answers of {len(rollout_ids):,} await a verdict.")
    if unreadable := len(appeals) - len(questions):
        print(f"Its verdicts on {unreadable:,} more were unreadable. Try another judge.")
    if questions and dry_run:
        asker.show(questions[0])
    if dry_run or not questions:
        return len(questions)
    asker.pin()
    questions = unheard()
    with store.writer() as writer:
        return asker.ask(questions, len(questions), seed) if questions else 0


def _open_appeals(index: Index, rollout_ids: Sequence[str]) -> list[_Appeal]:
    reader = Reader(index.reading)
    appeals = []
    for rollout in map(index.rollout, rollout_ids):
        grade = reader.grade(rollout, reader.parts(rollout), index.verdicts.get(rollout.id, ()))
        if grade.appeal is not None:
            family = reader.family(rollout.task)
            appeals.append(_Appeal(rollout.id, rollout.text_hash(), grade.appeal, family, grade))
    return appeals
