import json
import time

import pytest

from satdyn.backends.openai import backend as openai
from satdyn.backends.openai.refusals import asked_wait
from satdyn.errors import UserError
from tests.backends.jobs import Job, run
from tests.backends.openai.served import KEY, backend, in_turn
from tests.server import Reply, Server, event

VLLM = {"id": "m", "owned_by": "vllm", "max_model_len": 4096}
LLAMA = {"id": "m.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 8192}}
TRANSFORMERS = {"id": "m", "owned_by": "", "status": {"value": "loaded"}}


def sent(job, models=(), model=None, **config):
    with Server(in_turn("Yes."), models) as server:
        run(backend(server, model, **config), job)
    (body,) = server.requests
    return body


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_text_reasoning_and_usage_arrive(live, field):
    usage = {
        "prompt_tokens": 5,
        "completion_tokens": 9,
        "completion_tokens_details": {"reasoning_tokens": 4},
    }
    reply = Reply("It is\u2028SAT 😀", "Try x₁.", reasoning_field=field, piece_size=2, usage=usage)
    with Server(in_turn(reply)) as server:
        (job,) = run(backend(server), Job(live=live))
    assert (job.reply.response, job.reply.reasoning) == (reply.text, reply.reasoning)
    finish = job.reply.finish
    assert (finish.n_prompt_tokens, finish.n_tokens, finish.n_reasoning_tokens) == (5, 9, 4)
    assert server.exchanges[0].headers["Authorization"] == f"Bearer {KEY}"


def test_no_content_at_the_limit_is_a_result():
    with Server(in_turn(Reply(None, "Hm", finish_reason="length", usage=False))) as server:
        (job,) = run(backend(server), Job())
    assert (job.reply.response, job.reply.finish.reason) == ("", "length")
    assert job.reply.finish.n_tokens is None and len(server.requests) == 1


def test_a_server_that_does_not_stream_is_read_too():
    choice = {"message": {"content": "Yes.\nSAT"}, "finish_reason": "stop"}
    body = json.dumps({"choices": [choice]}, indent=1).encode()
    with Server(in_turn(Reply(raw=[body], headers={"Content-Type": "application/json"}))) as server:
        (job,) = run(backend(server), Job())
    assert job.reply.response == "Yes.\nSAT"


FAULTS = [
    Reply("down", status=500),
    Reply("slow down", status=429, headers={"Retry-After": "0"}),
    Reply("The model is overloaded", status=503),
    Reply("a b c d", fault="drop"),
    Reply("a b c d", fault="error"),
    Reply("a b c d", fault="stall"),
    Reply("a b c d", finish_reason=None),
    Reply("a b c d", finish_reason="abort"),
    Reply(raw=[event({"content": "a"}), b'data: {"choi\n\n', event(finish_reason="stop")]),
]


def test_each_passing_fault_is_retried_from_the_start():
    with Server(in_turn(*FAULTS, "whole")) as server:
        (job,) = run(backend(server, retries=len(FAULTS), idle_timeout=0.4), Job(live=True))
    assert job.reply.response == "whole"
    assert server.requests == [server.requests[0]] * (len(FAULTS) + 1)


def test_the_timeout_is_for_silence_and_not_for_length():
    with Server(in_turn(Reply("word " * 20, delay=0.04))) as server:
        (job,) = run(backend(server, idle_timeout=0.5, retries=0), Job())
    assert job.reply.finish.reason == "stop"


@pytest.mark.parametrize(
    ("reply", "n_requests", "cause"),
    [
        (Reply(" "), 1, "an empty reply"),
        (Reply(raw=[event({"refusal": "No."}, "stop")]), 1, "the model refused: No."),
        (Reply(f"bad {KEY[:-2]}...", status=400), 1, "HTTP 400: bad [key]"),
        (Reply("Well", finish_reason="content_filter"), 1, "content_filter"),
        (Reply("max_tokens exceeds the context", status=400), 1, "HTTP 400: max_tokens exceeds"),
        (Reply(f"no luck\nwith {KEY}", status=503), 3, "HTTP 503: no luck with [key]"),
        (Reply(raw=[event(error={"message": KEY})]), 3, "in the stream: [key]"),
    ],
)
def test_a_failure_is_named_without_the_key_and_the_run_goes_on(reply, n_requests, cause):
    with Server(lambda body: reply if "bad" in str(body) else "Fine.") as server:
        bad, good = run(backend(server, retries=2, concurrency=1), Job("bad"), Job())
    assert cause in bad.cause and bad.reply is None and good.reply.response == "Fine."
    assert len(server.requests) == n_requests + 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(f"Incorrect key {KEY[:9]}***", status=401), "refuses the key in OPENAI_API_KEY"),
        (Reply("no such model", status=404), "a name that it lists: other"),
        (Reply("Server is pinned to 'other'", status=400), "a name that it lists: other"),
        (Reply("You exceeded your current quota", status=429), "no credit"),
        (Reply(status=429, error={"error": {"code": "insufficient_quota"}}), "no credit"),
        (Reply("Wait", status=429, headers={"Retry-After": "86400"}), "for a long while"),
        (Reply("RESOURCE_EXHAUSTED: RequestsPerDay", status=429), "for a long while"),
        (Reply("", status=307, headers={"Location": "/v1/chat/completions"}), "redirects"),
        (Reply("Unsupported value: 'temperature'", status=400), "sampling.temperature=null"),
        (Reply("Unknown parameter: 'top_k'", status=400), "sampling.top_k=null"),
    ],
)
def test_what_dooms_every_request_ends_the_run_at_once(reply, message):
    jobs = [Job(temperature=0.6, top_k=20) for _ in range(50)]
    server = Server(in_turn(reply), [{"id": "other"}])
    with server, pytest.raises(UserError, match=message) as error:
        run(backend(server, concurrency=1), *jobs)
    assert KEY[:9] not in str(error.value) and len(server.requests) == 1


