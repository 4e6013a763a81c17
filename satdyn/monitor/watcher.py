"""Watch one stream: where it is flagged, and whether to stop it there."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from satdyn.backends.contract import Piece
from satdyn.monitor.contract import CERTAIN, Stream, Unit
from satdyn.study.records import Flag, Watch
from satdyn.tasks.inserts import Inserter
from satdyn.traces.sentences import split_sentences
from satdyn.traces.thinking import Markers, ThinkingStream, Visible

MAX_INSERTS = 3


class Stop(NamedTuple):
    """Where a stream is to be cut for an insert, and what the next one's watcher must know."""

    # The end of the flagged unit. After an earlier insert, counted from the start of that insert.
    field: str
    end: int
    insert: str
    # The model's own text up to there.
    seen: list[Visible]
    first_flag: Flag
    # With this one.
    n_inserts: int


class Watcher:
    """Calling it with a piece says whether to stop now."""

    stop: Stop | None = None

    def __init__(self, watch: Watch, stream: Stream, markers: Markers) -> None:
        self._watch, self._stream = watch, stream
        self._thinking = ThinkingStream(markers)
        # Rejoins a surrogate pair that a server split between pieces, as the stored text does.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")
        self._parts: list[Visible] = []
        self._n_units = 0
        # The end of the last flagged unit in the visible text, and the units since.
        self._end = 0
        self._units: list[str] = []
        self._flag: Flag | None = None
        self._done = False

    def __call__(self, piece: Piece) -> bool:
        if not self._done:
            text = self._decoder.decode(piece.text.encode("utf-16-le", "surrogatepass"))
            self._read(self._thinking.feed(text, piece.reasoning))
        return self.stop is not None or (self._done and self._watch.on_flag == "stop")

    def result(self, finish_reason: str) -> Watch:
        """The record of a stream that has ended. Its last sentence may still raise the flag."""
        if not self._done and finish_reason != "abort":
            self._read(self._thinking.close())
            self._judge(self._stream.close())
        if finish_reason not in ("stop", "abort"):
            self.stop = None
        return self._watch.model_copy(update={"flag": self._flag})

    def _read(self, parts: Iterable[Visible]) -> None:
        for part in parts:
            self._parts.append(part)
            self._judge(self._stream.feed(part))

    def _judge(self, units: list[Unit]) -> None:
        """A flag stands at the end of the unit that caused it, wherever the pieces were cut."""
        for unit in units:
            self._units.append(unit.text)
            self._n_units += 1
            if not self._done and self._is_flag(unit.score):
                text, start = "".join([part.text for part in self._parts]), self._end
                for known in self._units:
                    self._end = text.find(known, self._end) + len(known)
                self._units.clear()
                self._flag = self._flag or self._flag_at(text, unit.score)
                self._done = self._answer(text[start : self._end])

    def _is_flag(self, score: float | None) -> bool:
        return score is not None and score > self._stream.threshold

    def _flag_at(self, text: str, score: float | None) -> Flag:
        n_words = len(text[: self._end].split())
        if score == CERTAIN:
            return Flag(n_chars=self._end, n_words=n_words)
        return Flag(index=self._n_units - 1, n_chars=self._end, n_words=n_words, score=score)

    def _answer(self, since_last_flag: str) -> bool:
        """Act on a flag. Returns whether the watch is over."""
        return True


class InsertingWatcher(Watcher):
    """Stops a stream at a flag for which its insert has something to say."""

    def __init__(self, watch: Watch, stream: Stream, markers: Markers, inserter: Inserter) -> None:
        super().__init__(watch, stream, markers)
        self._markers, self._inserter = markers, inserter
        self._n_inserts = 0
        self._still_above = False

    def resume(self, earlier: Stop, *, replay: bool, stays_above: bool) -> None:
        """Watch what follows an insert.

        With `replay` the detector reads the text before the insert first. With `stays_above`
        it flags again only once its score has been at or below the threshold.
        """
        self._flag, self._n_inserts = earlier.first_flag, earlier.n_inserts
        self._done, self._still_above = earlier.n_inserts == MAX_INSERTS, stays_above
        if self._done:
            return
        thinking = earlier.seen[-1].thinking
        self._parts = [*earlier.seen, Visible("\n", thinking)]
        text = "".join([part.text for part in self._parts])
        self._end = len(text)
        self._inserter.feed(split_sentences(text))
        if replay:
            for part in self._parts:
                self._stream.feed(part)
        self._thinking = ThinkingStream(self._markers, [(0, len(earlier.insert))])
        self._thinking.thinking = thinking
        self._read(self._thinking.feed(earlier.insert))

    def _is_flag(self, score: float | None) -> bool:
        above = super()._is_flag(score)
        self._still_above &= above
        return above and not self._still_above

    def _answer(self, since_last_flag: str) -> bool:
        self._inserter.feed(split_sentences(since_last_flag))
        if (insert := self._inserter.text()) is None:
            return False
        seen = _first_chars(self._parts, self._end)
        last = next(part for part in reversed(seen) if part.start is not None)
        assert last.start is not None and self._flag is not None
        end = last.start + len(last.text)
        self.stop = Stop(last.field, end, insert, seen, self._flag, self._n_inserts + 1)
        return True


def _first_chars(parts: Iterable[Visible], count: int) -> list[Visible]:
    kept = []
    for part in parts:
        if count > 0:
            kept.append(part._replace(text=part.text[:count]))
        count -= len(part.text)
    return kept
