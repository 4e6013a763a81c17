"""Each row of the table, against a loopback server that answers as its host is documented to."""

import json
from typing import NamedTuple

import pytest

from satdyn.backends.openai.hosts import HOSTS, recognise
from satdyn.errors import UserError
from tests.backends.jobs import Job, run
from tests.backends.openai.served import backend
from tests.server import Reply, Server

SAMPLING = {"temperature": 0.6, "top_p": 0.9, "top_k": 0, "min_p": 0, "repetition_penalty": 1}
NOT_IN_OPENAI = {"top_k", "min_p", "repetition_penalty", "chat_template_kwargs"}


def template_off(body):
    return body.get("chat_template_kwargs") == {"enable_thinking": False}


def effort_none(body):
    return body.get("reasoning_effort") == "none"


def disabled(body):
    return body.get("thinking") == {"type": "disabled"}


def unknown(*fields, words="Unknown parameter: '{}'."):
    return lambda body: next((words.format(field) for field in fields if field in body), None)


class Documented(NamedTuple):
    entry: dict
    # Whether a request switches thinking off, and the complaint about it, if any.
    is_off: object
    complaint: object = lambda body: None
    routes: dict = {}
    context: int | None = None


OLLAMA_ROUTES = {
    "/api/version": lambda body: {"version": "0.24.0"},
    "/api/ps": lambda body: {"models": [{"name": "m:latest", "context_length": 2048}]},
}
DOCUMENTED = {
    "generic": Documented({"owned_by": "openai"}, template_off),
    "vllm": Documented({"owned_by": "vllm", "max_model_len": 2048}, template_off, context=2048),
    "sglang": Documented(
        {"owned_by": "sglang", "max_model_len": 2048},
        template_off,
        lambda body: body["top_k"] == 0 and "It must be -1 (disable) or at least 1.",
        context=2048,
    ),
    "llama.cpp": Documented(
        {"owned_by": "llamacpp", "status": {"value": "loaded"}},
        template_off,
        lambda body: body["repeat_last_n"] < 0 and "Value must be between 0 and 2147483647",
        {"/props": lambda body: {"default_generation_settings": {"n_ctx": 2048}}},
        context=2048,
    ),
    "transformers": Documented(
        {"owned_by": "", "status": {"value": "loaded"}, "context_length": 2048},
        template_off,
        unknown("top_k", "min_p"),
        context=2048,
    ),
    "ollama": Documented({"owned_by": "someone"}, effort_none, routes=OLLAMA_ROUTES, context=2048),
    "openai": Documented(
        {"owned_by": "system"}, effort_none, unknown("max_tokens", *NOT_IN_OPENAI)
    ),
    "openrouter": Documented(
        {"top_provider": {}, "context_length": 2048},
        lambda body: body.get("reasoning") == {"enabled": False},
    ),
    "deepseek": Documented({"owned_by": "deepseek"}, disabled),
    "together": Documented(
        {},
        lambda body: body.get("reasoning") == {"enabled": False},
        routes={"/v1/models": lambda body: [{"id": "m", "context_length": 40960}]},
        context=40960,
    ),
    "gemini": Documented(
        {"id": "models/m", "owned_by": "google"},
        effort_none,
        unknown("seed", *NOT_IN_OPENAI, words='Unknown name "{}": Cannot find field.'),
    ),
    "anthropic": Documented({"type": "model", "created_at": "2026-01-01T00:00:00Z"}, disabled),
    "mistral": Documented(
        {"owned_by": "mistralai"},
        lambda body: True,
        unknown("seed", *NOT_IN_OPENAI, words="{}: Extra inputs are not permitted"),
    ),
}


def host(name):
    documented = DOCUMENTED[name]

    def script(body):
        if complaint := documented.complaint(body):
            error = {"error": {"message": complaint}}
            return Reply(status=400, error=[error] if name == "gemini" else error)
        return Reply("Fine.", None if documented.is_off(body) else "Let me think.")

    return Server(script, [{"id": "m"} | documented.entry], routes=documented.routes)


@pytest.mark.parametrize("name", HOSTS)
def test_the_host_is_known_takes_the_request_and_stops_thinking(name, capsys):
    with host(name) as server:
        engine = backend(server, {"thinking": False})
        (job,) = run(engine, Job(**SAMPLING))
    assert (job.reply.response, job.reply.reasoning) == ("Fine.", None)
    assert f"({name})" in capsys.readouterr().out
    assert engine.served_context == (context := DOCUMENTED[name].context)
    budget = server.requests[-1].get("max_tokens")
    assert budget is None if context is None else context - 100 < budget < context


@pytest.mark.parametrize("name", [name for name, host in HOSTS.items() if host.domains])
def test_a_host_is_known_by_its_domain_alone(name):
    for domain in HOSTS[name].domains:
        assert recognise(f"https://{domain}/v1", [], False).name == name


def test_a_gateway_is_not_taken_for_one_of_the_hosts_behind_it():
    entries = [{"owned_by": owner} for owner in ("google", "deepseek", "system")]
    assert recognise("http://localhost/v1", entries, False).name == "generic"


def sent(name, model=None, **sampling):
    with host(name) as server:
        run(backend(server, model), Job(**sampling))
    return server.requests[-1]


def test_settings_go_under_each_servers_own_names():
    sampling = SAMPLING | {"repetition_penalty": 1.1}
    assert sampling.items() <= sent("vllm", **sampling).items()
    assert sent("sglang", **sampling)["top_k"] == -1
    llama = sent("llama.cpp", **sampling)
    assert (llama["repeat_penalty"], llama["repeat_last_n"]) == (1.1, 2048)
    config = {"top_k": 0, "min_p": 0, "repetition_penalty": 1.1, "do_sample": True}
    assert json.loads(sent("transformers", **sampling)["generation_config"]) == config
    assert sent("openai", max_tokens=9)["max_completion_tokens"] == 9
    assert sent("mistral")["random_seed"] == 1


def test_a_setting_that_the_host_ignores_is_named(caplog):
    sent("deepseek", {"thinking": False}, **SAMPLING)
    assert "ignores" not in caplog.text
    sent("deepseek", **SAMPLING)
    sent("ollama", top_k=20)
    assert "ignores sampling.temperature." in caplog.text
    assert "ignores sampling.top_k." in caplog.text
    with pytest.raises(UserError, match=r"ignores sampling\.presence_penalty"):
        sent("transformers", presence_penalty=1.5)


def test_ollama_loads_the_model_to_tell_its_context_and_never_shifts_it():
    loads = []
    routes = {
        "/api/generate": lambda body: loads.append(body) or {"done_reason": "load"},
        "/api/ps": lambda body: {"models": [{"name": "m", "context_length": 512}] * len(loads)},
    }
    with Server(
        lambda body: "Fine.", [{"id": "m", "owned_by": "library"}], routes=routes
    ) as server:
        short, long = run(backend(server), Job(), Job("x1 " * 300))
    assert loads == [{"model": "m"}] and len(server.requests) == 1
    assert short.reply.finish.max_tokens < 512 and "context of 512" in long.cause
