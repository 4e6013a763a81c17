"""The live monitor: loads a detector, refuses one fitted for something else, watches streams."""

from __future__ import annotations

import codecs
import json
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from satdyn.analysis.contract import Detector
from satdyn.backends.contract import Piece
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.monitor.checks import BurstCheck, Check, DynamicsCheck, LoopCheck
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.study.parsing import Reader
from satdyn.study.records import Flag, Setup, Watch, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.traces.cues import cues_fingerprint
from satdyn.traces.loops import loops_fingerprint
from satdyn.traces.thinking import Markers, ThinkingStream, Visible

if TYPE_CHECKING:
    from satdyn.monitor.bursts import BurstDetector

LOOPS = "loops"
OnFlag = Literal["stop", "log"]

_MOST_BYTES = 200_000_000
_CHOICES = "Give monitor=loops, or a file that satdyn.analyze wrote under STUDY/detectors."


class Watcher:
    """Watches one stream. Calling it with a piece says whether to stop now."""

    def __init__(self, watch: Watch, check: Check, markers: Markers) -> None:
        self._watch, self._check = watch, check
        self._thinking = ThinkingStream(markers)
        # Rejoins a surrogate pair that a server split between pieces, as the stored text does.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")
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
            self._flag = self._flag or self._check.close()
        return self._watch.model_copy(update={"flag": self._flag})

    def _read(self, parts: Iterable[Visible]) -> None:
        for part in parts:
            self._flag = self._flag or self._check.feed(part)


@dataclass(frozen=True)
class Monitor:
    name: str
    # A hash of all that decides its flags.
    key: str
    on_flag: OnFlag
    markers: Markers
    check: Callable[[Problem], Check]
    fitted_groups: Set[str] = frozenset()

    def watch(self, problem: Problem) -> Watcher:
        fitted = (problem.group or problem.problem_id) in self.fitted_groups
        watch = Watch(name=self.name, key=self.key, on_flag=self.on_flag, fitted=fitted)
        return Watcher(watch, self.check(problem), self.markers)


def load_monitor(
    spec: str, on_flag: OnFlag, *, task: str, family: Family, setup: Setup, reader: Reader
) -> Monitor:
    """`spec` is `loops`, or the path of a detector that was fitted for this task and model."""
    if spec == LOOPS:
        return Monitor(LOOPS, loops_fingerprint(), on_flag, reader.markers, lambda _: LoopCheck())
    detector = _read_detector(Path(spec).expanduser())
    _refuse_other_origin(spec, detector, task, setup)
    check: Callable[[Problem], Check]
    if isinstance(detector, DynamicsDetector):
        tagger = reader.tagger(task_of(family))
        if not tagger or tagger.fingerprint != detector.tagger or tagger.coarse != detector.coarse:
            raise _mismatch(spec, "with another tagger than this study's", "Give the same tagger=")
        name = str(detector.kind)

        def check(problem: Problem) -> Check:
            return DynamicsCheck(detector, tagger, _stratum(spec, detector, problem))
    else:
        if detector.tagger != cues_fingerprint():
            raise _mismatch(spec, "on other cues than these", "Use the satdyn that wrote it")
        name = f"{detector.kind}-{detector.depth}"

        def check(problem: Problem) -> Check:
            return BurstCheck(detector)

    key = digest(detector.model_dump(exclude={"held_out", "task", "model"}))
    return Monitor(name, key, on_flag, reader.markers, check, frozenset(detector.fitted_groups))


def _read_detector(path: Path) -> DynamicsDetector | BurstDetector:
    from satdyn.monitor.bursts import BurstDetector

    try:
        fits = path.stat().st_size <= _MOST_BYTES
        values = json.loads(path.read_text(encoding="utf-8-sig")) if fits else None
    except OSError as error:
        raise UserError(f"Cannot read the monitor {path}: {error.strerror}. {_CHOICES}") from None
    except (ValueError, RecursionError):
        values = None
    kind = values.get("kind") if isinstance(values, dict) else None
    if kind not in ("dynamics", "bursts"):
        raise UserError(f"{path} is not a detector. {_CHOICES}")
    try:
        return DynamicsDetector.parse(values) if kind == "dynamics" else BurstDetector.parse(values)
    except UserError as error:
        fault = str(error).partition("\n")[0].partition(": ")[0].partition(". ")[0][:80]
        raise UserError(
            f"The detector {path} is damaged or of another version ({fault}). "
            "satdyn.analyze on its study writes it again."
        ) from None


def _refuse_other_origin(spec: str, detector: Detector, task: str, setup: Setup) -> None:
    if not _is_label_of(detector.task, task):
        raise _mismatch(spec, f"on the task {detector.task}, not {task}", "Run that task")
    model = setup.model
    # Ingested traces carry a name and no settings, and that name is often the hub's.
    names = [model.name] if detector.setup else [model.name, model.id, model.id.split("/")[-1]]
    if not any(_is_label_of(detector.model.lower(), name.lower()) for name in names):
        raise _mismatch(spec, f"on the model {detector.model}, not {model.name}", "Run that model")
    if not detector.setup:
        return
    theirs, ours = detector.setup, setup.variant()
    differing = [
        f"{key}={theirs.get(key)!r}, not {ours.get(key)!r}"
        for key in sorted({*theirs, *ours})
        if theirs.get(key) != ours.get(key)
        # A server does not tell its revision.
        and not (key == "revision" and None in (theirs.get(key), ours.get(key)))
    ]
    if differing:
        raise _mismatch(spec, f"with {'; '.join(differing)}", "Use those settings")


def _is_label_of(label: str, name: str) -> bool:
    """The tables add the settings that tell variants apart: `qwen3-8b (temperature=1.0)`."""
    return label == name or label.startswith(f"{name} (")


def _stratum(spec: str, detector: DynamicsDetector, problem: Problem) -> str:
    """Traces that were ingested without a level are known by their size, or not told apart."""
    level = None if problem.level is None else str(problem.level)
    for stratum in (level, problem.size, "all"):
        if stratum is not None and stratum in detector.strata:
            return stratum
    fitted = f"on level {', '.join(detector.strata)}, not {level or problem.size}"
    raise _mismatch(spec, fitted, "Keep to those")


def _mismatch(spec: str, fitted: str, fix: str) -> UserError:
    return UserError(
        f"The detector {spec} was fitted {fitted}. {fix}, or fit one for this run by first "
        "running it without monitor=."
    )
