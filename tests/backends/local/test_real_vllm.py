import json
from importlib.util import find_spec

import psutil
import pytest

from satdyn.backends.choose import backend_settings
from satdyn.backends.local import hardware
from satdyn.settings import Model
from tests.backends.jobs import Job, check_that_continuations_retrace, run

pytestmark = pytest.mark.skipif(not find_spec("vllm"), reason="vLLM is not installed")

MODEL = Model(name="small", id="HuggingFaceTB/SmolLM2-135M-Instruct", context=256)
SCHEMA = {
    "type": "object",
    "properties": {"label": {"enum": ["SAT", "UNSAT"]}},
    "required": ["label"],
    "additionalProperties": False,
}


def backend(dtype="auto"):
    # The CPU build crashes on seeded requests when it splits a prompt over steps.
    place = (
        {"gpu_memory_utilization": 0.3} if hardware.n_gpus() else {"max_num_batched_tokens": 32768}
    )
    config = {"name": "vllm", "engine": {"enforce_eager": True} | place, "dtype": dtype}
    return backend_settings(config).open(MODEL)


def test_a_real_engine_keeps_the_contract_and_is_released():
    story = "Write a long story about a fox."
    engine = backend()
    whole, live, stopped, short, structured, long, clamped = run(
        engine,
        Job(story, temperature=0, max_tokens=12),
        Job(story, temperature=0, max_tokens=12, live=True),
        Job(story, temperature=0.6, top_p=0.9, top_k=0, stop_after=3),
        Job("What is the capital of France?", temperature=0),
        Job("Is x1 AND NOT x1 satisfiable? Reply in JSON.", schema=SCHEMA, temperature=0),
        Job("fox " * 300),
        Job("fox " * 205 + story, temperature=0, max_tokens=999),
    )
    assert (whole.reply.finish.reason, whole.reply.finish.n_tokens) == ("length", 12)
    assert len(live.pieces) > 1
    assert live.reply.response == whole.reply.response
    assert (stopped.reply.finish.reason, len(stopped.pieces)) == ("abort", 3)
    assert short.reply.finish.reason == "stop"
    assert "Paris" in short.reply.response and "<|im_end|>" not in short.reply.response
    assert json.loads(structured.reply.response)["label"] in ("SAT", "UNSAT")
    assert "the context is 256" in long.cause
    assert clamped.reply.finish.max_tokens == 256 - clamped.reply.finish.n_prompt_tokens
    assert engine.made_with()["backend"] == "vllm"
    assert not [child for child in psutil.Process().children(True) if "VLLM" in child.name()]


def test_a_greedy_continuation_retraces_its_parent():
    check_that_continuations_retrace(backend(dtype="float32"))
