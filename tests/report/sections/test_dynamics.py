"""The sections on matched comparisons, early warning and diagnosis."""

import pytest

from satdyn.report import style, wording
from satdyn.report.contract import Plot
from satdyn.report.sections import diagnosis, early_warning, pairs
from tests.dynamics import analyse
from tests.synthetic import draw, from_traces, generate

pytestmark = pytest.mark.filterwarnings("error")
SECTIONS = (pairs, early_warning, diagnosis)


def built(analysed, sections=SECTIONS):
    with style.house_style():
        return [section.build(analysed) for section in sections]


def test_a_planted_collapse_is_stated_with_its_figures_and_drawn():
    design = {"levels": (2, 3), "accuracy": (0.7, 0.2), "conditions": ("T0", "D1"), "samples": 2}
    analysed = analyse(
        generate(models=("$\\a$", "b"), collapse=1, problems=60, sentences=15, **design)
    )
    sections = built(analysed)
    compared, warned, diagnosed = (section.headlines[0] for section in sections)
    assert "differ from correct ones in 4 of 4 pairs" in compared and "its own" in compared
    causal = analysed.findings.results["early_warning"].query("detector == 'causal'")
    best = causal.loc[causal["auroc_low"].idxmax()]
    assert wording.interval(best, "auroc") in warned
    assert "is better than length alone, whose AUROC is 0." in warned
    assert "can still be told" in diagnosed
    plots = {b.name: b for section in sections for b in section.blocks if isinstance(b, Plot)}
    assert {"pairs", "divergent_units", "warning_regime", "unsat_conditions"} < set(plots)
    # A name that is bad TeX fails only when it is drawn.
    for name in ("pairs", "pair_effects", "warning_position"):
        plots[name].figure.draw_without_rendering()


def test_with_no_signal_every_headline_says_so():
    compared, warned, diagnosed = (s.headlines[0] for s in built(analyse(generate(sentences=12))))
    assert compared.startswith("No feature differs")
    assert "no better than chance" in warned and "no better than length" in warned
    assert "cannot be told" in diagnosed


def test_a_difference_of_style_is_not_passed_off_as_failure():
    design = {"labels": ("SAT",), "problems": 30}
    rows = draw(0, models=("terse",), sentences=8, **design) + draw(1, models=("wordy",), **design)
    rows[0] |= {"trace": "F", "provisional": True}
    (section,) = built(analyse(from_traces(rows)), [pairs])
    assert "style alone" in section.headlines[0]
    assert "Within one model, no feature differs" in section.headlines[0]
    assert "terse (provisional)" in section.headlines[0]
    assert any("1 is left out" in block for block in section.blocks if isinstance(block, str))
