from satdyn.analysis import comparisons
from satdyn.analysis.contract import Options
from satdyn.report.contract import Analysed, Weight
from satdyn.report.sections.comparisons import build
from tests.synthetic import CORRECT, WRONG, from_traces


def finding(*models):
    """Under D1, the model a fails 20 of the 30 UNSAT problems. Nothing else ever fails."""
    rows = [
        {"model": m, "condition": c, "problem_id": f"p{n}", "label": "UNSAT" if n < 30 else "SAT"}
        | {"outcome": WRONG if (m, c) == ("a", "D1") and n < 20 else CORRECT}
        for m in models
        for c in ("T0", "D1", "D2")
        for n in range(60)
    ]
    corpus = from_traces(rows)
    return build(Analysed(corpus, comparisons.analyse(corpus, Options()), Options())).findings[0]


def test_every_condition_is_named_with_its_figures():
    found = finding("a")
    assert found.weight == Weight.ESSENTIAL
    assert "D1 lowers accuracy from 100.0% to 66.7% on 60 problems" in found
    assert "D2 (from 100.0% to 100.0% on 60 problems) makes no clear change" in found


def test_among_several_models_it_says_for_which():
    assert finding("a", "b", "c") == (
        "Over 3 models, against the prompt T0: D1 lowers accuracy for a; D2 makes no clear change "
        "to accuracy."
    )
