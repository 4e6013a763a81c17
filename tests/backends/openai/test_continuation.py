import pytest

from satdyn.backends.contract import Prefix
from satdyn.errors import UserError
from tests.backends.jobs import Job, run
from tests.backends.openai.served import backend
from tests.server import Server
from tests.tiny_models import QWEN3_TEMPLATE, R1_TEMPLATE, byte_tokenizer


def server_with(owner, tokenizer):
    """A server whose own routes use this tokenizer, each with that server's fields."""

    def rendered(body):
        switch = body.get("chat_template_kwargs", {})
        return tokenizer.apply_chat_template(body["messages"], tokenize=False, **switch)

    def tokenize(body):
        if owner == "llamacpp":
            return {"tokens": tokenizer.encode(body["content"], add_special_tokens=False)}
        text = rendered(body) if "messages" in body else body["prompt"]
        special = body.get("add_special_tokens", "prompt" in body)
        return {"tokens": tokenizer.encode(text, add_special_tokens=special)}

    def detokenize(body):
        skip = owner == "sglang" and body.get("skip_special_tokens", True)
        text = tokenizer.decode(body["tokens"], skip_special_tokens=skip)
        return {"text" if owner == "sglang" else "prompt": text}

    routes = {"/tokenize": tokenize, "/detokenize": detokenize}
    if owner == "llamacpp":
        routes["/apply-template"] = lambda body: {"prompt": rendered(body)}
    entry = {"id": "m", "owned_by": owner, "max_model_len": 512}
    return Server(lambda body: " go on</think>SAT", [entry], routes=routes)


@pytest.mark.parametrize("owner", ["vllm", "sglang", "llamacpp"])
@pytest.mark.parametrize(
    ("template", "prompt", "opening"),
    [
        (QWEN3_TEMPLATE, "[user]\nHello</s>\n[assistant]\n", "<think>\n"),
        (R1_TEMPLATE, "<s>[user]Hello[assistant]<think>\n", ""),
    ],
    ids=["qwen3", "r1"],
)
def test_the_tokens_sent_are_the_parents_prompt_and_prefix(owner, template, prompt, opening):
    tokenizer = byte_tokenizer(template)
    inline = f"{opening}One. Two.\n</think>\n\nUNSAT. Sure."
    prefixes = {
        Prefix(inline, len(opening) + 4, " Wait."): f"{opening}One.",
        Prefix(inline, len(inline) - 6, " Wait.", prompt=prompt): inline[:-6],
        Prefix("UNSAT. Sure.", 4, " Wait.", "One. Two.", "reasoning"): f"{opening}One.",
        Prefix("UNSAT. Sure.", 6, " Wait.", "One. Two."): inline[:-6],
    }
    with server_with(owner, tokenizer) as server:
        engine = backend(server, {"thinking": True}, concurrency=1)
        jobs = run(engine, *(Job(prefix=prefix) for prefix in prefixes))
    for job, body, kept in zip(jobs, server.requests, prefixes.values(), strict=True):
        assert tokenizer.decode(body["prompt"]) == f"{prompt}{kept} Wait."
        assert body["max_tokens"] == 512 - len(body["prompt"])
        assert body["skip_special_tokens"] is False
        assert (job.reply.finish.prompt, job.reply.finish.kept) == (prompt, kept)
        assert job.reply.response == " go on</think>SAT"


def test_the_kept_tokens_count_against_the_budget():
    prefix = Prefix("0123456789", 6)
    with server_with("vllm", byte_tokenizer()) as server:
        _, spent = run(backend(server), *(Job(prefix=prefix, max_tokens=n) for n in (10, 6)))
    assert [body["max_tokens"] for body in server.requests] == [4]
    assert (spent.reply.finish.reason, spent.reply.finish.kept) == ("length", "012345")


def test_an_older_sglang_gets_the_prefix_as_a_message_to_continue():
    with Server(lambda body: " on", [{"id": "m", "owned_by": "sglang"}]) as server:
        (job,) = run(backend(server), Job(prefix=Prefix("<think>One. Two.", 11, "!")))
        with pytest.raises(UserError, match="cannot be put back"):
            run(backend(server), Job(prefix=Prefix("SAT", 1, reasoning="One.")))
        rendered = Job(prefix=Prefix("SAT", 1, prompt="<|user|>Hello"))
        rendered.request.messages.clear()
        with pytest.raises(UserError, match="cannot be sent a rendered prompt"):
            run(backend(server), rendered)
    (body,) = server.requests
    assert body["messages"][-1] == {"role": "assistant", "content": "<think>One.!"}
    assert body["continue_final_message"] and job.reply.finish.kept == "<think>One."


@pytest.mark.parametrize("owner", ["someone", "system", "library", "vllm"])
def test_a_server_that_cannot_continue_is_refused_before_any_request(owner):
    server = Server(lambda body: "Fine.", [{"id": "m", "owned_by": owner}])
    with server, pytest.raises(UserError, match="cannot continue a reply"):
        run(backend(server, concurrency=1), Job(), Job(prefix=Prefix("One.", 2)))
    assert not server.requests


def test_a_servers_template_that_drops_the_system_prompt_is_refused():
    server = server_with("vllm", byte_tokenizer("{{ messages[-1].content }}"))
    with server, pytest.raises(UserError, match="drops the system prompt"):
        run(backend(server, {"system_prompt": "Be brief."}), Job())
    assert not server.requests
