"""The burst signature across tasks (The Shape of Overthinking, tables 1, 5 and 10)."""

import pandas as pd

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import wording
from satdyn.report.contract import Section, Table
from satdyn.report.sections.burst_series import pair, where

CAPTION = (
    "C / W is correct / wrong, where wrong is every other outcome. Words are those of the "
    "thinking. A multi-burst is two or more events, each within 500 words of the last."
)


def across(study_results: dict[str, pd.DataFrame]) -> Section | None:
    corpora = study_results.get("burst_corpora")
    if corpora is None or corpora["task"].nunique() < 2:
        return None
    rows = where(corpora, population="all")
    marks = rows["provisional"].map({True: " (provisional)", False: ""})
    keys = {"Task": rows["task"], "Model": rows["model"] + marks, "Scorer": rows["scorer"]}
    compared = rows.dropna(subset=["k2_50_correct", "k2_50_wrong"])
    sentences = [
        f"With the {scorer} scorer at threshold 50, wrong traces average more multi-bursts in "
        f"{wording.out_of((own['k2_50_wrong'] > own['k2_50_correct']).sum(), len(own))} pairs of "
        "task and model. That counts directions only: each task's own section has the intervals."
        for scorer, own in compared.groupby("scorer")
    ]
    cells = {f"{depth:,} words": _prefix_cells(rows, depth) for depth in DEPTHS}
    caption = (
        "Accuracy per question under a hard cutoff / under the prefix policy / the share of traces "
        "that the policy drops."
    )
    return Section(
        name="bursts across tasks",
        question="Does the burst signature hold from one corpus to the next?",
        blocks=[
            *sentences,
            Table(pd.DataFrame(keys | signature(rows)), CAPTION),
            Table(pd.DataFrame(keys | cells), caption, folded=True),
        ],
    )


def signature(rows: pd.DataFrame) -> dict[str, object]:
    """The columns that describe a corpus, from rows of `burst_corpus`."""
    return {
        "Traces": rows["n_traces"].map(wording.amount),
        "Questions": rows["n_questions"].map(wording.amount),
        "Accuracy": list(map(wording.share_interval, rows["accuracy"], rows["low"], rows["high"])),
        "Cut": rows["n_cut"].map(wording.amount),
        "Median segments": rows["median_segments"].map(wording.amount),
        "Median words, C / W": pair(rows, "median_words", 0),
        "Multi-bursts at 20, C / W": pair(rows, "k2_20", 2),
        "Multi-bursts at 50, C / W": pair(rows, "k2_50", 2),
    }


def _prefix_cells(rows: pd.DataFrame, depth: int) -> list[str]:
    columns = [f"{name}_{depth}" for name in ("hard_accuracy", "prefix_accuracy", "prefix_drop")]
    return [" / ".join(map(wording.share, values)) for values in rows[columns].to_numpy()]
