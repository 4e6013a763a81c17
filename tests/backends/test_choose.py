import subprocess
import sys
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from satdyn.backends.choose import backend_settings
from satdyn.backends.local import hardware
from satdyn.backends.local import settings as local_settings
from satdyn.errors import UserError
from satdyn.settings import Model, Sampling

CONF = Path(__file__).parents[2] / "conf"
URL = "http://localhost:8000/v1"
MODEL = Model(name="m", id="m")


def load(file):
    return OmegaConf.to_container(OmegaConf.load(file))


@pytest.mark.parametrize("file", sorted(CONF.glob("model/*.yaml")), ids=lambda file: file.stem)
def test_each_model_config_is_whole_and_only_toys_cap_the_budget(file):
    config = OmegaConf.to_container(OmegaConf.merge(load(CONF / "model_base.yaml"), load(file)))
    model, sampling = Model.parse(config["model"]), Sampling.parse(config["sampling"])
    assert set(config["model"]) == set(Model.model_fields)
    assert set(config["sampling"]) == set(Sampling.model_fields)
    assert model.name == ("${model.id}" if file.stem == "custom" else file.stem)
    assert (sampling.max_tokens is not None) == model.toy == file.stem.startswith("smollm2")


@pytest.mark.parametrize("file", sorted(CONF.glob("backend/*.yaml")), ids=lambda file: file.stem)
def test_each_backend_config_holds_the_defaults_and_none_is_decisive(file):
    needed = {"name": file.stem} | ({"base_url": URL} if file.stem == "openai" else {})
    settings = backend_settings(load(file) | needed)
    assert settings == backend_settings(needed)
    assert set(load(file)) == set(type(settings).model_fields)
    assert settings.identity_settings() == {}


def test_only_what_changes_the_text_is_decisive():
    engine = {"enforce_eager": True, "kv_cache_dtype": "fp8", "hf_overrides": {"rope": {"x": 4}}}
    assert backend_settings(
        {"name": "auto", "dtype": "float32", "engine": engine}
    ).identity_settings() == {
        "dtype": "float32",
        "engine.kv_cache_dtype": "fp8",
        "engine.hf_overrides.rope.x": 4,
    }
    server = {"name": "openai", "base_url": URL, "concurrency": 2, "extra_body": {"a": {"b": 1}}}
    assert backend_settings(server).identity_settings() == {"extra_body.a.b": 1}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"name": "tgi"}, "Choose one of"),
        ({"name": "auto", "base_url": URL}, "needs backend=openai"),
        ({"name": "vllm", "engine": {"max_model_len": 9}}, "model.context"),
        ({"name": "vllm", "engine": {"hf_token": "secret"}}, "HF_TOKEN"),
        ({"name": "openai", "base_url": None}, "no default host"),
        ({"name": "openai", "base_url": "localhost:8000"}, "no HTTP address"),
        ({"name": "openai", "base_url": "http://me:secret@localhost/v1"}, "no credentials"),
        ({"name": "openai", "base_url": f"{URL}?key=secret"}, "no credentials"),
        ({"name": "openai", "base_url": URL, "api_key": "secret"}, "environment variable"),
        ({"name": "openai", "base_url": URL, "api_key_env": "sk-secret"}, "not the key"),
        ({"name": "openai", "base_url": URL, "extra_body": {"n": 2}}, "cannot set n"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_shown(config, message):
    with pytest.raises(UserError, match=message) as error:
        backend_settings(config)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("installed", "n_gpus", "chosen"),
    [(True, 1, "VllmBackend"), (True, 0, "TransformersBackend"), (False, 1, "TransformersBackend")],
)
def test_auto_takes_vllm_where_it_has_a_gpu(
    monkeypatch, caplog, tmp_path, installed, n_gpus, chosen
):
    monkeypatch.setattr(local_settings, "find_spec", lambda name: installed)
    monkeypatch.setattr(hardware, "n_gpus", lambda: n_gpus)
    (tmp_path / "config.json").write_text("{}")
    model = Model(name="m", id=str(tmp_path))
    assert (
        type(backend_settings({"name": "auto", "dtype": "float16"}).open(model)).__name__ == chosen
    )
    assert ("vLLM is not installed" in caplog.text) == (not installed)
    with pytest.raises(UserError, match="backend=auto chose"):
        backend_settings({"name": "auto", "engine": {"a": 1}, "batch_size": 2}).open(MODEL)


def test_settings_import_nothing_heavy():
    code = "import sys, satdyn.backends.choose; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "aiohttp", "huggingface_hub", "numpy"} & set(modules)
