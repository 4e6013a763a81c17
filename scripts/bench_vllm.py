"""The vLLM backend against `LLM.generate`, in tokens a second, without and with a monitor.

All get the same prompts, sampling, seeds and engine arguments; the monitor only logs, so that it
saves no tokens. Arguments are overrides for `satdyn.run`, such as backend.engine.max_num_seqs=64.
"""

import os
import sys
import time

from bench_backend import show, timed_run
from omegaconf import OmegaConf

from satdyn.backends import weights
from satdyn.backends.local.settings import VllmSettings
from satdyn.backends.local.vllm import ENVIRONMENT
from satdyn.rollout.plan import RolloutSpec
from satdyn.study.records import Rollout

DEFAULTS = ["model=smollm2-135m", "level=1", "problems=32", "sampling.max_tokens=400"]


def plain_generate(rollouts: list[Rollout], settings: VllmSettings) -> float:
    os.environ.update(ENVIRONMENT | dict(os.environ))
    from vllm import LLM, SamplingParams

    setup = rollouts[0].setup
    assert setup is not None
    engine = LLM(str(weights.fetch(setup.model)), **settings.engine_arguments(setup.model))
    shared = setup.sampling.model_dump(exclude={"max_tokens"}, exclude_none=True)
    start = time.perf_counter()
    outputs = engine.generate(
        [rollout.prompt for rollout in rollouts],
        [SamplingParams(**shared, max_tokens=r.max_tokens, seed=seed_of(r)) for r in rollouts],
        tokenization_kwargs={"add_special_tokens": False},
        use_tqdm=False,
    )
    seconds = time.perf_counter() - start
    engine.llm_engine.engine_core.shutdown(timeout=30)
    return sum(len(output.outputs[0].token_ids) for output in outputs) / seconds


def seed_of(r: Rollout) -> int:
    return RolloutSpec(r.task, r.problem, r.condition, "", "", r.sample, r.seed).request_seed()


if __name__ == "__main__":
    overrides = [*DEFAULTS, *sys.argv[1:], "backend=vllm"]
    alone = timed_run(*overrides)
    watched = timed_run(*overrides, "monitor=loops", "on_flag=log")
    keys = [text.removeprefix("backend.") for text in overrides if text.startswith("backend.")]
    settings = VllmSettings.parse(OmegaConf.to_container(OmegaConf.from_dotlist(keys)))
    baseline = plain_generate(alone.rollouts, settings)
    show("LLM.generate", baseline, baseline)
    show("satdyn", alone.tokens_per_second, baseline)
    show("satdyn, with a monitor", watched.tokens_per_second, baseline)
