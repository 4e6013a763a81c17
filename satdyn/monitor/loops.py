"""Flag a trace that repeats itself. This detector needs no fit."""

from satdyn.monitor.contract import CERTAIN, Context, Detector, Stream, Unit
from satdyn.traces.loops import LoopStream, loops_fingerprint
from satdyn.traces.thinking import Visible


class LoopDetector(Detector):
    def name(self) -> str:
        return "loops"

    def key(self) -> str:
        return loops_fingerprint()

    def start(self, context: Context) -> Stream:
        return _Stream()


class _Stream(Stream):
    """Its one unit is all the text up to the point where the loop is found."""

    threshold = 0

    def __init__(self) -> None:
        self._loops = LoopStream()
        self._texts: list[str] = []

    def feed(self, part: Visible) -> list[Unit]:
        self._texts.append(part.text)
        return self._found() if self._loops.feed(part.text) else []

    def close(self) -> list[Unit]:
        return self._found() if self._loops.close() else []

    def _found(self) -> list[Unit]:
        texts, self._texts = self._texts, []
        return [Unit("".join(texts)[: self._loops.position], CERTAIN)] if texts else []
