import gc
import io

from tqdm import tqdm

from satdyn.backends import weights
from satdyn.settings import Model


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_download_leaves_no_bar_open(hub, monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    before = set(tqdm._instances)
    # A collection would close them too, and in a command that comes only after the run.
    gc.disable()
    try:
        weights.fetch(Model(name="m", id="lab/model"))
        assert "Fetching" in screen.getvalue() and set(tqdm._instances) <= before
    finally:
        gc.enable()
