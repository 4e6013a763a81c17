"""Every analysis of backtracking bursts, for each model of a task under each scorer."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from satdyn.analysis import frames, requirements
from satdyn.analysis.bursts import describe, filters, holdout, likelihood, policy, results, scorers
from satdyn.analysis.bursts.features import completed_filters, prefix_filters
from satdyn.analysis.bursts.scorers import CUES, Scoring
from satdyn.analysis.bursts.traces import COLUMNS, Traces
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.requirements import Requirement
from satdyn.errors import UserError
from satdyn.monitor.bursts import DEPTHS, BurstDetector
from satdyn.tasks.contract import Origin
from satdyn.traces.bursts import GAPS, THRESHOLDS, burst_statistics

log = logging.getLogger(__name__)

NEEDS = {
    # A reference profile leaves out two questions, and must still have each class.
    "filters": Requirement("a learned filter", per_class=3, total=6),
    "burst_tests": Requirement(
        "a test of what bursts add", per_class=3, total=likelihood.MIN_GROUPS
    ),
}


def analyse(corpus: Corpus, options: Options) -> Findings:
    scorers.check_choice(corpus, options.scorer)
    needed = [*COLUMNS, "model", "origin", "hidden_reasoning"]
    rollouts = corpus.rollouts[needed].sort_values("rollout_id", ignore_index=True)
    scorings = list(scorers.scorings(rollouts, corpus.segments))
    suite = _Suite(corpus, options)
    for model in frames.models(corpus):
        for scorer, traces in suite.usable(model, rollouts, scorings):
            suite.analyse(model, scorer, traces)
    columns = list(policy.DECISION_TYPES)
    decided = pd.concat(suite.decisions or [pd.DataFrame(columns=columns)], ignore_index=True)
    decisions = decided[columns].astype(policy.DECISION_TYPES)
    return Findings(
        results={name: results.frame(name, suite.parts[name]) for name in results.RESULTS},
        tables={"bursts": _bursts(rollouts, scorings), "prefix_decisions": decisions},
        gaps=list(dict.fromkeys(suite.gaps)),
        detectors=dict(suite.detectors),
        filtered=suite.filtered,
    )


class _Population:
    """Every result on one population of one model's traces, under one scorer."""

    def __init__(self, traces: Traces, seed: int) -> None:
        folds = holdout.folds_of(traces, seed)
        # For each fitted result, the depths that have the data. None stands for whole traces.
        units = {"filters": folds, "burst_tests": traces.group}
        self.depths = {name: traces.depths_with(NEEDS[name], units[name]) for name in units}
        self.applied = list(filters.baselines(traces))
        for depth in self.depths["filters"]:
            specs = completed_filters(traces) if depth is None else prefix_filters(traces, depth)
            self.applied += [holdout.hold_out(spec, traces, folds) for spec in specs]
        self.parts = {
            "burst_corpus": list(describe.summary(traces)),
            "burst_scores": list(describe.histogram(traces)),
            "burst_timing": list(describe.timing(traces)),
            "burst_profiles": list(describe.profiles(traces)),
            "burst_statistics": list(describe.contrasts(traces)),
            "burst_timing_contrasts": list(describe.timing_contrasts(traces)),
            "burst_tests": likelihood.burst_tests(traces, self.depths["burst_tests"]),
            "filters": filters.evaluate(self.applied, traces),
            "filter_curves": list(filters.curves(self.applied, traces)),
        }


