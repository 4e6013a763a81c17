"""Why are the answers wrong? For a family that checks its steps."""

from satdyn.analysis import requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.steps import causes, slips
from satdyn.study.checking import failed_column


def analyse(corpus: Corpus, options: Options) -> Findings:
    checker, rollouts = corpus.family.checker, corpus.originals
    if checker is None or corpus.steps is None:
        return Findings()
    by_model = slips.by_model(rollouts)
    results = {
        **causes.causes(rollouts),
        "slips": slips.by_kind(rollouts, corpus.steps),
        "slips_by_model": by_model,
        "guessing": causes.guessing(rollouts, failed_column(checker)),
    }
    unfollowed = by_model[~by_model["well_followed"]].to_dict("records")
    return Findings(results=results, gaps=[_gap(corpus, row) for row in unfollowed])


def _gap(corpus: Corpus, row: Row) -> Gap:
    lacks = "reasoning that the checker can follow: over half of the " + (
        "sentences were not followed"
        if row["followed"] < slips.MIN_FOLLOWED
        else "answers show no claim to check"
    )
    keys = "a prompt that asks for each step, in `task.templates=`"
    return requirements.gap(
        corpus, "slips", row["model"], lacks, keys, "traces that show each step"
    )
