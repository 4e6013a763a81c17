import json
import threading

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.backends.choose import backend_settings
from satdyn.backends.contract import Prefix
from satdyn.backends.local import hardware
from satdyn.backends.local.transformers import kv_cache
from satdyn.backends.local.transformers.backend import Detokenizer
from satdyn.backends.local.transformers.decoder import Decoder
from satdyn.backends.template import _built_in_system_prompts
from satdyn.errors import UserError
from satdyn.settings import Model
from tests.backends.jobs import Job, check_that_continuations_retrace, run
from tests.tiny_models import (
    ARCHITECTURES,
    QWEN3_TEMPLATE,
    R1_TEMPLATE,
    byte_tokenizer,
    save_tiny_model,
)

PROMPTS = [
    "a",
    "a longer prompt than the sliding window",
    "mid-sized",
    "mid-sized",
    "é∨¬",
    "xyz" * 9,
]
BUDGETS = [70, 5, 22, 1, 30, 14]


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    save_tiny_model(folder)
    return folder


@pytest.fixture
def batches(monkeypatch):
    """The number of rows in each step."""
    sizes, decode = [], Decoder._decode
    monkeypatch.setattr(Decoder, "_decode", lambda d: (sizes.append(len(d._running)), decode(d)))
    return sizes


def backend(folder, batch_size=3, **model):
    config = {"name": "transformers", "device": "cpu", "dtype": "float32", "batch_size": batch_size}
    return backend_settings(config).open(Model(name="tiny", id=str(folder), **model))


def texts(engine, **sampling):
    jobs = [
        Job(prompt, seed=seed, max_tokens=budget, **sampling)
        for seed, (prompt, budget) in enumerate(zip(PROMPTS, BUDGETS, strict=True))
    ]
    return [job.reply.response for job in run(engine, *jobs)]


def generated(network, tokenizer, **options):
    replies = []
    for prompt, budget in zip(PROMPTS, BUDGETS, strict=True):
        tokens = tokenizer(f"{prompt}\n", return_tensors="pt").input_ids
        output = network.generate(tokens, max_new_tokens=budget, do_sample=False, **options)
        replies.append(tokenizer.decode(output[0, tokens.shape[1] :]).removesuffix("</s>"))
    return replies


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_rows_that_join_and_leave_get_the_text_of_generate(tmp_path, batches, architecture):
    expected = generated(*save_tiny_model(tmp_path, architecture))
    assert texts(backend(tmp_path), temperature=0) == expected
    assert max(batches) == 3


def test_an_unknown_cache_runs_one_row_at_a_time(tmp_path, batches, monkeypatch):
    monkeypatch.setattr(kv_cache, "_KNOWN_LAYERS", ())
    expected = generated(*save_tiny_model(tmp_path), repetition_penalty=1.7)
    assert texts(backend(tmp_path), temperature=0, repetition_penalty=1.7) == expected
    assert max(batches) == 1


def test_the_seed_decides_the_text_whatever_the_batch(llama):
    alone = texts(backend(llama, batch_size=1), temperature=1)
    assert texts(backend(llama, batch_size=6), temperature=1) == alone
    first, second = run(backend(llama), *(Job(seed=seed, max_tokens=9) for seed in (1, 2)))
    assert first.reply.response != second.reply.response


def test_little_memory_sets_rows_aside_and_changes_no_text(llama, batches, monkeypatch):
    def replies():
        jobs = [Job(seed=seed, max_tokens=90) for seed in range(3)]
        return [job.reply for job in run(backend(llama), *jobs)]

    expected = replies()
    batches.clear()
    monkeypatch.setattr(hardware, "free_bytes", lambda device: 275_000)
    assert replies() == expected
    assert 3 in batches and batches.count(3) < 60


def test_running_out_of_memory_loses_only_what_cannot_fit_alone(llama, monkeypatch):
    expected = texts(backend(llama), temperature=1)
    forward = Decoder._forward

    def small_gpu(self, tokens, *cache, **inputs):
        output = forward(self, tokens, *cache, **inputs)
        if len(tokens) > 2 or len(tokens[0]) > 100:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return output

    monkeypatch.setattr(Decoder, "_forward", small_gpu)
    assert texts(backend(llama), temperature=1) == expected
    huge, small = run(backend(llama), Job("x" * 150), Job(max_tokens=3))
    assert "out of memory" in huge.cause and small.reply.finish.n_tokens == 3


