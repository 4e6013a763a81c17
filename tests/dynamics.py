"""Run the analyses of outcomes and roles on a corpus, and no others."""

from satdyn.analysis import diagnosis, early_warning, outcomes, pairs
from satdyn.analysis.contract import Findings, Options
from satdyn.report.contract import Analysed


def analyse(corpus):
    findings, options = Findings(), Options()
    for analysis in (outcomes, pairs, early_warning, diagnosis):
        findings.update(analysis.analyse(corpus, options))
    return Analysed(corpus, findings, options)
