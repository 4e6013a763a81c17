"""Flag the first sentence that the family's checker finds false. This detector needs no fit."""

from typing import Self

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.monitor.contract import Context, Detector, Stream, Unit
from satdyn.tasks.contract import Family
from satdyn.tasks.steps import Checker
from satdyn.traces.sentences import SentenceStream
from satdyn.traces.thinking import Visible


class SlipDetector(Detector):
    checker: type[Checker]

    @classmethod
    def of(cls, family: Family) -> Self:
        if family.checker is None:
            raise UserError(
                f"monitor=slips needs a checker of steps, and the task {family.name} has none. "
                "Give monitor=loops, or a file from a study's detectors/."
            )
        return cls(checker=family.checker)

    def name(self) -> str:
        return "slips"

    def key(self) -> str:
        return digest(self.name(), self.checker.version)

    def start(self, context: Context) -> Stream:
        return _Stream(self.checker(context.problem.data))


class _Stream(Stream):
    """A sentence's score is the number of its own slips, so an insert answers each slip once."""

    threshold = 0

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._splitter = SentenceStream()

    def feed(self, part: Visible) -> list[Unit]:
        return [Unit(text, self._n_slips(text)) for text in self._splitter.feed(part.text)]

    def _n_slips(self, sentence: str) -> float:
        return sum(not claim.holds for claim in self._checker.feed(sentence).claims)