def test_abort_ends_the_text_there_and_frees_the_row(llama, batches):
    stopped, whole = run(
        backend(llama, batch_size=1),
        Job(stop_after=3, temperature=0),
        Job(live=True, temperature=0, max_tokens=24),
    )
    assert stopped.reply.finish.reason == "abort"
    assert stopped.pieces == whole.pieces[:3]
    assert len(batches) < stopped.reply.finish.max_tokens / 2
    assert "decoder" not in [thread.name for thread in threading.enumerate()]


def test_the_budget_is_what_the_context_leaves_and_no_prompt_is_cut(llama):
    engine = backend(llama, context=20, thinking=True)
    free, greedy, long = run(engine, Job("abc"), Job("abc", max_tokens=999), Job("x" * 17))
    for job in (free, greedy):
        finish = job.reply.finish
        assert (finish.prompt, finish.n_prompt_tokens) == ("<s>abc\n<think>", 6)
        assert (finish.reason, finish.max_tokens, finish.n_tokens) == ("length", 14, 14)
    assert long.cause == "the prompt has 20 tokens; the context is 20"


def test_every_end_token_of_the_checkpoint_stops_a_reply(tmp_path):
    save_tiny_model(tmp_path, eos_token_id=list(range(1, 260)))
    (job,) = run(backend(tmp_path), Job())
    assert (job.reply.response, job.reply.finish.reason, job.reply.finish.n_tokens) == (
        "",
        "stop",
        1,
    )


@pytest.mark.parametrize(
    ("template", "model", "message"),
    [
        (None, {}, "no chat template"),
        ("{{ raise_exception('no users') }}", {}, "refuses the messages: no users"),
        ("{{ messages[-1].content }}", {"system_prompt": "Be brief."}, "drops the system prompt"),
        ("{{ messages }}", {"quantization": "awq"}, "is not quantised"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(tmp_path, template, model, message):
    save_tiny_model(tmp_path, template=template)
    with pytest.raises(UserError, match=message):
        run(backend(tmp_path, **model), Job())


def test_a_built_in_system_prompt_gives_way_to_the_templates_own(tmp_path, caplog):
    save_tiny_model(tmp_path, template="{{ messages[-1].content }}")
    (prompt,) = filter(None, _built_in_system_prompts())
    (job,) = run(backend(tmp_path, system_prompt=prompt), Job(max_tokens=1))
    assert job.reply and "its own system prompt" in caplog.text


@pytest.mark.parametrize(
    ("template", "reply"),
    [(QWEN3_TEMPLATE, "<think>\nOne.\n</think>\n\nSAT"), (R1_TEMPLATE, "One.\n</think>\n\nSAT")],
    ids=["qwen3", "r1"],
)
def test_the_model_reads_exactly_the_parents_prompt_and_prefix(
    tmp_path, monkeypatch, template, reply
):
    _, tokenizer = save_tiny_model(tmp_path, template=template)
    read, add = [], Decoder.add
    monkeypatch.setattr(Decoder, "add", lambda d, row: (read.append([*row.tokens]), add(d, row)))
    cuts = [0, reply.index("One.") + 4, len(reply) - 1]
    jobs = [Job(prefix=Prefix(reply, cut, " Wait."), max_tokens=30) for cut in cuts]
    parent, *_ = run(backend(tmp_path, thinking=True), Job(max_tokens=1), *jobs)
    prompt = parent.reply.finish.prompt
    assert tokenizer.decode(read[1:]) == [f"{prompt}{reply[:cut]} Wait." for cut in cuts]


def test_a_greedy_continuation_retraces_its_parent_on_a_real_model():
    model = Model(name="small", id="HuggingFaceTB/SmolLM2-135M-Instruct")
    engine = backend_settings({"name": "transformers", "dtype": "float32"}).open(model)
    check_that_continuations_retrace(engine)


def test_missing_weights_are_not_made_up(tmp_path):
    save_tiny_model(tmp_path)
    file = tmp_path / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"num_hidden_layers": 3}))
    with pytest.raises(UserError, match="would be random"):
        run(backend(tmp_path), Job())


TOKENIZER = byte_tokenizer()


@settings(max_examples=40)
@given(st.lists(st.text(max_size=4) | st.sampled_from(["<think>", "</think>", " ,", "😀"])))
def test_pieces_add_up_to_the_text(parts):
    text, pieces = Detokenizer(TOKENIZER), []
    for token in TOKENIZER.encode("".join(parts), add_special_tokens=False):
        text.tokens.append(token)
        pieces.append(text.take())
    assert "".join(pieces) + text.take(last=True) == "".join(parts)
