import pytest

from satdyn.backends.openai.names import identify, is_another_model
from satdyn.settings import Model

QWEN = Model(name="qwen3-8b", id="Qwen/Qwen3-8B")
LLAMA = Model(name="llama3-8b", id="meta-llama/Meta-Llama-3-8B-Instruct")


@pytest.mark.parametrize(
    ("model", "name", "who"),
    [
        (QWEN, "qwen3:8b", (QWEN.id, None)),
        (QWEN, "Qwen/Qwen3-8B@main", (QWEN.id, None)),
        (QWEN, "/models/Qwen3-8B.gguf", (QWEN.id, None)),
        (QWEN, "/hub/models--Qwen--Qwen3-8B/snapshots/0a1b/", (QWEN.id, None)),
        (QWEN, "qwen/qwen3-8b-04-28", (QWEN.id, "0428")),
        (QWEN, "Qwen3-8B-2025-04-28", (QWEN.id, "20250428")),
        (QWEN, "Qwen3-8B-Q4_K_M.gguf", ("qwen3-8b-q4_k_m", None)),
        (QWEN, "llama-server-default", ("llama-server-default", None)),
        (QWEN, "/runs/checkpoint-1000", ("checkpoint-1000", None)),
        (LLAMA, "llama-3-8b", (LLAMA.id, None)),
        (Model(name="d", id="deepseek-chat"), "deepseek-v4-flash", ("deepseek-v4-flash", None)),
        (Model(name="llama-3-8b", id="gpt-4"), "llama-3-8b", ("gpt-4", None)),
    ],
)
def test_an_alias_or_a_dated_name_is_accepted_and_told_apart(model, name, who):
    assert not is_another_model(name, model)
    assert identify(name, model) == who


@pytest.mark.parametrize("name", ["llama-3-8b", "Qwen3-14B", "qwen2.5:7b", "/m/phi-4.gguf"])
def test_another_family_or_size_is_another_model(name):
    assert is_another_model(name, QWEN)
