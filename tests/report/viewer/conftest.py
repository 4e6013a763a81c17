import pytest

from tests.report.viewer.rollouts import every_kind


@pytest.fixture(scope="session")
def report(write):
    return write(every_kind(), warned="m")
