"""The sections on matched comparisons, early warning and diagnosis."""

import pytest

from satdyn.report import style, wording
from satdyn.report.contract import Plot, Weight
from satdyn.report.sections import diagnosis, early_warning, pairs
from tests.dynamics import analyse
from tests.synthetic import WRONG, draw, from_traces, generate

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
    best = causal.loc[causal["auroc_within_low"].idxmax()]
    assert f"{wording.interval(best, 'auroc_within')} within a problem" in warned
    assert "is better than length alone, whose AUROC is 0." in warned
    assert "can still be told" in diagnosed
    assert [section.findings[0].weight for section in sections] == [Weight.CLEAR] * 3
    assert f"AUROC {wording.interval(best, 'auroc_within')} within" in sections[1].findings[0]
    plots = {b.name: b for section in sections for b in section.blocks if isinstance(b, Plot)}
    assert {"pairs", "divergent_units", "warning_regime", "unsat_conditions"} < set(plots)
    # A name that is bad TeX fails only when it is drawn.
    for name in ("pairs", "pair_effects", "warning_position"):
        plots[name].figure.draw_without_rendering()


def test_with_no_signal_every_headline_says_so():
    sections = built(analyse(generate(sentences=12)))
    assert [section.findings[0].weight for section in sections] == [Weight.NOT_SHOWN] * 3
    compared, warned, diagnosed = (section.headlines[0] for section in sections)
    assert compared.startswith("No feature differs")
    assert all(f"not shown to be better than {rival}" in warned for rival in ("chance", "length"))
    assert "not shown to differ" in diagnosed


def test_a_difference_of_style_is_not_passed_off_as_failure():
    design = {"labels": ("SAT",), "problems": 30}
    rows = draw(0, models=("terse",), sentences=8, **design) + draw(1, models=("wordy",), **design)
    rows[0] |= {"trace": "F", "provisional": True}
    (section,) = built(analyse(from_traces(rows)), [pairs])
    assert "style alone" in section.headlines[0] and "may be style" in section.findings[0]
    assert "Within one model, no feature differs" in section.headlines[0]
    assert "terse (provisional)" in section.headlines[0]
    assert any("1 is left out" in block for block in section.blocks if isinstance(block, str))


def test_a_detector_that_only_knows_the_level_is_not_credited():
    """The hard level has too few correct traces for a reference of its own, and all look odd."""
    design = {"samples": 1, "problems": 200, "sentences": 12}
    easy = draw(0, levels=(1,), accuracy=0.85, **design)
    hard = draw(1, levels=(2,), accuracy=0, collapse=1, **design)
    (section,) = built(analyse(from_traces(easy + hard)), [early_warning])
    (warned,) = section.headlines
    assert "not shown to be better than chance" in warned and "within a level" in warned
    assert "Difficulty may explain" in warned and "The level alone has 0.9" in warned


def test_a_detector_that_loses_to_length_is_called_worse():
    short, long = (draw(n, problems=200, samples=1, sentences=n, accuracy=1) for n in (8, 40))
    long = [row | {"outcome": WRONG, "rollout_id": row["rollout_id"] + "w"} for row in long]
    (section,) = built(analyse(from_traces(short + long)), [early_warning])
    assert "is worse than length alone" in section.headlines[0]
