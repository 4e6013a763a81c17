import json

import pytest

from satdyn.backends.choose import backend_settings
from satdyn.backends.local import hardware, memory, settings
from satdyn.errors import UserError
from satdyn.settings import Model


@pytest.fixture
def check(monkeypatch, hub):
    """Check a model on a machine with so many GPUs of so many bytes."""
    monkeypatch.setattr(settings, "find_spec", lambda name: True)

    def check(n_gpus, each, model, **config):
        monkeypatch.setattr(hardware, "n_gpus", lambda: n_gpus)
        monkeypatch.setattr(hardware, "total_bytes", lambda device: n_gpus * each)
        backend_settings({"name": "vllm"} | config).check(Model(name="m", **model))

    return check


def test_a_model_that_cannot_fit_is_refused_with_the_ways_out(check):
    large = {"id": "lab/unlisted", "parameters": 70.6, "gated": True}
    with pytest.raises(UserError, match="about 155 GB") as error:
        check(1, 85e9, large)
    for way in ("more GPUs", "backend=openai", "quantised", "smaller model", "gated"):
        assert way in str(error.value)
    check(1, 85e9, large | {"quantization": "awq"})
    check(1, 85e9, large, check_fit=False)


def test_the_hubs_sizes_count_and_no_weights_are_downloaded(check, hub):
    model = {"id": "lab/model"}
    check(1, 1200, model | {"parameters": 70})
    for size, config in ((1000, {}), (1200, {"dtype": "float32"})):
        with pytest.raises(UserError, match="does not fit"):
            check(1, size, model, **config)
    assert hub.downloaded == ["config.json"]


def test_a_quantised_checkpoint_is_as_large_as_its_files(check, hub):
    hub.files["config.json"] = json.dumps({"quantization_config": {"bits": 4}}).encode()
    check(1, 1200, {"id": "lab/model"}, dtype="float32")


def test_only_the_gpus_that_hold_weights_count(check):
    with pytest.raises(UserError, match="2 of 3 visible"):
        check(3, 400, {"id": "lab/model"})
    check(3, 400, {"id": "lab/model"}, engine={"pipeline_parallel_size": 3})
    check(4, 400, {"id": "lab/model"})


@pytest.mark.parametrize(
    ("heads", "kv_heads", "n_gpus", "size"),
    [(64, 8, 4, 4), (64, 8, 6, 4), (40, 10, 8, 2), (16, 4, 8, 8), (9, 3, 4, 1)],
)
def test_tensor_parallelism_divides_the_heads(heads, kv_heads, n_gpus, size):
    config = {"num_attention_heads": heads, "num_key_value_heads": kv_heads}
    assert memory.tensor_parallel_size(config, n_gpus) == size
