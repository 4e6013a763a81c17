"""The CPU that 2,000 streamed rollouts cost, against a bare aiohttp loop on the same streams.

The server is in this process and is not counted. It sends a token a chunk, as fast as it can.
"""

import argparse
import asyncio
import json
import tempfile
from pathlib import Path

from aiohttp import web
from benchmarking import cost_of

CONCURRENCY = 32
BARE_LOOP = """
import asyncio, json, sys
import aiohttp

url, output, n_rollouts, concurrency = sys.argv[1], sys.argv[2], *map(int, sys.argv[3:])

async def work(session, file, numbers):
    for number in numbers:
        message = {"role": "user", "content": "Is this formula satisfiable? " * 25}
        body = {"model": "m", "messages": [message], "stream": True, "seed": number}
        pieces = []
        async with session.post(url + "/chat/completions", json=body) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    for choice in json.loads(line[6:])["choices"]:
                        pieces.append(choice["delta"].get("content") or "")
        print(json.dumps({"request": body, "response": "".join(pieces)}), file=file, flush=True)

async def main():
    numbers = iter(range(n_rollouts))
    with open(output, "a") as file:
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(work(session, file, numbers) for _ in range(concurrency)))

asyncio.run(main())
"""


def stream_of(n_tokens: int) -> list[bytes]:
    words = [" Clause", " 2", " holds", ",", " so", " try", " x3", " =", " true", ".\n"]
    choices = [[{"index": 0, "delta": {"content": words[i % 10]}}] for i in range(n_tokens)]
    choices.append([{"index": 0, "delta": {}, "finish_reason": "stop"}])
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    chunks = [head | {"choices": choice} for choice in choices]
    chunks.append(head | {"choices": [], "usage": {"completion_tokens": n_tokens}})
    return [f"data: {data}\n\n".encode() for data in (*map(json.dumps, chunks), "[DONE]")]


async def measure(n_rollouts: int, n_tokens: int, folder: Path) -> tuple[float, float]:
    stream = stream_of(n_tokens)

    async def complete(request: web.Request) -> web.StreamResponse:
        await request.read()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for chunk in stream[:-1]:
            await response.write(chunk)
        await response.write_eof(stream[-1])
        return response

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    bare = ["-c", BARE_LOOP, url, folder / "bare.jsonl", n_rollouts, CONCURRENCY]
    ours = (
        f"-m satdyn.run model=qwen3-8b level=3 problems={n_rollouts // 4} samples=4 analyze=false "
        f"backend=openai backend.base_url={url} backend.concurrency={CONCURRENCY}"
    ).split()
    bare_cost = await asyncio.to_thread(cost_of, *bare)
    our_cost = await asyncio.to_thread(cost_of, *ours, f"study={folder / 'study'}")
    await runner.cleanup()
    return bare_cost.cpu, our_cost.cpu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rollouts", type=int, default=2000)
    parser.add_argument("--tokens", type=int, nargs="+", default=[20, 400], help="in each rollout")
    arguments = parser.parse_args()
    for n_tokens in arguments.tokens:
        with tempfile.TemporaryDirectory() as folder:
            bare, ours = asyncio.run(measure(arguments.rollouts, n_tokens, Path(folder)))
        print(
            f"{n_tokens:5} tokens a rollout: bare loop {bare:.2f} CPU s, satdyn {ours:.2f} CPU s  "
            f"{ours / bare:.2f}x"
        )