def test_a_server_that_is_down_is_named():
    with Server(in_turn("")) as server:
        pass
    with pytest.raises(UserError, match=f"Cannot reach the server at {server.url}"):
        run(backend(server), Job())


@pytest.mark.parametrize("comes_back", [True, False])
def test_an_outage_in_mid_run_is_waited_out_for_a_while(monkeypatch, comes_back):
    monkeypatch.setattr(openai, "_OUTAGE_SECONDS", 60 if comes_back else 0.01)
    server = Server(in_turn("Fine.")).__enter__()
    first, second = Job(), Job()
    first.done = lambda reply: server.__exit__()
    attempts = iter(range(99))

    def before_each_attempt():
        if next(attempts) == 3 and comes_back:
            server.__enter__()

    second.watcher = before_each_attempt
    engine = backend(server, concurrency=1, retries=12)
    if comes_back:
        run(engine, first, second)
        server.__exit__()
        assert second.reply.response == "Fine."
    else:
        with pytest.raises(UserError, match="Cannot reach"):
            run(engine, first, second)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "2"}, 2),
        ({"Retry-After": "86400"}, 86400),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "9", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "soon"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_the_servers(headers, wait):
    assert asked_wait(headers, "") == wait


def test_abort_hangs_up_and_counts_the_chunks():
    with Server(in_turn(Reply("word " * 5000, delay=0.002))) as server:
        (job,) = run(backend(server), Job(stop_after=4))
        while not (server.exchanges[0].hung_up or server.exchanges[0].completed):
            time.sleep(0.01)
    assert job.reply.response == "word word word word"
    assert (job.reply.finish.reason, job.reply.finish.n_tokens) == ("abort", 4)
    assert server.exchanges[0].hung_up


def test_null_settings_are_left_out_and_extra_body_has_the_last_word():
    extra = {"seed": None, "effort": "high", "chat_template_kwargs": {"style": 1}}
    assert sent(Job(top_p=0.9), model={"thinking": False}, extra_body=extra) == {
        "model": "m",
        "messages": [{"role": "user", "content": "Hello"}],
        "stream": True,
        "stream_options": {"include_usage": True},
        "top_p": 0.9,
        "effort": "high",
        "chat_template_kwargs": {"enable_thinking": False, "style": 1},
    }


def test_the_budget_is_what_the_context_leaves():
    for models in ([], [LLAMA], [TRANSFORMERS], [VLLM]):
        for wanted in (None, 9999):
            budget = sent(Job(max_tokens=wanted), models, {"context": 2048})["max_tokens"]
            assert 1950 < budget < 2040
    job = Job()
    assert 4000 < sent(job, [VLLM], {"context": 32768})["max_tokens"] == job.reply.finish.max_tokens
    assert job.reply.finish.max_tokens < 4096


def test_a_strict_host_is_obeyed_where_the_meaning_stays():
    def host(body):
        if "max_tokens" in body:
            return Reply("Unsupported: 'max_tokens'. Use 'max_completion_tokens'.", status=400)
        for name in {"top_k", "min_p", "response_format"} & set(body):
            return Reply(f"Unknown parameter: '{name}'.", status=400)
        return "Fine."

    jobs = [Job(max_tokens=7, top_k=0, min_p=0, schema={"type": "object"}) for _ in range(2)]
    with Server(host) as server:
        run(backend(server, concurrency=1), *jobs)
    assert [job.reply.finish.max_tokens for job in jobs] == [7, 7]
    assert len(server.requests) == 4 + 2


def test_transformers_serve_is_known_by_its_refusal_too():
    refusal = Reply("Unexpected fields in the request: {'top_k'}", status=422)
    with Server(lambda body: refusal if "top_k" in body else "Fine.") as server:
        run(backend(server), Job(top_k=20, max_tokens=5))
    assert json.loads(server.requests[-1]["generation_config"]) == {"top_k": 20}
