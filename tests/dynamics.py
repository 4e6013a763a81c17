"""Run the analyses of outcomes and roles on a corpus, and no others."""

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Findings, Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.roles import diagnosis, pairs
from satdyn.report.contract import Analysed


def analyse(corpus):
    findings, options = Findings(), Options()
    for analysis in (outcomes, pairs, early_warning, diagnosis):
        findings.update(analysis.analyse(corpus, options))
    return Analysed(corpus, findings, options)
