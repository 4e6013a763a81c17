"""The live monitor: loads a detector, and refuses one that was fitted for something else."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from satdyn.errors import UserError
from satdyn.monitor.bursts import BurstDetector
from satdyn.monitor.contract import Context, Detector, FittedDetector, mismatch
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.monitor.loops import LoopDetector
from satdyn.monitor.slips import SlipDetector
from satdyn.monitor.watcher import InsertingWatcher, Stop, Watcher
from satdyn.study.parsing import Reader
from satdyn.study.records import OnFlag, Setup, Watch, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.inserts import Insert, Inserter

# By the value of `monitor=`, and by the `kind` in a saved file.
_BUILT_IN: dict[str, Callable[[Family], Detector]] = {
    "loops": lambda _: LoopDetector(),
    "slips": SlipDetector.of,
}
_SAVED: dict[str, type[FittedDetector]] = {"dynamics": DynamicsDetector, "bursts": BurstDetector}
_MOST_BYTES = 200_000_000
_CHOICES = "Give monitor=loops or slips, or a file that satdyn.analyze wrote in STUDY/detectors."


class Monitor:
    def __init__(
        self,
        detector: Detector,
        on_flag: OnFlag,
        family: Family,
        reader: Reader,
        insert: Insert | None = None,
    ) -> None:
        self.key, self.on_flag, self.insert = detector.key(), on_flag, insert
        self._detector, self._family, self._reader = detector, family, reader

    def identity(self) -> list[str | None]:
        insert = self.insert
        return [self.key, self.on_flag, *([insert.name, insert.text_hash] if insert else [])]

    def inserting(self, insert: Insert) -> "Monitor":
        return Monitor(self._detector, "insert", self._family, self._reader, insert)

    def check(self, problems: Iterable[Problem]) -> None:
        """Refuse, before any model loads, a level or a tagger that the detector never saw."""
        for problem in {problem.level: problem for problem in problems}.values():
            self.watch(problem)

    def watch(self, problem: Problem, after: Stop | None = None) -> Watcher:
        """`after` is the insert from which the stream goes on."""
        detector, tagger = self._detector, self._reader.tagger(task_of(self._family))
        fitted = detector.was_fitted_on(problem)
        watch = Watch(name=detector.name(), key=self.key, on_flag=self.on_flag, fitted=fitted)
        stream = detector.start(Context(self._family, tagger, problem))
        if (insert := self.insert) is None:
            return Watcher(watch, stream, self._reader.markers)
        watch = watch.model_copy(update={"insert": insert.name, "insert_hash": insert.text_hash})
        inserter = Inserter(insert, self._family, problem)
        watcher = InsertingWatcher(watch, stream, self._reader.markers, inserter)
        if after is not None:
            # The loop that was answered would be found again, and a fitted score falls slowly.
            watcher.resume(
                after,
                replay=not isinstance(detector, LoopDetector),
                stays_above=isinstance(detector, FittedDetector),
            )
        return watcher


def load_monitor(
    spec: str, on_flag: OnFlag, *, task: str, family: Family, setup: Setup, reader: Reader
) -> Monitor:
    """`spec` is `loops`, `slips`, or the path of a detector fitted for this task and model."""
    if spec in _BUILT_IN:
        return Monitor(_BUILT_IN[spec](family), on_flag, family, reader)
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
