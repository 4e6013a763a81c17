import shutil

import pytest
from huggingface_hub import constants

from satdyn.backends import weights
from satdyn.backends.choose import backend_settings
from satdyn.errors import UserError
from satdyn.settings import Model
from tests.backends.hub import COMMIT

MODEL = Model(name="m", id="lab/model")
PINNED = MODEL.model_copy(update={"revision": COMMIT})


def test_prefetch_takes_what_is_needed_and_the_run_then_works_offline(hub, monkeypatch):
    settings = backend_settings({"name": "auto"})
    assert settings.revision(MODEL) == COMMIT
    settings.prefetch(PINNED)
    assert sorted(hub.downloaded) == [
        "config.json",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
        "tokenizer_config.json",
    ]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert settings.revision(MODEL) == COMMIT
    settings.check(MODEL)
    folder = weights.fetch(PINNED)
    assert folder.name == COMMIT
    (folder / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(UserError, match="prefetch=true"):
        weights.fetch(PINNED)


def test_the_tokenizers_files_come_without_the_weights(hub):
    weights.fetch(MODEL, small_files_only=True)
    assert sorted(hub.downloaded) == ["config.json", "tokenizer_config.json"]


def test_a_hub_that_hangs_gives_way_to_the_cache(hub, monkeypatch):
    folder = weights.fetch(MODEL)
    hub.answering.clear()
    monkeypatch.setattr(weights, "_HUB_SECONDS", 0.05)
    assert (weights.revision(MODEL), weights.fetch(PINNED)) == (COMMIT, folder)
    with pytest.raises(UserError, match="out of reach"):
        weights.revision(Model(name="m", id="lab/other"))


def test_gated_and_unknown_models_are_explained(hub):
    hub.gated = True
    with pytest.raises(UserError, match=r"gated.*hf auth login"):
        weights.fetch(MODEL)
    with pytest.raises(UserError, match="no such model"):
        weights.revision(Model(name="m", id="lab/typo"))
    with pytest.raises(UserError, match="not a folder"):
        weights.revision(Model(name="m", id="./absent"))


def test_a_folder_is_known_by_its_content(tmp_path):
    folder = tmp_path / "run (é)"
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_bytes(bytes(50_000))
    model = Model(name="m", id=str(folder))
    pinned = model.model_copy(update={"revision": weights.revision(model)})
    (folder / "results.json").write_text("{}")
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert weights.revision(Model(name="m", id=str(copy))) == pinned.revision
    assert weights.fetch(pinned) == folder
    (folder / "model.safetensors").write_bytes(bytes(49_999) + b"1")
    with pytest.raises(UserError, match=f"model.revision={weights.revision(model)}"):
        weights.fetch(pinned)
