import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.steps import suite
from satdyn.report.contract import Analysed, Plot, Table
from satdyn.report.sections.slips import build
from tests.slipping import with_claims
from tests.synthetic import TRUNCATED, WRONG, from_traces


def section(corpus):
    return build(Analysed(corpus, suite.analyse(corpus, Options()), Options()))


def answers(model="m", level=1, **changes):
    wrong = {"outcome": WRONG, "claims": "+-+-", "cause": "stale", "n_failed_clauses": 4}
    right = {"claims": "++++", "n_failed_clauses": 0}
    shared = {"model": model, "level": level, "n_failed_at_random": 2.0}
    return [shared | row | changes for row in [wrong, right] * 15]


def test_the_findings_of_one_model():
    causes, slips, guess = section(with_claims(answers())).headlines
    assert "the commonest cause is `stale`" in causes and "of 15 wrong answers" in causes
    assert "slips in 30 of 120 checked claims: 50.0%" in slips and "0 of 15 right" in slips
    assert "fail 2.0 clauses on average and random ones 2.0, a ratio of 1.00" in guess


@pytest.mark.parametrize("changes", [{"n_not_followed": 5}, {"claims": "...."}])
def test_a_model_that_was_not_followed_has_no_cause_or_slip_named(changes):
    corpus = with_claims(answers("opaque", **changes))
    assert [gap.model for gap in suite.analyse(corpus, Options()).gaps] == ["opaque"]
    built = section(corpus)
    assert [line.split()[0] for line in built.headlines] == ["Nearest"]
    assert "too little" in built.blocks[0]
    beside = section(with_claims(answers("opaque", **changes) * 2 + answers("plain")))
    assert all("plain" in line and "opaque" not in line for line in beside.headlines[:2])


@pytest.mark.parametrize(("n_models", "levels"), [(24, (1, 2)), (2, (1, 2)), (2, (1,))])
def test_it_stays_short(n_models, levels):
    rows = [row for n in range(n_models) for level in levels for row in answers(f"m{n}", level)]
    built = section(with_claims(rows))
    assert len(" ".join(built.headlines).split()) < 170
    assert sum(isinstance(block, Plot) for block in built.blocks) == 2
    shown = [block for block in built.blocks if isinstance(block, Table) and not block.folded]
    assert sum(len(block.frame) for block in shown) <= 3


@pytest.mark.parametrize(
    ("row", "n_headlines"),
    [
        ({}, 1),
        ({"outcome": TRUNCATED}, 0),
        ({"outcome": WRONG, "cause": "unknown"}, 2),
        ({"monitor": "slips"}, 0),
    ],
)
def test_a_single_rollout(row, n_headlines):
    assert len(section(with_claims([row])).headlines) == n_headlines


def test_a_family_without_a_checker_has_no_section():
    assert section(from_traces([{}])) is None
