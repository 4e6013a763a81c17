"""The transformers backend against one plain batched `generate`, in useful tokens a second.

Both get the same prompts, sampling and precision. Arguments are overrides for `satdyn.run`.
"""

import sys
import time

import torch
from bench_backend import show, timed_run
from transformers import AutoModelForCausalLM, AutoTokenizer

from satdyn.backends import weights
from satdyn.study.records import Rollout

DEFAULTS = ["model=smollm2-135m", "level=1", "problems=32", "sampling.max_tokens=400"]


def plain_generate(rollouts: list[Rollout]) -> float:
    setup, made_with = rollouts[0].setup, rollouts[0].made_with
    assert setup is not None
    folder = weights.fetch(setup.model)
    tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
    network = AutoModelForCausalLM.from_pretrained(
        folder, dtype=made_with["dtype"], device_map=made_with["device"]
    )
    torch.manual_seed(0)
    start = time.perf_counter()
    prompts = [rollout.prompt for rollout in rollouts]
    inputs = tokenizer(prompts, return_tensors="pt", padding=True, add_special_tokens=False)
    outputs = network.generate(
        **inputs.to(network.device),
        do_sample=True,
        max_new_tokens=rollouts[0].max_tokens,
        **setup.sampling.model_dump(include={"temperature", "top_p", "top_k"}, exclude_none=True),
    )[:, inputs.input_ids.shape[1] :].cpu()
    seconds = time.perf_counter() - start
    # Useful are the tokens up to a row's first end token, and that one.
    ends = torch.isin(outputs, torch.tensor(network.generation_config.eos_token_id)).long()
    return int((ends.cumsum(1) == ends).sum()) / seconds


if __name__ == "__main__":
    run = timed_run(*DEFAULTS, *sys.argv[1:], "backend=transformers")
    baseline = plain_generate(run.rollouts)
    show("generate", baseline, baseline)
    show("satdyn", run.tokens_per_second, baseline)
