import gc
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests import hydra_memo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored, and the tests that send it would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure():
    # As every command sets it, so that it does not depend on which tests came before.
    gc.set_threshold(200_000)
    hydra_memo.switch(on=True)


def pytest_collection_finish():
    """A backend collects garbage when it closes, and need not search our imports for it."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_config_folder(tmp_path_factory):
    """The import paths that tests name are remembered here, and not in the real home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def data():
    """Real traces and labels, which are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is absent")
    return folder
