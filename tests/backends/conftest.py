import json

import pytest

from tests.backends.hub import Hub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The hub client, pointed at an empty cache and a hub that has `lab/model`."""
    from huggingface_hub import constants, hf_api, utils

    # The transformers backend turns them off for the whole process.
    utils.enable_progress_bars()
    config = {"num_attention_heads": 64, "num_key_value_heads": 8, "dtype": "bfloat16"}
    server = Hub(
        {
            "config.json": json.dumps(config).encode(),
            "tokenizer_config.json": b"{}",
            "model-00001-of-00002.safetensors": b"1" * 600,
            "model-00002-of-00002.safetensors": b"2" * 400,
            "pytorch_model.bin": b"3" * 1000,
            "original/params.json": b"[]",
            "README.md": b"Hello",
        }
    )
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    yield server
    server.answering.set()
    server.shutdown()
    server.server_close()
