"""Every analysis of a task, and the results of all tasks together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict

import pandas as pd

from satdyn.analysis import agreement, comparisons, outcomes, provisional
from satdyn.analysis.bursts import suite as bursts
from satdyn.analysis.contract import MODEL_COLUMNS, Corpus, Findings, Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.policies import branches, intervention, monitors, repair
from satdyn.analysis.roles import diagnosis, pairs
from satdyn.analysis.scorecard import suite as scorecard
from satdyn.analysis.steps import suite as steps
from satdyn.analysis.voting import suite as voting
from satdyn.errors import UserError
from satdyn.study.tables.naming import ROOTS
from satdyn.study.tables.readability import unread_models
from satdyn.tasks.contract import Origin

# Results and tables that are made outside `analyse`.
_RESERVED = ("rollouts", "sentences", "steps", "segments", "gaps", "notices", "burst_corpora")


def analyse(corpus: Corpus, options: Options) -> Findings:
    findings = Findings()
    for analysis in (
        outcomes,
        agreement,
        comparisons,
        steps,
        pairs,
        early_warning,
        diagnosis,
        bursts,
    ):
        findings.update(analysis.analyse(corpus, options))
    provisional.mark(findings, corpus.originals, by_cell=True)
    follow_ups, warnings = Findings(), findings.tables.get("warnings")
    findings.update(
        provisional.mark(voting.analyse(corpus, options, findings.tables), corpus.originals)
    )
    for found, origin in (
        (intervention.analyse(corpus, options), Origin.RERUN),
        (repair.analyse(corpus, options, warnings), Origin.RERUN),
        (monitors.analyse(corpus, options), Origin.MONITORED),
        (branches.analyse(corpus, options), Origin.BRANCH),
        (scorecard.analyse(corpus, options, findings), Origin.RERUN),
    ):
        used = corpus.rollouts["origin"].isin([*ROOTS, origin])
        follow_ups.update(provisional.mark(found, corpus.rollouts[used]))
    findings.filtered.clear()
    for path in corpus.family.analyses:
        own = corpus.family.load(path)(corpus, options)
        _check_names(path, own, findings, follow_ups)
        follow_ups.update(provisional.mark(own, corpus.rollouts))
    findings.update(follow_ups)
    _mark(findings, "unread", unread_models(corpus.rollouts))
    return findings


def combine(
    findings: Mapping[str, Findings],
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """The results and the tables of all tasks, each with a `task` column."""
    results = _stack((task, found.results) for task, found in findings.items())
    results |= bursts.across(results)
    gaps = [{"task": task} | asdict(gap) for task, found in findings.items() for gap in found.gaps]
    results["gaps"] = pd.DataFrame(gaps, columns=["task", "analysis", "model", "lacks", "remedy"])
    # A study may be moved, so no result holds its path.
    for name, column in (("gaps", "remedy"), ("scorecard", "needs")):
        results[name][column] = results[name][column].replace(
            r"python -m satdyn\.\w+", r"\g<0> study=STUDY", regex=True
        )
    return results, _stack((task, found.tables) for task, found in findings.items())


def _check_names(path: str, own: Findings, *others: Findings) -> None:
    """A family's results and tables may not replace any other."""
    taken = set(_RESERVED).union(*([*found.results, *found.tables] for found in others))
    if clashes := sorted(taken & {*own.results, *own.tables}):
        raise UserError(f"{path} returns {', '.join(clashes)}, a name already in use. Rename it.")


def _mark(findings: Findings, mark: str, marked: Collection[str]) -> None:
    """Add a column that marks these models' rows. A row of no model rests on them all."""
    for name, frame in findings.results.items():
        columns = [column for column in MODEL_COLUMNS if column in frame]
        marks = frame[columns].isin(marked).any(axis=1) if columns and marked else bool(marked)
        findings.results[name] = frame.assign(**{mark: marks})


def _stack(by_task: Iterable[tuple[str, Mapping[str, pd.DataFrame]]]) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for task, frames in by_task:
        for name, frame in frames.items():
            parts[name].append(own := frame.copy(deep=False))
            own.insert(0, "task", task)
    # An empty frame has no column types, and would undo those of the others.
    return {
        name: pd.concat([f for f in frames if len(f)] or frames[:1], ignore_index=True)
        for name, frames in parts.items()
    }
