"""Test every claim on every model, with Bonferroni's correction over a model's tested claims."""

from collections.abc import Callable, Iterator

import numpy as np

from satdyn import stats
from satdyn.analysis import difficulty, frames
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.analysis.scorecard import answers, bursts, roles
from satdyn.analysis.scorecard.claims import NOT_SHOWN, NOT_TESTED, REPLICATES, Claim, claims_of
from satdyn.analysis.scorecard.evidence import Evidence, Test, Untestable
from satdyn.errors import UserError
from satdyn.study.tables.readability import unread_models

MEASURES: dict[str, Callable[..., Test]] = {
    measure.__name__: measure
    for measure in (
        *(roles.matched, roles.early_warning, roles.frontier_warning),
        *(roles.before_claim, roles.diagnosis),
        *(answers.label_gap, answers.main_error, answers.framing, answers.arm_gain),
        *(bursts.backtracking, bursts.added_signal, bursts.filter_gain, bursts.over_cutoff),
    )
}
_FORMS = {difficulty.WITHIN: "problem", difficulty.SAME_LEVEL: "level", difficulty.POOLED: "pooled"}
_TYPES = {
    **dict.fromkeys(["model", "claim", "verdict", "name", "statement"], "str"),
    **dict.fromkeys(["paper", "place", "paper_figure"], "str"),
    **dict.fromkeys(["paper_value", "value", "low", "high", "p", "confidence"], "float64"),
    **dict.fromkeys(["no_effect", "margin"], "float64"),
    **dict.fromkeys(["side", "unit", "form"], "str"),
    "n_problems": "Int64",
    **dict.fromkeys(["scorer", "result", "needs"], "str"),
}
_UNREAD = (
    "It needs readable answers, and over a fifth of the finished ones could not be graded. The "
    "notice `unreadable` says why."
)


def analyse(corpus: Corpus, options: Options, findings: Findings) -> Findings:
    """`findings` are those of the analyses of the original rollouts."""
    claims, evidence = claims_of(corpus.family), Evidence(corpus, options, findings)
    if unknown := sorted({claim.measure for claim in claims} - set(MEASURES)):
        raise UserError(
            f"{corpus.family.claims} names the measure {unknown[0]}, which is not one of "
            f"{', '.join(MEASURES)}."
        )
    unread = unread_models(corpus.rollouts)
    rows = [
        row
        for model in frames.models(corpus)
        for row in _score(evidence, model, claims, model in unread)
    ]
    return Findings(results={"scorecard": frames.table(rows, list(_TYPES)).astype(_TYPES)})


def _score(
    evidence: Evidence, model: str, claims: list[Claim], unread: bool
) -> Iterator[frames.Row]:
    tests, needs = {}, {}
    for claim in claims:
        try:
            # Every claim sets wrong answers against right ones, or counts them.
            if unread:
                raise Untestable(_UNREAD)
            tests[claim.claim] = MEASURES[claim.measure](evidence, model, **claim.of)
        except Untestable as why:
            needs[claim.claim] = str(why)
    for claim in claims:
        row = claim.model_dump() | {"model": model}
        if claim.claim in tests:
            yield row | _judge(claim, tests[claim.claim], stats.ALPHA / len(tests))
        else:
            yield row | {"verdict": NOT_TESTED, "needs": needs[claim.claim]}


def _judge(claim: Claim, test: Test, alpha: float) -> frames.Row:
    with stats.at_alpha(alpha):
        found = test.estimate()
        if claim.side == "equal" and claim.unit == "points" and np.isnan(found.low):
            # Shares that hardly ever differ have no variance to show how near they are.
            exact = stats.Estimate(found.value, found.value, found.value)
            found = stats.allow_for_unseen(exact, test.n_problems, stats.DIFFERENCE_OF_SHARES)
    verdict = claim.verdict(found.low, found.high)
    if not np.isnan(test.p):
        verdict = REPLICATES if test.p < alpha else NOT_SHOWN
    return found.named("value") | {
        "verdict": verdict,
        "p": test.p,
        "confidence": 1 - alpha,
        "form": _FORMS[test.form],
        "n_problems": test.n_problems,
        "scorer": test.scorer,
        "result": test.result,
    }
