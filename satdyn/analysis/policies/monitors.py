"""The result `monitors`: accuracy against tokens, for each live monitor and what it must beat."""

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.policies import inserting, stopping
from satdyn.analysis.policies.cases import first_reruns
from satdyn.analysis.policies.watched import Watched
from satdyn.tasks.contract import Origin

_COLUMNS = (
    *("model", "monitor", "on_flag", "arm", "policy", "n", "n_problems", "n_flagged", "n_fitted"),
    *("accuracy", "low", "high", "tokens", "unit", "cap"),
    *frames.with_interval("saved", "gain"),
    *("retraced", "insert", "n_inserts", *frames.with_interval("equal_gain", "false_alarm")),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    """In a row, `tokens` is a mean per rollout, and `gain` the monitor's accuracy less its own."""
    reruns = first_reruns(corpus)
    rows: list[Row] = []
    gaps: list[Gap] = []
    for by_model, monitored in frames.cells(corpus.of_origin(Origin.MONITORED), "model"):
        originals = corpus.originals[corpus.originals["model"] == by_model["model"]]
        for by_monitor, rollouts in frames.cells(monitored, "monitor", "on_flag"):
            key = by_model | by_monitor
            watched = Watched(key, rollouts, originals, reruns)
            if len(watched.rollouts):
                rng = stats.rng_for(options.seed, "monitors", key)
                found = list(
                    inserting.rows(watched, originals, monitored, rng)
                    if key["on_flag"] == "insert"
                    else stopping.rows(watched, rng)
                )
                summary = watched.summary()
                rows += [summary | row for row in found]
            gaps += watched.gaps
    return Findings(results={"monitors": frames.table(rows, _COLUMNS)}, gaps=gaps)
