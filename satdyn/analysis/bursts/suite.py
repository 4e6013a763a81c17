"""Every analysis of backtracking bursts, for each model of a task under each scorer."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.bursts import lacks, policy, results, scorers
from satdyn.analysis.bursts.population import Found, examine
from satdyn.analysis.bursts.scorers import CUES, Scoring
from satdyn.analysis.bursts.traces import COLUMNS, Traces
from satdyn.analysis.contract import Corpus, Detector, Findings, Gap, Options
from satdyn.errors import UserError
from satdyn.monitor.bursts import DEPTHS
from satdyn.traces.bursts import GAPS, STATISTICS, THRESHOLDS, burst_statistics
from satdyn.traces.cues import cues_fingerprint

log = logging.getLogger(__name__)


def analyse(corpus: Corpus, options: Options) -> Findings:
    scorers.check_choice(corpus, options.scorer)
    needed = [*COLUMNS, "model", "hidden_reasoning"]
    rollouts = corpus.rollouts[needed].sort_values("rollout_id", ignore_index=True)
    scorings = list(scorers.scorings(rollouts, corpus.segments))
    original = pd.Index(corpus.originals["rollout_id"]).get_indexer(rollouts["rollout_id"]) >= 0
    suite = _Suite(corpus, options, rollouts)
    for model in frames.models(corpus):
        own = original & (rollouts["model"] == model).to_numpy()
        for scorer, traces in suite.usable(model, own, scorings):
            suite.examine(model, scorer, traces)
    return Findings(
        results={name: results.frame(name, suite.parts[name]) for name in results.RESULTS},
        tables={"bursts": _bursts(rollouts, scorings), "prefix_decisions": suite.decisions()},
        gaps=list(dict.fromkeys(suite.gaps)),
        detectors=suite.detectors,
    )


class _Suite:
    """Gathers what is found, model by model."""

    def __init__(self, corpus: Corpus, options: Options, rollouts: pd.DataFrame) -> None:
        self.corpus, self.options, self.rollouts = corpus, options, rollouts
        self.parts: dict[str, list[results.Rows]] = defaultdict(list)
        self.gaps: list[Gap] = []
        self.detectors: dict[tuple[str, str], Detector] = {}
        self._decisions: list[pd.DataFrame] = []

    def usable(
        self, model: str, own: np.ndarray, scorings: list[Scoring]
    ) -> Iterator[tuple[str, Traces]]:
        """The scorer chosen, on the traces it covers; else each one that covers them all."""
        hidden, choice = self.rollouts["hidden_reasoning"].to_numpy(), self.options.scorer
        counted = [(scoring, scorers.coverage(scoring, own, hidden)) for scoring in scorings]
        present = {scoring.name: (scoring, n) for scoring, n in counted if n["n_segments"]}
        if (wanted := choice or CUES) not in present:
            self.gaps.append(scorers.absent(wanted, model))
        for name, (scoring, n) in present.items():
            used = choice in (None, name)
            if used and (objection := scorers.objection(name, model, n)):
                message = f"{model} lacks {objection.lacks}. {objection.remedy}"
                used = choice == name
                if used and scorers.unreadable(n):
                    raise UserError(message)
                log.warning("%s", message)
                self.gaps.append(objection)
            self.parts["burst_scorers"].append({"model": model, "scorer": name, "used": used, **n})
            if used:
                chosen = own & ~hidden & scoring.readable
                yield name, Traces(self.rollouts[chosen], scoring.lines.of_traces(chosen))

    def examine(self, model: str, scorer: str, traces: Traces) -> None:
        whole = examine(traces, self.options.seed)
        self._keep(whole, model=model, scorer=scorer, population="all")
        self._keep_policies(whole, model, scorer, traces)
        for name, depth in whole.short_from.items():
            self.gaps.append(lacks.too_few(self.corpus, model, name, "traces", depth))
        complete = traces.complete()
        if complete is None:
            self.gaps.append(lacks.none_complete(self.corpus, model))
            return
        found = whole if complete is traces else examine(complete, self.options.seed)
        self._keep(found, model=model, scorer=scorer, population="complete")
        for name, depth in found.short_from.items():
            if whole.short_from.get(name) != depth:
                self.gaps.append(lacks.too_few(self.corpus, model, name, "complete traces", depth))

    def decisions(self) -> pd.DataFrame:
        columns = list(policy.DECISIONS)
        tables = self._decisions or [pd.DataFrame(columns=columns)]
        return pd.concat(tables, ignore_index=True)[columns].astype(policy.DECISIONS)

    def _keep(self, found: Found, **keys: str) -> None:
        for name, parts in found.parts.items():
            self.parts[name] += [keys | part for part in parts]

    def _keep_policies(self, found: Found, model: str, scorer: str, traces: Traces) -> None:
        origin = {"task": self.corpus.task, "model": model, "tagger": cues_fingerprint()}
        setup = dict(self.corpus.setups.get(model, {}))
        for spec, held in found.policies:
            detector = policy.saved(spec, traces, found.parts["filters"], setup=setup, **origin)
            decided = policy.decisions(spec, held, detector, traces)
            self._decisions.append(decided.assign(scorer=scorer))
            # No other scorer can run on a stream.
            if scorer == CUES:
                self.detectors[model, f"bursts-{spec.depth}"] = detector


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
                statistics = burst_statistics(events, gap)
                for name in STATISTICS:
                    columns[name].append(statistics[name][rows])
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
    table, filters = results["burst_corpus"], results["filters"]
    table = table[[*keys, *(c for c in table.columns if c not in keys)]]
    shown = (
        ("hard_cutoff", "accuracy_per_question", "hard_accuracy"),
        ("prefix", "accuracy_per_question", "prefix_accuracy"),
        ("prefix", "drop", "prefix_drop"),
    )
    for depth, (name, column, heading) in product(DEPTHS, shown):
        rows = filters.loc[
            (filters["filter"] == name) & (filters["depth"] == depth), [*keys, column]
        ]
        table = table.merge(rows.rename(columns={column: f"{heading}_{depth}"}), "left", keys)
    return {"burst_corpora": table}