class _Suite:
    """Gathers what is found, model by model."""

    def __init__(self, corpus: Corpus, options: Options) -> None:
        self.corpus, self.options = corpus, options
        self.parts: dict[str, list[results.Rows]] = defaultdict(list)
        self.gaps: list[Gap] = []
        self.detectors: dict[tuple[str, str], BurstDetector] = {}
        self.decisions: list[pd.DataFrame] = []
        self.filtered: dict[tuple[str, str], filters.Filtered] = {}

    def usable(
        self, model: str, rollouts: pd.DataFrame, scorings: list[Scoring]
    ) -> Iterator[tuple[str, Traces]]:
        """The scorer chosen, on the traces it covers; else each one that covers them all."""
        own = ((rollouts["model"] == model) & (rollouts["origin"] == Origin.ORIGINAL)).to_numpy()
        hidden, choice = rollouts["hidden_reasoning"].to_numpy(), self.options.scorer
        counted = [(scoring, scorers.coverage(scoring, own, hidden)) for scoring in scorings]
        present = {scoring.name: (scoring, n) for scoring, n in counted if n["n_segments"]}
        if (wanted := choice or CUES) not in present:
            self.gaps.append(scorers.absent_gap(wanted, model))
        for name, (scoring, n) in present.items():
            used = choice in (None, name)
            if used and (gap := scorers.coverage_gap(name, model, n)):
                message = f"{model} lacks {gap.lacks}. {gap.remedy}"
                used = choice == name
                if used and scorers.too_many_missing(n):
                    raise UserError(message)
                log.warning("%s", message)
                self.gaps.append(gap)
            self.parts["burst_scorers"].append({"model": model, "scorer": name, "used": used, **n})
            if used:
                chosen = own & ~hidden & scoring.readable
                yield name, Traces(rollouts[chosen], scoring.lines.of_traces(chosen))

    def analyse(self, model: str, scorer: str, traces: Traces) -> None:
        """Both populations: all the traces, and the complete ones."""
        whole, complete = _Population(traces, self.options.seed), traces.complete()
        self.filtered[model, scorer] = filters.Filtered(traces, whole.applied)
        self._fit_policies(whole, model, scorer, traces)
        self._keep(whole, whole, model=model, scorer=scorer, population="all")
        if complete is None:
            lacks = "a trace that ends in a readable answer"
            remedy = "a higher `sampling.max_tokens=`, if that cut them", "finished traces"
            self.gaps.append(requirements.gap(self.corpus, "burst_corpus", model, lacks, *remedy))
        else:
            found = whole if complete is traces else _Population(complete, self.options.seed)
            self._keep(found, whole, model=model, scorer=scorer, population="complete")

    def _keep(self, found: _Population, whole: _Population, **keys: str) -> None:
        """Keep a population's results, and a gap for each that lacked the data at some depth."""
        for name, parts in found.parts.items():
            self.parts[name] += [keys | part for part in parts]
        for name, depths in found.depths.items():
            if DEPTHS[-1] in depths:
                continue
            lacks = "enough complete traces" if whole.depths[name] else "enough traces"
            if depths:
                where = "the greater depths" if DEPTHS[0] in depths else "any depth"
                lacks = f"enough long traces for a prefix at {where}"
            remedy, model = ("more `samples=` or `problems=`", "more traces"), keys["model"]
            gap = requirements.gap(self.corpus, name, model, lacks, *remedy, needs=NEEDS[name])
            self.gaps.append(gap)

    def _fit_policies(self, found: _Population, model: str, scorer: str, traces: Traces) -> None:
        for held in (each for each in found.applied if each.filter.name == "prefix"):
            detector = policy.fit(held.filter, traces, found.parts["filters"], self.corpus, model)
            self.decisions.append(policy.decisions(held, detector, traces).assign(scorer=scorer))
            # No other scorer can run on a stream.
            if scorer == CUES:
                self.detectors[model, detector.name()] = detector


def _bursts(rollouts: pd.DataFrame, scorings: list[Scoring]) -> pd.DataFrame:
    """Each rollout's burst statistics, reruns and monitored ones too, under every scorer."""
    columns = defaultdict(list)
    for number, scoring in enumerate(scorings):
        (rows,) = np.nonzero(scoring.readable)
        events = scoring.lines
        for threshold in THRESHOLDS:
            events = events.events(threshold)
            for gap in GAPS:
                columns["rollout_id"].append(rows.astype(np.int32))
                for name, key in (("scorer", number), ("threshold", threshold), ("gap", gap)):
                    columns[name].append(np.full(len(rows), key, dtype=np.int16))
                for name, values in burst_statistics(events, gap).items():
                    columns[name].append(values[rows])
                columns["n_missing"].append(scoring.n_missing[rows].astype(np.int32))
    order = np.argsort(np.concatenate(columns["rollout_id"]), kind="stable")
    table = {name: np.concatenate(columns.pop(name))[order] for name in list(columns)}
    table["rollout_id"] = pd.Categorical.from_codes(table["rollout_id"], rollouts["rollout_id"])
    table["scorer"] = pd.Categorical.from_codes(table["scorer"], [s.name for s in scorings])
    return pd.DataFrame(table, copy=False)


def across(results: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """`burst_corpora`, the paper's tables 5 and 10, from results that have a `task` column."""
    if "burst_corpus" not in results:
        return {}
    keys = ["task", "model", "scorer", "population"]
    table, scored = results["burst_corpus"], results["filters"]
    table = table[[*keys, *(c for c in table.columns if c not in keys)]]
    shown = (
        ("hard_cutoff", "accuracy_per_question", "hard_accuracy"),
        ("prefix", "accuracy_per_question", "prefix_accuracy"),
        ("prefix", "drop", "prefix_drop"),
    )
    rows = {
        (*map(row.get, keys), row["filter"], row["depth"]): row for row in scored.to_dict("records")
    }
    corpora = table[keys].to_numpy().tolist()
    columns = {
        f"{heading}_{depth}": np.array(
            [rows.get((*key, name, depth), {}).get(column) for key in corpora], dtype=float
        )
        for depth, (name, column, heading) in product(DEPTHS, shown)
    }
    return {"burst_corpora": table.assign(**columns)}
