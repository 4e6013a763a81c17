"""Which scorers can be used on which traces. Thresholds do not transfer, so none are mixed."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.contract import Corpus, Gap
from satdyn.analysis.requirements import select
from satdyn.errors import UserError
from satdyn.traces.bursts import Lines

CUES = "cues"
# With a greater share of a model's labels unreadable, the scorer is not used on that model.
MAX_MISSING = 0.1
_ANNOTATE = "python -m satdyn.annotate"


@dataclass(frozen=True)
class Scoring:
    """One scorer's scores. The arrays have a value for each row of the rollouts table."""

    name: str
    lines: Lines
    n_segments: np.ndarray
    n_missing: np.ndarray
    # A trace without a word needs no score, so it counts as covered.
    covered: np.ndarray

    @property
    def readable(self) -> np.ndarray:
        """Without the traces that lack most of their labels, whose bursts would read as none."""
        return self.covered & (2 * self.n_missing <= self.n_segments)


def scorings(rollouts: pd.DataFrame, segments: pd.DataFrame) -> Iterator[Scoring]:
    """`cues`, and every other scorer that has a row in `segments`."""
    ids, scorer = (segments[name].astype("category").cat for name in ("rollout_id", "scorer"))
    trace = pd.Index(rollouts["rollout_id"]).get_indexer(ids.categories)[ids.codes]
    everything = Lines(
        len(rollouts), trace, segments["depth"].to_numpy(), segments["score"].to_numpy()
    )
    wordless = rollouts["n_thinking_words"].to_numpy() == 0
    model = stats.codes(rollouts["model"])
    for name in sorted({CUES, *scorer.categories}):
        own = (segments["scorer"] == name).to_numpy() & (trace >= 0)
        if name != CUES and not own.any():
            continue
        lines = _in_order(everything.where(own))
        n_segments = lines.count()
        n_missing = lines.where(np.isnan(lines.score)).count()
        scored = n_segments > 0
        model_is_scored = np.isin(model, model[scored])
        covered = scored | wordless & (model_is_scored | (name == CUES))
        yield Scoring(name, lines, n_segments, n_missing, covered)


def _in_order(lines: Lines) -> Lines:
    step = np.diff(lines.trace)
    if ((step > 0) | (step == 0) & (np.diff(lines.depth) >= 0)).all():
        return lines
    order = np.lexsort((lines.depth, lines.trace))
    return Lines(lines.n_traces, lines.trace[order], lines.depth[order], lines.score[order])


def check_choice(corpus: Corpus, choice: str | None) -> None:
    """The categories are the whole study's scorers, of which this task may lack some."""
    known = sorted({CUES, *corpus.segments["scorer"].astype("category").cat.categories})
    if choice is not None and choice not in known:
        raise UserError(
            f"This study has no scorer {choice!r}. Use scorer={' or scorer='.join(known)}, "
            "scorer=default, or add a labeller with python -m satdyn.annotate."
        )


def coverage(scoring: Scoring, own: np.ndarray, hidden: np.ndarray) -> dict[str, int]:
    """Counts for the traces in the mask `own`, of which `n_traces` can be analysed."""
    visible = own & ~hidden
    return {
        "n_traces": int((visible & scoring.readable).sum()),
        "n_hidden": int((own & hidden).sum()),
        "n_unscored": int((visible & ~scoring.covered).sum()),
        "n_unreadable": int((visible & scoring.covered & ~scoring.readable).sum()),
        "n_segments": int(scoring.n_segments[visible].sum()),
        "n_missing": int(scoring.n_missing[visible].sum()),
    }


def too_many_missing(n: dict[str, int]) -> bool:
    return n["n_missing"] > MAX_MISSING * n["n_segments"]


def coverage_gap(scorer: str, model: str, n: dict[str, int]) -> Gap | None:
    """Why a scorer with this `coverage` cannot be used on all of a model's traces."""
    if too_many_missing(n):
        lacks = (
            f"readable labels from {scorer}, which is therefore not used: {n['n_missing']:,} of "
            f"{n['n_segments']:,} are missing, and the limit is {MAX_MISSING:.0%}"
        )
        remedy = f"Run `{_ANNOTATE} {select(model)}` with a stronger `model=`"
        return Gap("burst_corpus", model, lacks, f"{remedy}, or use another scorer.")
    if n["n_unscored"]:
        total = n["n_traces"] + n["n_unscored"] + n["n_unreadable"]
        lacks = f"scores from {scorer} for {n['n_unscored']:,} of {total:,} traces"
        partial = f"`scorer={shlex.quote(scorer)}` analyses only the traces that it covers."
        return Gap("burst_corpus", model, lacks, f"{_how_to_score(scorer, model)} {partial}")
    return None


def absent_gap(scorer: str, model: str) -> Gap:
    lacks = f"visible reasoning scored by {scorer}"
    return Gap("burst_corpus", model, lacks, _how_to_score(scorer, model))


def _how_to_score(scorer: str, model: str) -> str:
    if scorer.startswith("model:"):
        labeller = scorer.removeprefix("model:")
        return f"Run `{_ANNOTATE} {select(model)}` with the `model=` and settings of {labeller}."
    if scorer == CUES:
        return "Run or ingest a model that shows its reasoning."
    return "Give every row `line_scores`, and repeat `python -m satdyn.ingest`."
