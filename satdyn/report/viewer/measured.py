"""What the tables hold on the traces to embed. The viewer grades, tags and checks nothing again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from satdyn.report.contract import Analysed
from satdyn.study.tables.schema import ROLLOUTS
from satdyn.tasks.contract import Grade, Origin, Outcome

Row = dict[str, Any]

_COLUMNS = [
    *("rollout_id", "source_id", "model", "provisional", "stratum", "condition", "problem_id"),
    *("label", "outcome", "detail", "claim", "witness_ok", "n_words", "n_tokens", "monitor"),
    *("rerun_model", "insert", "cause", "cause_why", "decisive", "n_claims"),
]
_BRANCH_COLUMNS = ["parent_id", "rollout_id", "branch_at", "insert", "rerun_model", "outcome"]


class Events(NamedTuple):
    """The segments of one trace that score `threshold` or more."""

    scorer: str
    threshold: int
    lines: list[int]
    depths: list[int]
    scores: list[float]


@dataclass
class Measured:
    row: Row
    grade: Grade
    # A code for each sentence: the place of its role in the tagger's list.
    roles: list[int] = field(default_factory=list)
    # Each one's sentence, kind and reason.
    slips: list[tuple[int, str, str | None]] = field(default_factory=list)
    events: Events | None = None
    # All of them, embedded or not.
    branches: list[Row] = field(default_factory=list)


def look_up(analysed: Analysed, rollout_ids: Sequence[str], threshold: int) -> dict[str, Measured]:
    corpus = analysed.corpus

    def wanted(frame: pd.DataFrame, key: str = "rollout_id") -> pd.DataFrame:
        return frame[frame[key].isin(rollout_ids)]

    rollouts = wanted(corpus.rollouts)
    # A table holds whole numbers with gaps as floats.
    further = rollouts.drop(columns=list(ROLLOUTS), errors="ignore").convert_dtypes()
    found = {}
    for row, columns in zip(_rows(rollouts[_COLUMNS]), _rows(further), strict=True):
        outcome = Outcome(row["outcome"])
        grade = Grade(outcome, row["detail"], row["claim"], row["witness_ok"], columns)
        found[row["rollout_id"]] = Measured(row, grade)

    if corpus.tagger is not None:
        sentences = wanted(corpus.sentences)
        codes = sentences["role"].cat.codes.to_numpy()
        for key, places in sentences.groupby("rollout_id", observed=True).indices.items():
            found[key].roles = codes[places].tolist()
    if corpus.steps is not None:
        for slip in _rows(wanted(corpus.steps[~corpus.steps["holds"]])):
            found[slip["rollout_id"]].slips.append((slip["index"], slip["kind"], slip["why"]))
    for key, events in _events(wanted(corpus.segments), analysed.options.scorer, threshold).items():
        found[key].events = events
    for branch in _rows(wanted(corpus.of_origin(Origin.BRANCH), "parent_id")[_BRANCH_COLUMNS]):
        found[branch["parent_id"]].branches.append(branch)
    return found


def _rows(frame: pd.DataFrame) -> list[Row]:
    """Plain Python values, with None for every kind of missing one."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    rows: list[Row] = table.to_pylist()
    return rows if table.num_columns else [{} for _ in frame.index]


def _events(segments: pd.DataFrame, asked: str | None, threshold: int) -> dict[str, Events]:
    """Each trace's events under the user's scorer, else under a model's, else under the cues."""
    scorers = sorted(segments["scorer"].unique(), key=lambda s: (s != asked, s == "cues", s))
    found: dict[str, Events] = {}
    for scorer in scorers:
        rows = segments[(segments["scorer"] == scorer) & ~segments["rollout_id"].isin(list(found))]
        found |= {key: Events(scorer, threshold, [], [], []) for key in rows["rollout_id"].unique()}
        events = rows.loc[rows["score"] >= threshold, ["rollout_id", "index", "depth", "score"]]
        for key, line, depth, score in events.itertuples(index=False):
            found[key].lines.append(line)
            found[key].depths.append(depth)
            found[key].scores.append(score)
    return found
