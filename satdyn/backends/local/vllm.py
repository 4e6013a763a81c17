"""vLLM in this process, with continuous batching."""

import dataclasses
import difflib
import gc
import math
import os
from contextlib import aclosing, suppress
from importlib.metadata import version
from multiprocessing import resource_tracker
from typing import Any

import psutil

from satdyn.backends import weights
from satdyn.backends.contract import Backend, Finish, Piece, Receiver, Request, RequestFailed
from satdyn.backends.local import common, hardware
from satdyn.errors import UserError, first_line
from satdyn.settings import Model

# vLLM reads these as it is imported, so it is imported only after them. The user's values win.
ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_LOGGING_LEVEL": "WARNING",
    # This process has threads, and has asked CUDA about the GPUs: a fork would be unsafe.
    "VLLM_WORKER_MULTIPROC_METHOD": "spawn",
}
# By default vLLM kills its workers after five seconds, which leaks their shared memory.
_SHUTDOWN_SECONDS = 30
_KILL_SECONDS = 5
_PARALLEL = ("tensor", "pipeline", "data")


class VllmBackend(Backend):
    def __init__(self, model: Model, arguments: dict[str, Any], concurrency: int | None) -> None:
        self._model = model
        self._arguments = arguments
        self._concurrency = concurrency
        self._engine: Any = None
        self._processes: set[psutil.Process] = set()

    def describe(self) -> str:
        if not hardware.n_gpus():
            return "Backend: vLLM on the CPU."
        sizes = {kind: self._arguments[f"{kind}_parallel_size"] for kind in _PARALLEL}
        split = ", ".join(f"{kind} parallel {size}" for kind, size in sizes.items())
        idle = hardware.n_gpus() - math.prod(sizes.values())
        unused = f"; {idle} of the GPUs are not used" if idle > 0 else ""
        return f"Backend: vLLM on {hardware.describe('cuda')}; {split}{unused}."

    async def start(self) -> None:
        for name, value in ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        # Python's own helper outlives every engine, so it must not count as this one's.
        resource_tracker.ensure_running()
        before = _descendants()
        try:
            with common.interruptible():
                self._engine = self._load()
        finally:
            # Noted now, since the workers of an engine that has died are no longer our descendants.
            self._processes = _descendants() - before
        config = self._engine.vllm_config
        self._context = config.model_config.max_model_len
        self._dtype = str(config.model_config.dtype).removeprefix("torch.")
        self._defaults = config.model_config.get_diff_sampling_param()
        batch, copies = (
            config.scheduler_config.max_num_seqs,
            config.parallel_config.data_parallel_size,
        )
        # One copy gets a queue, so that no slot waits for us. Several get none: vLLM deals a
        # request out as it arrives, and one copy would end with the long traces.
        self.concurrency = self._concurrency or (2 * batch if copies == 1 else copies * batch)

    async def generate(self, request: Request, receive: Receiver) -> Finish:
        from vllm.exceptions import VLLMError
        from vllm.inputs import tokens_input
        from vllm.v1.engine.exceptions import EngineDeadError

        prompt = await common.render(request, self._tokenizer, self._model, self._context)
        if not prompt.max_tokens:
            return prompt.finish("length", 0)
        try:
            sampling = self._sampling(request, prompt.max_tokens)
        except (VLLMError, ValueError) as error:
            raise UserError(f"vLLM refuses the sampling settings: {error}") from None
        outputs = self._engine.generate(tokens_input(prompt.tokens), sampling, request.id)
        n_tokens, reason = 0, None
        try:
            # Closing vLLM's generator aborts its request.
            async with aclosing(outputs):
                async for output in outputs:
                    delta = output.outputs[0]
                    n_tokens += len(delta.token_ids)
                    self.tokens_made += len(delta.token_ids)
                    reason = delta.finish_reason
                    if delta.text and receive(Piece(delta.text)):
                        return prompt.finish("abort", n_tokens)
        except EngineDeadError:
            raise UserError(
                "vLLM's engine died; its log above says why. The same command goes on from here."
            ) from None
        except VLLMError as error:
            raise RequestFailed(f"vLLM: {first_line(error.__cause__ or error)}") from None
        if reason not in ("stop", "length", "repetition"):
            raise RequestFailed(f"vLLM ended the reply with the reason {reason}")
        return prompt.finish(reason, n_tokens)

    async def close(self) -> None:
        engine, self._engine = self._engine, None
        try:
            if engine is not None:
                # The weights are in the engine's own processes, which this ends.
                engine.shutdown(timeout=_SHUTDOWN_SECONDS)
        finally:
            _kill(self._processes)
        del engine
        gc.collect()

    def made_with(self) -> dict[str, str]:
        import vllm

        versions = {name: version(name) for name in ("torch", "transformers")}
        return {"backend": "vllm", "vllm": vllm.__version__, **versions, "dtype": self._dtype}

    def _load(self) -> Any:
        from vllm import AsyncEngineArgs
        from vllm.usage.usage_lib import UsageContext
        from vllm.v1.engine.async_llm import AsyncLLM

        _check_names(self._arguments, [f.name for f in dataclasses.fields(AsyncEngineArgs)])
        self._tokenizer = common.load_tokenizer(
            self._model,
            source=self._arguments.get("tokenizer"),
            trust_remote_code=bool(self._arguments.get("trust_remote_code")),
        )
        # vLLM gets a folder, so that it needs no network.
        arguments = {"model": str(weights.fetch(self._model))} | self._arguments
        try:
            # The usage context picks batch limits, and this one those for throughput.
            return AsyncLLM.from_engine_args(
                AsyncEngineArgs(**arguments), usage_context=UsageContext.LLM_CLASS
            )
        except Exception as error:
            raise UserError(
                f"vLLM cannot load {self._model.id}: {str(error).strip()}\n"
                "If memory is short, lower model.context or use more GPUs. On a shared GPU, set "
                "backend.engine.gpu_memory_utilization."
            ) from error

    def _sampling(self, request: Request, max_tokens: int) -> Any:
        from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

        return SamplingParams(
            **common.resolve_sampling(request.sampling, self._defaults),
            max_tokens=max_tokens,
            seed=request.seed,
            # Thinking markers may be special tokens.
            skip_special_tokens=False,
            spaces_between_special_tokens=False,
            output_kind=RequestOutputKind.DELTA,
            structured_outputs=request.schema and StructuredOutputsParams(json=request.schema),
        )


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _kill(processes: set[psutil.Process]) -> None:
    """End those that are left, and wait until their memory is free. psutil knows a reused id."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(processes, timeout=_KILL_SECONDS)


def _check_names(given: dict[str, Any], known: list[str]) -> None:
    for name in given:
        if name not in known:
            close = "".join(
                f" Did you mean {c}?" for c in difflib.get_close_matches(name, known, 1)
            )
            raise UserError(f"backend.engine.{name} is not an engine argument of vLLM.{close}")
