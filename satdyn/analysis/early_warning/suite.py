"""Can a wrong trace be flagged before it answers? (The Tell-Tale Trace, appendix F.)

A hash of each problem puts it in one of three parts: a quarter fits the score, a quarter sets the
threshold, and half is held out. Every figure reported is from the held-out half.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames, outcomes, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.early_warning import detectors, metrics, scoring
from satdyn.analysis.frames import Row
from satdyn.analysis.roles.sequences import Sequences
from satdyn.hashing import seed_from
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.tasks.contract import Outcome
from satdyn.traces.roles.tagger import Tagger

TARGETS = (0.05, 0.1, 0.2)
_PARTS = ("fit", "threshold", "held_out", "held_out")
HELD_OUT = requirements.Requirement("the held-out half")
DETECTOR_NEEDS = (
    f"a detector needs about {4 * stats.MIN_PROBLEMS} problems with a correct trace "
    f"and {2 * stats.MIN_PROBLEMS} with a wrong one"
)
_BREAKDOWNS = ("regime", "label", "condition")
_COUNTS = ("n_wrong", "n_correct", "n_problems")
_SUMMARY = (*_COUNTS, *metrics.RATES, *difficulty.AUROCS)
_COLUMNS = {
    "early_warning": (
        *("model", "detector", "target", "threshold", *_SUMMARY, *metrics.SAME_LENGTH),
        *("n_unscored", "n_left_out"),
    ),
    "early_warning_baselines": (
        *("model", "detector", "versus", "delta", "low", "high"),
        *difficulty.CONTROLLED_DELTAS,
    ),
    "early_warning_fit": ("model", "detector", "feature", "sign", "reference", "pooled_levels"),
    "early_warning_by_position": ("model", "detector", "position", *_COUNTS, *difficulty.AUROCS),
    **{
        f"early_warning_by_{name}": ("model", "detector", "target", name, *_SUMMARY)
        for name in _BREAKDOWNS
    },
}
_WARNINGS = {
    "rollout_id": "str",
    "held_out": bool,
    "score": float,
    "flagged": bool,
    "flag_index": float,
}


def part_of(group: str, seed: int) -> str:
    """`fit`, `threshold` or `held_out`. It is the same for every model, and as a study grows."""
    return _PARTS[seed_from(seed, "early_warning", group) % len(_PARTS)]


def analyse(corpus: Corpus, options: Options) -> Findings:
    if corpus.tagger is None:
        return Findings()
    findings = Findings()
    rows: dict[str, list[Row]] = defaultdict(list)
    warnings = [frames.table([], list(_WARNINGS)).astype(_WARNINGS)]
    regimes = outcomes.frontier(corpus)
    for model in frames.models(corpus):
        evaluation = _Evaluation(corpus, corpus.tagger, model, regimes, options)
        if gap := evaluation.gap():
            findings.gaps.append(gap)
            continue
        for detector_name in evaluation.fits:
            for result, row in evaluation.rows(detector_name):
                rows[result].append({"model": model, "detector": detector_name} | row)
        findings.gaps += evaluation.threshold_gaps()
        if (detector := evaluation.detector()) is not None:
            findings.detectors[model, "dynamics"] = detector
            warnings.append(evaluation.warnings(detector.threshold))
    findings.results = {name: frames.table(rows[name], _COLUMNS[name]) for name in _COLUMNS}
    findings.results["early_warning_used"] = frames.usage(corpus, frames.complete(corpus.originals))
    findings.tables["warnings"] = pd.concat(warnings).sort_values("rollout_id", ignore_index=True)
    return findings


class _Evaluation:
    """One model's detectors, and the traces to test them on."""

    def __init__(
        self, corpus: Corpus, tagger: Tagger, model: str, regimes: pd.DataFrame, options: Options
    ) -> None:
        self.corpus, self.tagger, self.model = corpus, tagger, model
        self.target = options.false_alarm
        rollouts = corpus.originals[corpus.originals["model"] == model]
        # Of every outcome, since a live monitor cannot know the outcome.
        traces = rollouts[rollouts["has_dynamics"]].reset_index(drop=True)
        work = Sequences.of(corpus, tagger, traces["rollout_id"]).before(tagger.final)
        regime = regimes[regimes["model"] == model].set_index("level")["regime"].to_dict()
        parts = {group: part_of(group, options.seed) for group in traces["group"].unique()}
        traces = traces[["rollout_id", "stratum", "label", "condition", "base_condition"]].assign(
            wrong=traces["outcome"] == Outcome.WRONG.value,
            correct=traces["outcome"] == Outcome.CORRECT.value,
            part=traces["group"].map(parts),
            regime=[regime.get(stratum, "unknown") for stratum in traces["stratum"]],
            group_name=traces["group"],
            group=stats.codes(traces["group"]),
            problem_id=stats.codes(traces["problem_id"]),
            finalization_timing=traces["finalization_timing"],
            length=work.lengths,
        )
        self.traces = traces
        self.reference, reference = detectors.reference_traces(traces, work)
        self.fits = detectors.fit_all(traces, work.coarse(tagger), reference)
        if self.fits and corpus.steps is not None:
            self.fits["slips"] = detectors.slips(traces, work, corpus.steps)
        self.n_left_out = int((~frames.complete(rollouts)["has_dynamics"]).sum())
        self.answered = traces[traces["wrong"] | traces["correct"]]
        self.held_out = self.answered[self.answered["part"] == "held_out"]

    def gap(self) -> Gap | None:
        """What keeps this model from having any figure."""
        answered = self.answered
        fitting = answered[answered["part"] == "fit"]
        needs: requirements.Requirement | str
        if not self.fits or not fitting["wrong"][fitting["length"] > 0].any():
            needs = DETECTOR_NEEDS
        elif not any(self.fits["causal"].score.signs):
            needs = "the score needs a feature that varies in correct traces and differs in wrong"
        elif not HELD_OUT.met(self.held_out["wrong"], self.held_out["group"]):
            needs = HELD_OUT
        else:
            return None
        usable, n = answered[answered["length"] > 0], len(answered) + self.n_left_out
        cause = requirements.likeliest_cause(usable, n, "problems")
        return requirements.gap(self.corpus, "early_warning", self.model, *cause, needs=needs)

    def _calibration(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The highest scores and the groups of the traces that set a detector's thresholds."""
        rows = self.traces[(self.traces["part"] == "threshold") & self.traces["correct"]]
        return self.fits[name].highest[rows.index], rows["group"].to_numpy()

    @cached_property
    def thresholds(self) -> dict[str, dict[float, float | None]]:
        """By detector, and then by target."""
        targets = sorted({*TARGETS, self.target})
        return {
            name: scoring.conformal_thresholds(*self._calibration(name), targets)
            for name in self.fits
        }

    def threshold_gaps(self) -> Iterator[Gap]:
        """The targets with no threshold, and those whose threshold may not keep to them."""
        causal = self.thresholds["causal"]
        gap = partial(requirements.gap, self.corpus, "early_warning", self.model)
        if unset := [target for target, threshold in causal.items() if threshold is None]:
            lacks = (
                f"correct traces to set a threshold for false alarms of {_percents(unset)}: that "
                f"takes about {4 * math.ceil(round(1 / unset[0], 9)):,}"
            )
            yield gap(lacks, "more `problems=`")
        if given := [target for target in causal if target not in unset]:
            least = scoring.least_target(*self._calibration("causal"))
            if unsure := [target for target in given if round(least - target, 9) > 0]:
                lacks = (
                    f"problems enough to assure false alarms of {_percents(unsure)}: the samples "
                    "of a problem score alike, so go by the held-out rate"
                )
                yield gap(lacks, "more `problems=`")

    def _ranked(self, name: str) -> pd.DataFrame:
        """The held-out traces, each with its highest score."""
        return self.held_out.assign(score=self.fits[name].highest[self.held_out.index])

    def rows(self, name: str) -> Iterator[tuple[str, Row]]:
        """A detector's rows of each result, with the result's name."""
        scored, ranked, held_out = self.fits[name], self._ranked(name), self.held_out
        score = scored.score
        ranking = metrics.ranking(ranked) | metrics.same_length(ranked)
        if name == "length":
            ranking |= stats.Estimate().prefixed("auroc_same_length")
        ranking |= {"n_unscored": int(ranked["score"].isna().sum()), "n_left_out": self.n_left_out}
        for target, threshold in self.thresholds[name].items():
            tried = metrics.with_leads(ranked, scored, threshold)
            setting = {"target": target, "threshold": np.nan if threshold is None else threshold}
            yield "early_warning", setting | ranking | metrics.rates(tried)
            if target == self.target and name in detectors.DETECTORS:
                for column in _BREAKDOWNS:
                    for key, some in frames.cells(tried, column):
                        row = setting | key | metrics.ranking(some) | metrics.rates(some)
                        yield f"early_warning_by_{column}", row
        pooled = sorted(set(self.traces["stratum"]) - set(score.levels), key=frames.natural)
        about = {"reference": self.reference, "pooled_levels": ", ".join(pooled)}
        for feature, sign in zip(score.features, score.signs, strict=True):
            yield "early_warning_fit", {"feature": feature, "sign": sign} | about
        if name in detectors.DETECTORS:
            for position, row in metrics.by_position(held_out, scored, _positions(name, held_out)):
                yield "early_warning_by_position", {"position": position} | row
            for versus in detectors.BASELINES:
                other = self.fits[versus].highest[held_out.index]
                gains = difficulty.auroc_gains(ranked["score"], other, ranked)
                yield "early_warning_baselines", {"versus": versus} | gains

    def detector(self) -> DynamicsDetector | None:
        threshold = self.thresholds["causal"][self.target]
        if threshold is None:
            return None
        scored, ranked = self.fits["causal"], self._ranked("causal")
        figures = metrics.ranking(ranked) | metrics.same_length(ranked)
        figures |= metrics.rates(metrics.with_leads(ranked, scored, threshold))
        calibration = self.traces[self.traces["part"] != "held_out"]
        return DynamicsDetector(
            task=self.corpus.task,
            model=self.model,
            setup=dict(self.corpus.setups.get(self.model, {})),
            tagger=self.tagger.fingerprint,
            fitted_groups=sorted(calibration["group_name"].unique()),
            held_out={key: None if pd.isna(value) else value for key, value in figures.items()},
            coarse=self.tagger.coarse,
            final=self.tagger.final,
            strata=sorted(calibration["stratum"].unique(), key=frames.natural),
            score=scored.score,
            target=self.target,
            threshold=threshold,
        )

    def warnings(self, threshold: float) -> pd.DataFrame:
        scored = self.fits["causal"]
        first = scored.first_above(threshold)
        return self.traces[["rollout_id"]].assign(
            held_out=self.traces["part"] == "held_out",
            score=scored.highest,
            flagged=~np.isnan(first),
            flag_index=first,
        )


def _percents(targets: list[float]) -> str:
    return " or ".join(f"{100 * target:g}%" for target in targets)


def _positions(detector: str, traces: pd.DataFrame) -> dict[float, int]:
    """The positions to report, with their rows in the reference.

    For `hindsight` they are its fractions, and for the others 5, 10, 20, 40 ... sentences.
    """
    if detector == "hindsight":
        return {fraction: row for row, fraction in enumerate(detectors.FRACTIONS)}
    doublings = (int(traces["length"].max()) // 5).bit_length()
    return {5.0 * 2**k: 5 * 2**k - 1 for k in range(doublings)}
