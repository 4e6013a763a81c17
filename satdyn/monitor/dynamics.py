"""The fitted early-warning score, as it is saved and as it runs on a live stream.

A trace is flagged where its score is strictly above a threshold, and that threshold is itself
some trace's score. Live and batch scores must therefore agree to the last bit: both keep integer
counts, and do the same floating-point operations in the same order.
"""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from satdyn.monitor.contract import Context, FittedDetector, Stream, Unit, mismatch
from satdyn.settings import Frozen
from satdyn.tasks.contract import Problem
from satdyn.traces.features import RunningFeatures
from satdyn.traces.sentences import SentenceStream
from satdyn.traces.thinking import Visible


class Reference(Frozen):
    """Correct traces' features: a row for each position, and in it a value for each feature.

    The last row serves every later position. A spread of 0 leaves the feature out there.
    """

    mean: list[list[FiniteFloat]] = Field(min_length=1)
    spread: list[list[FiniteFloat]] = Field(min_length=1)


class Score(Frozen):
    """The mean over features of sign × (value - mean) / spread."""

    features: list[str]
    # 1 where wrong traces have more of the feature, -1 where less; 0 leaves it out.
    signs: list[Literal[-1, 0, 1]]
    levels: dict[str, Reference]
    # All levels together, for a level with too few correct traces of its own.
    pooled: Reference

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for reference in (self.pooled, *self.levels.values()):
            widths = {len(self.signs), *map(len, reference.mean + reference.spread)}
            if widths != {len(self.features)} or len(reference.mean) != len(reference.spread):
                raise ValueError("its tables differ in size. Run satdyn.analyze to write it again.")
        return self

    def at(self, stratum: str, position: int, values: dict[str, float]) -> float | None:
        reference = self.levels.get(stratum, self.pooled)
        row = min(position, len(reference.mean) - 1)
        total, used = 0.0, 0
        for name, sign, mean, spread in zip(
            self.features, self.signs, reference.mean[row], reference.spread[row], strict=True
        ):
            if sign and spread and name in values:
                total += sign * ((values[name] - mean) / spread)
                used += 1
        return total / used if used else None


class DynamicsDetector(FittedDetector):
    """The causal detector. A trace is flagged at its first score above `threshold`."""

    kind: Literal["dynamics"] = "dynamics"
    # The coarse role of each fine one, and the fine role that ends the scoring.
    coarse: dict[str, str]
    final: str
    # The levels of the traces that fitted it or set its threshold.
    strata: list[str]
    score: Score
    # The share of correct traces that `threshold` is meant to flag.
    target: float
    threshold: FiniteFloat

    def name(self) -> str:
        return self.kind

    def start(self, context: Context) -> Stream:
        tagger = context.tagger
        if not tagger or tagger.fingerprint != self.tagger or tagger.coarse != self.coarse:
            raise mismatch("with another tagger than this study's", "Give the same tagger=")
        stratum = context.stratum or self._stratum(context.problem)
        if context.roles:
            known = iter(context.roles)
            return _Stream(self, stratum, lambda _: next(known))
        return _Stream(self, stratum, tagger.stream(context.family.outliner(context.problem)))

    def _stratum(self, problem: Problem) -> str:
        """Traces that were ingested without a level are known by their size, or not told apart."""
        level = None if problem.level is None else str(problem.level)
        for stratum in (level, f"{level} ({problem.size})", problem.size, "all"):
            if stratum is not None and stratum in self.strata:
                return stratum
        fitted = f"on level {', '.join(self.strata)}, not {level or problem.size}"
        raise mismatch(fitted, "Keep to those")


class _Stream(Stream):
    """Gives no score from the first finalization sentence on."""

    def __init__(
        self, detector: DynamicsDetector, stratum: str, role_of: Callable[[str], str]
    ) -> None:
        self.threshold = detector.threshold
        self._detector, self._stratum = detector, stratum
        self._splitter = SentenceStream()
        self._role_of = role_of
        self._prefix = RunningFeatures(detector.coarse.values())
        self._answered = False

    def feed(self, part: Visible) -> list[Unit]:
        return [Unit(text, self._score_after(text)) for text in self._splitter.feed(part.text)]

    def _score_after(self, sentence: str) -> float | None:
        detector, prefix = self._detector, self._prefix
        role = self._role_of(sentence)
        self._answered = self._answered or role == detector.final
        if self._answered:
            return None
        prefix.add(detector.coarse[role])
        return detector.score.at(self._stratum, prefix.length - 1, prefix.features())
