import json

import pytest
import torch

from satdyn.backends import weights
from satdyn.backends.choose import backend_settings
from satdyn.backends.local import memory, settings
from satdyn.errors import UserError
from satdyn.settings import Model


def shape(layers, heads, kv_heads, head_dim=128, **more):
    sizes = {"num_attention_heads": heads, "num_key_value_heads": kv_heads, "head_dim": head_dim}
    return {"num_hidden_layers": layers} | sizes | more


HYBRID = (["linear_attention"] * 3 + ["full_attention"]) * 8
# The config, billions of parameters and context of models like the papers'.
SHAPES = {
    "8b": (shape(36, 32, 8), 8.2, 32768),
    "phi": (shape(40, 40, 10), 14.7, 32768),
    "70b": (shape(80, 64, 8), 70.6, 8192),
    "hybrid": (shape(32, 16, 4, 256, layer_types=HYBRID), 9.0, 262144),
}


@pytest.fixture(autouse=True)
def vllm_is_installed(monkeypatch):
    monkeypatch.setattr(settings, "find_spec", lambda name: True)


@pytest.fixture
def check(gpus, hub):
    """Check a model on a machine with so many GPUs of so many bytes."""

    def check(n_gpus, each, model, **config):
        gpus(n_gpus, each)
        backend_settings({"name": "vllm"} | config).check(Model(name="m", **model))

    return check


@pytest.fixture
def like(monkeypatch):
    def like(name, **changes):
        config, parameters, context = SHAPES[name]
        monkeypatch.setattr(weights, "config", lambda model: config)
        monkeypatch.setattr(weights, "stored_bytes", lambda model: parameters * 2e9)
        return {"id": name, "context": context} | changes

    return like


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


def test_one_context_of_cache_must_fit_beside_the_weights(check, like):
    # 2 x 8 full layers x 4 heads x 256 x 2 bytes x 262,144 tokens = 8.59 GB
    with pytest.raises(UserError, match=r"(?s)8\.59 of them for a cache.*model\.context="):
        check(1, 25e9, like("hybrid"))
    check(1, 25e9, like("hybrid", context=32768))
    check(1, 25e9, like("hybrid"), engine={"kv_cache_dtype": "fp8"})


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (shape(2, 8, 4, 16), 2 * 2 * 4 * 16 * 2 * 100),
        (shape(2, 8, 4, 16, sliding_window=10), 2 * 2 * 4 * 16 * 2 * 10),
        (shape(2, 8, 4, 16, sliding_window=10, use_sliding_window=False), 2 * 2 * 4 * 16 * 2 * 100),
        (shape(2, 8, 8, kv_lora_rank=32, qk_rope_head_dim=8), 2 * 40 * 2 * 100),
    ],
)
def test_the_cache_is_sized_by_its_kind(config, expected):
    assert memory.Footprint(0, config, 2, 0).cache_bytes(100) == expected


@pytest.mark.parametrize(
    ("name", "n_gpus", "each", "engine", "split"),
    [
        ("8b", 8, 85e9, {}, (1, 1, 8)),
        ("phi", 8, 85e9, {}, (1, 1, 8)),
        ("70b", 8, 85e9, {}, (4, 1, 2)),
        ("8b", 8, 25e9, {}, (2, 1, 4)),
        ("phi", 8, 25e9, {}, (2, 1, 4)),
        ("8b", 1, 25e9, {}, (1, 1, 1)),
        ("8b", 4, 85e9, {"gpu_memory_utilization": 0.3}, (2, 1, 2)),
        ("8b", 8, 85e9, {"tensor_parallel_size": 2}, (2, 1, 4)),
        ("8b", 8, 85e9, {"data_parallel_size": 2}, (4, 1, 2)),
        ("70b", 8, 85e9, {"pipeline_parallel_size": 2}, (2, 2, 2)),
    ],
)
def test_the_least_tensor_parallelism_is_used_and_copies_fill_the_rest(
    gpus, like, name, n_gpus, each, engine, split
):
    gpus(n_gpus, each)
    model = Model(name="m", **like(name))
    arguments = backend_settings({"name": "vllm", "engine": engine}).engine_arguments(model)
    assert tuple(arguments[f"{k}_parallel_size"] for k in ("tensor", "pipeline", "data")) == split


@pytest.mark.parametrize(
    ("heads", "kv_heads", "n_gpus", "size"),
    [(64, 8, 4, 4), (64, 8, 6, 4), (40, 10, 8, 2), (16, 4, 8, 8), (9, 3, 4, 1)],
)
def test_tensor_parallelism_divides_the_heads(heads, kv_heads, n_gpus, size):
    assert memory.tensor_parallel_sizes(shape(1, heads, kv_heads), n_gpus)[-1] == size


@pytest.mark.parametrize("backend", ["vllm", "transformers", "auto"])
def test_an_old_driver_is_named_before_any_download(monkeypatch, gpus, hub, backend):
    def too_old(gpu):
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12040).")

    gpus(2)
    monkeypatch.setattr(torch.cuda, "get_device_properties", too_old)
    with pytest.raises(UserError, match=r"(?s)too old \(found version 12040\).*update it"):
        backend_settings({"name": backend, "check_fit": False}).check(
            Model(name="m", id="lab/model")
        )
    assert not hub.downloaded
