import pytest

from satdyn.analysis.steps import suite as steps
from satdyn.report.sections import slips
from tests.report.viewer.rollouts import every_kind


@pytest.fixture(scope="session")
def report(write):
    return write(every_kind(), sections=[slips], analyses=[steps], warned="m")
