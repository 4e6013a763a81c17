"""A scripted server that can continue a reply, as vLLM's does. Its tokens are characters."""

import random

from tests.scripted import brute_force, claim_sat, clauses_of
from tests.server import Reply, Server

QWEN3 = "<|user|>{}<|assistant|>\n"
R1 = "<|user|>{}<|assistant|><think>\n"
_FILLER = [f"This is thought {word}." for word in ("one", "two", "three", "five", "six", "seven")]


def continuing(write, template=QWEN3):
    """`write(prompt, so_far, seed)` gives what follows `so_far`, as a text or a Reply."""
    before, after = template.split("{}")

    def render(body):
        return template.format(" ".join(turn["content"] for turn in body["messages"]))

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


def reasoner(planted):
    """Writes eight sentences, and in half its traces the fourth misquotes a clause.

    Where an effect is `planted`, that slip makes the answer wrong unless feedback names it.
    Otherwise a coin decides, whatever came before.
    """

    def write(prompt, so_far, seed):
        rng, clauses = random.Random(seed), clauses_of(prompt)
        quoted = [-literal for literal in clauses[0]] if rng.random() < 0.5 else clauses[0]
        lines = [*_FILLER[:3], _quote(quoted), *_FILLER[3:]]
        n_written = sum(not line.startswith("Wait") for line in so_far.splitlines())
        text = "\n" * bool(so_far) + "".join(f"{line}\n" for line in lines[n_written:])
        slipped = _quote(clauses[0]) not in so_far + text and "mistake" not in so_far
        right = not slipped if planted else rng.random() < 0.5
        solution = brute_force(clauses)
        if right == (solution is None):
            return Reply(f"{text}Final answer: UNSAT")
        return Reply(text + claim_sat(solution or [1, 2, 3]).replace("\n", "; "))

    return write


def _quote(clause):
    return f"C1 is ({' OR '.join(f'NOT x{-x}' if x < 0 else f'x{x}' for x in clause)})."
