"""A scripted server that can continue a reply, as vLLM's does. Its tokens are characters."""

from tests.server import Reply, Server

QWEN3 = "<|user|>{}<|assistant|>\n"
R1 = "<|user|>{}<|assistant|><think>\n"


def continuing(write, template=QWEN3):
    """`write(prompt, so_far, seed)` gives what follows `so_far`, as a text or a Reply."""
    before, after = template.split("{}")

    def render(body):
        return template.format(body["messages"][-1]["content"])

    def script(body):
        text = sent(body) if "prompt" in body else render(body)
        prompt, _, so_far = text.removeprefix(before).partition(after)
        reply = write(prompt, so_far, body["seed"])
        return reply if isinstance(reply, Reply) else Reply(reply, piece_size=1)

    routes = {
        "/tokenize": lambda body: {"tokens": list(map(ord, body.get("prompt") or render(body)))},
        "/detokenize": lambda body: {"prompt": "".join(map(chr, body["tokens"]))},
    }
    entry = {"id": "scripted", "owned_by": "vllm", "max_model_len": 100_000}
    return Server(script, [entry], routes=routes)


def sent(body):
    """The text of a request that continues a reply."""
    return "".join(map(chr, body["prompt"]))
