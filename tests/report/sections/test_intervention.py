import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import intervention, repair
from satdyn.report.contract import Analysed, Plot
from satdyn.report.sections.intervention import build
from satdyn.tasks.sat.family import Sat
from tests.reruns import CAPABLE, OBEDIENT, PAPER, parent, rerun, study
from tests.synthetic import Deciding, Plain, from_traces


class WithArms(Deciding):
    arms = ("generic_retry", "placebo", "hint_only", "proof_search")
    controls = Sat.controls


def section(rows, family=None):
    corpus = from_traces(rows, family or WithArms())
    findings = intervention.analyse(corpus, Options())
    findings.update(repair.analyse(corpus, Options()))
    return build(Analysed(corpus, findings, Options()))


@pytest.mark.parametrize(
    ("rows", "said", "unsaid"),
    [
        (CAPABLE, ["44 of 52", "beats the placebo", "and the bare hint", "breaks 2 of 52"], "push"),
        (OBEDIENT, ["proof_search merely pushes answers toward UNSAT", "52 of 52 right"], "beats"),
        (
            PAPER,
            ["13.3% to 85.0%", "+73.1 points", "not compared with the placebo", "harm is unknown"],
            "breaks",
        ),
        (
            study({"placebo": (1, 0, 0), "hint_only": (1, 0, 0), "mine": (3, 0, 1)}, 3, 0, 3),
            ["is not shown to beat"],
            "beats",
        ),
    ],
    ids=["capable", "obedient", "paper", "too few"],
)
def test_the_summary_is_plain(rows, said, unsaid):
    built = section(rows)
    headline = built.headlines[0]
    assert unsaid not in built.findings[0]
    assert all(phrase in headline for phrase in said), headline
    assert unsaid not in headline


def test_a_family_without_a_decision_is_not_told_of_sat():
    wrong = parent("w", None, False, provisional=True)
    built = section([wrong, rerun(wrong, "a", None)], Plain())
    assert built.headlines[0].startswith("For m (provisional), a corrects 1 of 1 wrong answers")
    texts = [block if isinstance(block, str) else block.caption for block in built.blocks]
    assert "SAT" not in " ".join(texts + built.headlines)
    assert sum(isinstance(block, Plot) for block in built.blocks) == 3
