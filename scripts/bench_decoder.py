"""What paired queries and the buffered cache each save in a decoding step on one CPU thread.

The model is two layers of SmolLM2-1.7B's shape, with random weights in bfloat16.
"""

import statistics
import time

import torch
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache

from satdyn.backends.local.transformers import kv_cache
from satdyn.backends.local.transformers.attention import pair_queries

ROWS, WIDTH, STEPS = 16, 600, 15
SHAPE = {"hidden_size": 2048, "intermediate_size": 8192, "num_attention_heads": 32}


@torch.inference_mode()
def step_seconds(paired: bool = True, buffered: bool = True) -> float:
    config = AutoConfig.for_model("llama", vocab_size=256, num_hidden_layers=2, **SHAPE)
    network = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    if paired:
        pair_queries(network)
    cache = DynamicCache(config=config)
    for layer in cache.layers:
        layer.update(*torch.rand(2, ROWS, 32, WIDTH, 64, dtype=torch.bfloat16))
    if buffered:
        cache = kv_cache.regroup([(cache, row) for row in range(ROWS)], WIDTH)
    tokens, seconds = torch.zeros(ROWS, 1, dtype=torch.long), []
    for step in range(STEPS):
        mask = torch.ones(ROWS, WIDTH + step + 1, dtype=torch.long)
        mask[:, 0] = 0  # as in the decoder, where every row has some padding
        start = time.process_time()
        network(tokens, attention_mask=mask, cache=cache)
        seconds.append(time.process_time() - start)
    return statistics.median(seconds)


if __name__ == "__main__":
    torch.set_num_threads(1)
    both = step_seconds()
    print(f"without paired queries      {step_seconds(paired=False) / both:.2f}x the CPU time")
    print(f"without the buffered cache  {step_seconds(buffered=False) / both:.2f}x the CPU time")
