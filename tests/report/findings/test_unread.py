import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.report.contract import Analysed, Finding, Section, Weight
from satdyn.report.findings.unread import with_cautions
from tests.synthetic import CORRECT, FORMAT, TRUNCATED, from_traces

CAUTION = "Take care: over a fifth of the finished answers of m could not be read."


@pytest.fixture(scope="module")
def analysed():
    """Unread are a quarter of the finished rollouts of m, and just a fifth of those of m-mini."""
    rows = [{"model": "m", "outcome": o} for o in [FORMAT, *[CORRECT] * 3, *[TRUNCATED] * 4]]
    rows += [{"model": "m-mini", "outcome": o} for o in [FORMAT, *[CORRECT] * 4]]
    corpus = from_traces(
        [row | {"untagged": "prose" if row["model"] != "m" else None} for row in rows]
    )
    return Analysed(corpus, outcomes.analyse(corpus, Options()), Options())


def cautioned(analysed, *headlines):
    return with_cautions(Section("", "", list(headlines), ["body"], ("outcomes",)), analysed)


@pytest.mark.parametrize("finding", ["m is good.", "1 of 2 models: m-mini.", "Nothing differs."])
def test_a_finding_that_names_or_counts_the_model_says_so(analysed, finding):
    section = cautioned(analysed, finding)
    assert (section.headlines, section.blocks) == ([f"{finding} {CAUTION}"], ["body"])


def test_so_does_its_short_form_for_the_first_screen(analysed):
    section = Section.of("", "", [Finding("m is good.", Weight.MINOR)], "outcomes")
    (finding,) = with_cautions(section, analysed).findings
    assert (finding, finding.weight) == (f"m is good. {CAUTION}", Weight.MINOR)


def test_a_finding_on_another_model_does_not_but_its_section_does(analysed):
    section = cautioned(analysed, "m-mini is good.")
    assert (section.headlines, section.blocks) == (["m-mini is good."], [CAUTION, "body"])


def test_untagged_traces_are_named_where_a_finding_rests_on_roles(analysed):
    section = with_cautions(Section("", "", ["m-mini is good."], [], ("pairs",)), analysed)
    assert (
        "the role rules could not read over a fifth of the traces of m-mini" in section.headlines[0]
    )
