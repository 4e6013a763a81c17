"""What a monitor runs on one trace's visible text. Each flags where its replay would.

A flag's position is the end of the text that caused it, so it does not depend on the pieces.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from satdyn.study.records import Flag
from satdyn.traces.cues import cue_score
from satdyn.traces.loops import LoopStream
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import SentenceStream
from satdyn.traces.thinking import Visible

if TYPE_CHECKING:
    from satdyn.monitor.bursts import BurstDetector
    from satdyn.monitor.dynamics import DynamicsDetector


class Check(Protocol):
    """It is fed no more once it has given a flag."""

    def feed(self, part: Visible) -> Flag | None: ...

    def close(self) -> Flag | None: ...


class LoopCheck:
    def __init__(self) -> None:
        self._loops = LoopStream()
        self._texts: list[str] = []

    def feed(self, part: Visible) -> Flag | None:
        self._texts.append(part.text)
        return self._flag() if self._loops.feed(part.text) else None

    def close(self) -> Flag | None:
        return self._flag() if self._loops.close() else None

    def _flag(self) -> Flag:
        text = "".join(self._texts)[: self._loops.position]
        return Flag(n_chars=len(text), n_words=len(text.split()))


class DynamicsCheck:
    """Flags the first sentence whose score is above the detector's threshold."""

    def __init__(self, detector: DynamicsDetector, tagger: Tagger, stratum: str) -> None:
        self._splitter = SentenceStream()
        self._role_of, self._score_after = tagger.stream(), detector.stream(stratum)
        self._threshold = detector.threshold
        self._texts: list[str] = []
        self._sentences: list[str] = []

    def feed(self, part: Visible) -> Flag | None:
        self._texts.append(part.text)
        return self._score(self._splitter.feed(part.text))

    def close(self) -> Flag | None:
        return self._score(self._splitter.close())

    def _score(self, sentences: list[str]) -> Flag | None:
        for sentence in sentences:
            self._sentences.append(sentence)
            score = self._score_after(self._role_of(sentence))
            if score is not None and score > self._threshold:
                return _flag_after(self._sentences, self._texts, score)
        return None


class BurstCheck:
    """Judges once, at the end of the first line that takes the thinking past the depth."""

    def __init__(self, detector: BurstDetector) -> None:
        self._detector = detector
        self._texts: list[str] = []
        self._open_line: list[str] = []
        self._lines: list[str] = []
        self._depths: list[int] = []
        self._scores: list[int] = []
        self._n_words = 0
        self._has_thinking = False

    def feed(self, part: Visible) -> Flag | None:
        if self._n_words > self._detector.depth:
            return None
        self._texts.append(part.text)
        if part.thinking:
            self._has_thinking = self._has_thinking or not part.text.isspace()
        elif self._has_thinking:
            return None
        *ends, rest = part.text.split("\n")
        for end in ends:
            line = "".join([*self._open_line, end]).strip()
            self._open_line.clear()
            if line:
                self._lines.append(line)
                self._depths.append(self._n_words)
                self._scores.append(cue_score(line))
                self._n_words += len(line.split())
            if self._n_words > self._detector.depth:
                drop, score = self._detector.judge(self._depths, self._scores)
                return _flag_after(self._lines, self._texts, score) if drop else None
        self._open_line.append(rest)
        return None

    def close(self) -> Flag | None:
        return self.feed(Visible("\n", thinking=True))


def _flag_after(units: list[str], texts: list[str], score: float) -> Flag:
    """A flag at the last of these sentences or lines, which occur in order in the text."""
    text, end = "".join(texts), 0
    for unit in units:
        end = text.find(unit, end) + len(unit)
    return Flag(index=len(units) - 1, n_chars=end, n_words=len(text[:end].split()), score=score)
