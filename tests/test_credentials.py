import pytest

from satdyn.credentials import refuse_secrets
from satdyn.study.records import Setup
from tests.commands import satdyn, served
from tests.scripted import perfect
from tests.server import Server

KEY = "Zq7wXk2Lp9"


@pytest.mark.parametrize(
    ("given", "in_environment"),
    [
        ([f"backend.extra_body.access_token={KEY}"], False),
        ([f"backend.extra_body={{headers:[{{clientSecret:{KEY}}}]}}"], False),
        (["-m", f"backend.extra_body={{a:1}},{{authToken:{KEY}}}"], False),
        (["-m", f"OPENAI_KEY={KEY}"], False),
        (["-m", f"backend.kee={KEY}"], False),
        (["-m", f"hydra.job.env_set.OPENAI_API_KEY={KEY}"], False),
        (["backend.extra_body.user=${oc.env:OPENAI_API_KEY}"], True),
        (["-m", "backend.extra_body.user=${oc.env:ALIAS}"], True),
        ([f"model.system_prompt=Use {KEY}."], True),
    ],
)
def test_a_key_reaches_no_file_and_no_message(tmp_path, monkeypatch, given, in_environment):
    if in_environment:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("ALIAS", KEY)
    with Server(perfect) as server:
        keys = [*served(server, tmp_path), "problems=1", "analyze=false"]
        assert KEY not in satdyn("run", *keys, *given, ok=False).output
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


def test_settings_that_only_look_like_keys_pass(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "lm-studio")
    monkeypatch.setenv("MODEL_KEY", "qwen3-8b")
    body = {"eos_token": "<|im_end|>", "max_tokens": 9, "prompt_cache_key": "run-0123456789abcdef"}
    backend = {"extra_body": body, "api_key_env": "OPENAI_API_KEY", "base_url": "http://lm-studio"}
    study = "outputs/task-with-a-long-name-2026-01/qwen3-8b"
    assert refuse_secrets({"backend": backend, "study": study, "task": {"key": "a"}}) is None


def test_a_key_in_an_older_record_goes_no_further():
    stored = {"model": {"name": "m", "id": "m"}, "sampling": {}}
    setup = Setup.model_validate(stored | {"extra": {"extra_body.access_token": KEY, "x": 1}})
    assert KEY not in str(setup.variant()) and setup.extra["x"] == 1
