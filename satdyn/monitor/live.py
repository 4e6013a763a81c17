"""The live monitor: loads a detector, refuses one fitted for something else, watches streams."""

import codecs
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from satdyn.backends.contract import Piece
from satdyn.errors import UserError
from satdyn.monitor.bursts import BurstDetector
from satdyn.monitor.contract import (
    CERTAIN,
    Context,
    Detector,
    FittedDetector,
    Stream,
    Unit,
    first_flags,
    mismatch,
)
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.monitor.loops import LoopDetector
from satdyn.study.parsing import Reader
from satdyn.study.records import Flag, Setup, Watch, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.traces.thinking import Markers, ThinkingStream, Visible

OnFlag = Literal["stop", "log"]

# By the value of `monitor=`, and by the `kind` in a saved file.
_BUILT_IN: dict[str, type[Detector]] = {"loops": LoopDetector}
_SAVED: dict[str, type[FittedDetector]] = {"dynamics": DynamicsDetector, "bursts": BurstDetector}
_MOST_BYTES = 200_000_000
_CHOICES = "Give monitor=loops, or a file that satdyn.analyze wrote under STUDY/detectors."


class Watcher:
    """Watches one stream. Calling it with a piece says whether to stop now."""

    def __init__(self, watch: Watch, stream: Stream, markers: Markers) -> None:
        self._watch, self._stream = watch, stream
        self._thinking = ThinkingStream(markers)
        # Rejoins a surrogate pair that a server split between pieces, as the stored text does.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")
        self._texts: list[str] = []
        self._units: list[str] = []
        self._flag: Flag | None = None

    def __call__(self, piece: Piece) -> bool:
        if self._flag is None:
            text = self._decoder.decode(piece.text.encode("utf-16-le", "surrogatepass"))
            self._read(self._thinking.feed(text, piece.reasoning))
        return self._flag is not None and self._watch.on_flag == "stop"

    def result(self, finish_reason: str) -> Watch:
        """The record of a stream that has ended. Its last sentence may still raise the flag."""
        if self._flag is None and finish_reason != "abort":
            self._read(self._thinking.close())
            self._flag = self._flag or self._flag_in(self._stream.close())
        return self._watch.model_copy(update={"flag": self._flag})

    def _read(self, parts: Iterable[Visible]) -> None:
        for part in parts:
            self._texts.append(part.text)
            self._flag = self._flag or self._flag_in(self._stream.feed(part))

    def _flag_in(self, units: list[Unit]) -> Flag | None:
        """A flag stands at the end of the unit that caused it, wherever the pieces were cut."""
        if not units:
            return None
        n_before = len(self._units)
        self._units += [unit.text for unit in units]
        flags = first_flags([unit.score for unit in units], self._stream.threshold)
        if not len(flags):
            return None
        index, score = n_before + int(flags[0]), units[flags[0]].score
        text, end = "".join(self._texts), 0
        for unit in self._units[: index + 1]:
            end = text.find(unit, end) + len(unit)
        n_words = len(text[:end].split())
        if score == CERTAIN:
            return Flag(n_chars=end, n_words=n_words)
        return Flag(index=index, n_chars=end, n_words=n_words, score=score)


class Monitor:
    def __init__(self, detector: Detector, on_flag: OnFlag, family: Family, reader: Reader) -> None:
        self.key, self.on_flag = detector.key(), on_flag
        self._detector, self._family, self._reader = detector, family, reader

    def check(self, problems: Iterable[Problem]) -> None:
        """Refuse, before any model loads, a level or a tagger that the detector never saw."""
        for problem in {problem.level: problem for problem in problems}.values():
            self.watch(problem)

    def watch(self, problem: Problem) -> Watcher:
        detector, tagger = self._detector, self._reader.tagger(task_of(self._family))
        fitted = detector.was_fitted_on(problem)
        watch = Watch(name=detector.name(), key=self.key, on_flag=self.on_flag, fitted=fitted)
        stream = detector.start(Context(self._family, tagger, problem))
        return Watcher(watch, stream, self._reader.markers)


def load_monitor(
    spec: str, on_flag: OnFlag, *, task: str, family: Family, setup: Setup, reader: Reader
) -> Monitor:
    """`spec` is `loops`, or the path of a detector that was fitted for this task and model."""
    if spec in _BUILT_IN:
        return Monitor(_BUILT_IN[spec](), on_flag, family, reader)
    detector = read_detector(Path(spec).expanduser())
    _check_task_and_model(detector, task, setup)
    return Monitor(detector, on_flag, family, reader)


def read_detector(path: Path) -> FittedDetector:
    try:
        fits = path.stat().st_size <= _MOST_BYTES
        values = json.loads(path.read_text(encoding="utf-8-sig")) if fits else None
    except OSError as error:
        raise UserError(f"Cannot read the monitor {path}: {error.strerror}. {_CHOICES}") from None
    except (ValueError, RecursionError):
        values = None
    kind = values.get("kind") if isinstance(values, dict) else None
    if not isinstance(kind, str) or kind not in _SAVED:
        raise UserError(f"{path} is not a detector. {_CHOICES}")
    try:
        return _SAVED[kind].parse(values)
    except UserError as error:
        fault = str(error).partition("\n")[0].partition(": ")[0].partition(". ")[0][:80]
        raise UserError(
            f"The detector {path} is damaged or of another version ({fault}). "
            "satdyn.analyze on its study writes it again."
        ) from None


def _check_task_and_model(detector: FittedDetector, task: str, setup: Setup) -> None:
    if not _is_label_of(detector.task, task):
        raise mismatch(f"on the task {detector.task}, not {task}", "Run that task")
    model = setup.model
    # Ingested traces carry a name and no settings, and that name is often the hub's.
    names = [model.name] if detector.setup else [model.name, model.id, model.id.split("/")[-1]]
    if not any(_is_label_of(detector.model.lower(), name.lower()) for name in names):
        raise mismatch(f"on the model {detector.model}, not {model.name}", "Run that model")
    if not detector.setup:
        return
    theirs, ours = detector.setup, setup.variant()
    differing = [
        f"{key}={theirs.get(key)!r}, not {ours.get(key)!r}"
        for key in sorted({*theirs, *ours})
        if theirs.get(key) != ours.get(key)
        # A server does not tell its revision, and tells its context only as the run starts.
        and not (key in ("revision", "context") and None in (theirs.get(key), ours.get(key)))
    ]
    if differing:
        raise mismatch(f"with {'; '.join(differing)}", "Use those settings")


def _is_label_of(label: str, name: str) -> bool:
    """The tables add the settings that tell variants apart: `qwen3-8b (temperature=1.0)`."""
    return label == name or label.startswith(f"{name} (")
