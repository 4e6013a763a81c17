"""Can a wrong trace be flagged before it answers? (The Tell-Tale Trace, appendix F.)

A hash of each problem puts it in one of three parts: a quarter fits the score, a quarter sets the
threshold, and half is held out. Every figure reported is from the held-out half.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, outcomes
from satdyn.analysis import requirements as shortage
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.early_warning import detectors as warners
from satdyn.analysis.early_warning import metrics as alarms
from satdyn.analysis.early_warning import scoring
from satdyn.analysis.early_warning.detectors import Warner
from satdyn.analysis.roles.sequences import Sequences
from satdyn.hashing import seed_from
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.tasks.contract import Outcome
from satdyn.traces.roles.tagger import Tagger

TARGETS = (0.05, 0.1, 0.2)
_PARTS = ("fit", "threshold", "held_out", "held_out")
_BREAKDOWNS = ("regime", "label", "condition")
_SUMMARY = ("n_wrong", "n_correct", "n_problems", *alarms.RATES, *alarms.AUROC)
_COLUMNS = {
    "early_warning": (
        *("model", "detector", "target", "threshold", *_SUMMARY, *alarms.CONTROLLED),
        *("n_unscored", "n_left_out"),
    ),
    "early_warning_baselines": ("model", "detector", "versus", "delta", "low", "high"),
    "early_warning_fit": ("model", "detector", "feature", "sign", "reference", "pooled_levels"),
    "early_warning_by_position": (
        *("model", "detector", "position", "n_wrong", "n_correct", "n_problems", *alarms.AUROC),
    ),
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
Row = dict[str, Any]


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
        trial = _Trial.prepare(corpus, corpus.tagger, model, regimes, options)
        if gap := trial.gap():
            findings.gaps.append(gap)
            continue
        for name, row in trial.rows():
            rows[name].append({"model": model} | row)
        findings.gaps += trial.threshold_gaps()
        if (detector := trial.detector()) is not None:
            findings.detectors[model, "dynamics"] = detector
            warnings.append(trial.warnings(detector.threshold))
    findings.results = {name: frames.table(rows[name], _COLUMNS[name]) for name in _COLUMNS}
    findings.results["early_warning_used"] = shortage.usage(
        corpus, frames.complete(corpus.originals)
    )
    findings.tables["warnings"] = pd.concat(warnings).sort_values("rollout_id", ignore_index=True)
    return findings


@dataclass(frozen=True)
class _Trial:
    """One model's detectors, and the traces to try them on."""

    corpus: Corpus
    tagger: Tagger
    model: str
    options: Options
    # Those with dynamics, whatever their outcome: a monitor cannot know it.
    traces: pd.DataFrame
    n_left_out: int
    reference: str
    warners: dict[str, Warner]

    @staticmethod
    def prepare(
        corpus: Corpus, tagger: Tagger, model: str, regimes: pd.DataFrame, options: Options
    ) -> "_Trial":
        rollouts = corpus.originals[corpus.originals["model"] == model]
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
            problem=stats.codes(traces["problem_id"]),
            finalization_timing=traces["finalization_timing"],
            length=work.lengths,
        )
        name, reference = warners.reference_traces(traces, work)
        fitted = warners.fit_all(traces, work.coarse(tagger), reference)
        n_left_out = int((~frames.complete(rollouts)["has_dynamics"]).sum())
        return _Trial(corpus, tagger, model, options, traces, n_left_out, name, fitted)

    def part(self, name: str) -> pd.DataFrame:
        """The wrong and correct traces of one part."""
        traces = self.traces
        return traces[(traces["part"] == name) & (traces["wrong"] | traces["correct"])]

    def gap(self) -> Gap | None:
        """What keeps this model from having any figure."""
        fitting = self.part("fit")
        if not self.warners or not fitting["wrong"][fitting["length"] > 0].any():
            needs = (
                f"a detector needs about {4 * stats.MIN_PROBLEMS} problems with a correct trace "
                f"and {2 * stats.MIN_PROBLEMS} with a wrong one"
            )
        elif not any(self.warners["causal"].score.signs):
            needs = "the score needs a feature that varies in correct traces and differs in wrong"
        elif not frames.has_both(self.part("held_out")):
            needs = (
                f"the held-out half needs {stats.MIN_PROBLEMS} problems with a wrong trace and "
                f"{stats.MIN_PROBLEMS} with a correct one"
            )
        else:
            return None
        answered = self.traces[self.traces["wrong"] | self.traces["correct"]]
        usable, n = answered[answered["length"] > 0], len(answered) + self.n_left_out
        return shortage.gap(self.corpus, "early_warning", self.model, usable, n, "problems", needs)

    def _setting(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The highest scores and the groups of the traces that set a detector's thresholds."""
        rows = self.traces[(self.traces["part"] == "threshold") & self.traces["correct"]]
        return self.warners[name].scored.highest[rows.index], rows["group"].to_numpy()

    @cached_property
    def thresholds(self) -> dict[str, dict[float, float | None]]:
        """By detector, and then by target."""
        targets = sorted({*TARGETS, self.options.false_alarm})
        return {
            name: scoring.conformal_thresholds(*self._setting(name), targets)
            for name in self.warners
        }

    def threshold_gaps(self) -> Iterator[Gap]:
        """The targets with no threshold, and those whose threshold may not keep to them."""
        causal = self.thresholds["causal"]
        remedy = frames.remedy(self.corpus, self.model, "more `problems=`")
        if unset := [target for target, threshold in causal.items() if threshold is None]:
            lacks = (
                f"correct traces to set a threshold for false alarms of {_percents(unset)}: that "
                f"takes about {4 * math.ceil(round(1 / unset[0], 9)):,}"
            )
            yield Gap("early_warning", self.model, lacks, remedy)
        if given := [target for target in causal if target not in unset]:
            least = scoring.least_target(*self._setting("causal"))
            if unsure := [target for target in given if round(least - target, 9) > 0]:
                lacks = (
                    f"problems enough to assure false alarms of {_percents(unsure)}: the samples "
                    "of a problem score alike, so go by the held-out rate"
                )
                yield Gap("early_warning", self.model, lacks, remedy)

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Each row of each result, with the result's name."""
        held_out = self.part("held_out")
        for name, warner in self.warners.items():
            for result, row in self._rows_of(name, warner, held_out):
                yield result, {"detector": name} | row

    def _rows_of(
        self, name: str, warner: Warner, held_out: pd.DataFrame
    ) -> Iterator[tuple[str, Row]]:
        score, scored = warner
        ranked = held_out.assign(score=scored.highest[held_out.index])
        ranking = alarms.ranking(ranked) | alarms.controlled(ranked)
        if name == "length":
            ranking |= stats.Estimate().prefixed("auroc_same_length")
        ranking |= {"n_unscored": int(ranked["score"].isna().sum()), "n_left_out": self.n_left_out}
        for target, threshold in self.thresholds[name].items():
            tried = alarms.with_flags(ranked, scored, threshold)
            setting = {"target": target, "threshold": np.nan if threshold is None else threshold}
            yield "early_warning", setting | ranking | alarms.rates(tried)
            if target == self.options.false_alarm and name in warners.DETECTORS:
                for column in _BREAKDOWNS:
                    for key, some in frames.cells(tried, column):
                        row = setting | key | alarms.ranking(some) | alarms.rates(some)
                        yield f"early_warning_by_{column}", row
        pooled = sorted(set(self.traces["stratum"]) - set(score.levels), key=frames.natural)
        fit = {"reference": self.reference, "pooled_levels": ", ".join(pooled)}
        for feature, sign in zip(score.features, score.signs, strict=True):
            yield "early_warning_fit", {"feature": feature, "sign": sign} | fit
        if name in warners.DETECTORS:
            for position, row in alarms.by_position(held_out, scored, _positions(name, held_out)):
                yield "early_warning_by_position", {"position": position} | row
            for versus in warners.BASELINES:
                other = self.warners[versus].scored.highest[held_out.index]
                gain = stats.auroc_difference(
                    ranked["score"], other, ranked["wrong"], ranked["group"]
                )
                yield "early_warning_baselines", {"versus": versus} | gain.named("delta")

    def detector(self) -> DynamicsDetector | None:
        target = self.options.false_alarm
        threshold = self.thresholds["causal"][target]
        if threshold is None:
            return None
        score, scored = self.warners["causal"]
        held_out = self.part("held_out")
        ranked = held_out.assign(score=scored.highest[held_out.index])
        figures = alarms.ranking(ranked) | alarms.controlled(ranked)
        figures |= alarms.rates(alarms.with_flags(ranked, scored, threshold))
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
            score=score,
            target=target,
            threshold=threshold,
        )

    def warnings(self, threshold: float) -> pd.DataFrame:
        scored = self.warners["causal"].scored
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

    For `hindsight` they are its fractions, and for `causal` 5, 10, 20, 40 ... sentences.
    """
    if detector == "hindsight":
        return {fraction: row for row, fraction in enumerate(warners.FRACTIONS)}
    doublings = (int(traces["length"].max()) // 5).bit_length()
    return {5.0 * 2**k: 5 * 2**k - 1 for k in range(doublings)}
