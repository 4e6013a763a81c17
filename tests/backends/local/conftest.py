from types import SimpleNamespace

import pytest


@pytest.fixture
def gpus(monkeypatch):
    """Make torch report so many GPUs of so many bytes."""
    import torch

    def install(count, each=85e9):
        properties = SimpleNamespace(name="H100", total_memory=each)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda gpu: properties)

    return install
