"""A stand-in for vLLM's `AsyncLLM`, which behaves as that of vLLM 0.32 does in what we use.

`generate` adds the request when it is first iterated, and aborts it when it is closed or cancelled.
Outputs are cumulative unless DELTA is asked for. A dead engine fails every request.
"""

import asyncio
import enum
import sys
from dataclasses import dataclass, make_dataclass
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace


class VLLMError(Exception):
    pass


class VLLMValidationError(VLLMError):
    pass


class EngineGenerateError(VLLMError):
    pass


class EngineDeadError(VLLMError):
    pass


RequestOutputKind = enum.Enum("RequestOutputKind", "CUMULATIVE DELTA FINAL_ONLY")
_ARGUMENTS = {
    **dict.fromkeys(["model", "dtype", "quantization", "max_model_len", "disable_log_stats"]),
    **dict.fromkeys(["tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size"], 1),
    "max_num_seqs": 1024,
    "gpu_memory_utilization": None,
}
AsyncEngineArgs = make_dataclass("AsyncEngineArgs", [(k, object, v) for k, v in _ARGUMENTS.items()])


@dataclass
class SamplingParams:
    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0
    min_p: float = 0.0
    presence_penalty: float = 0.0
    repetition_penalty: float = 1.0
    max_tokens: int | None = 16
    seed: int | None = None
    skip_special_tokens: bool = True
    spaces_between_special_tokens: bool = True
    output_kind: RequestOutputKind = RequestOutputKind.CUMULATIVE
    structured_outputs: object = None

    def __post_init__(self):
        if self.temperature > 2:
            raise VLLMValidationError(f"temperature must be in [0, 2], got {self.temperature}.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise VLLMValidationError("max_tokens must be at least 1")


class Engine:
    """`script` maps prompt tokens to steps: the text of a token, an exception, or a 1-tuple with
    a finish reason."""

    def __init__(self, script, fails_to_load=None):
        self._script, self._fails_to_load = script, fails_to_load
        self.arguments = None
        self.requests, self.aborted, self.running = [], [], set()
        self.n_steps = self.n_shutdowns = 0
        self._dead = False

    def from_engine_args(self, arguments, usage_context):
        if self._fails_to_load:
            raise self._fails_to_load
        self.arguments = arguments
        self.vllm_config = SimpleNamespace(
            model_config=SimpleNamespace(
                max_model_len=arguments.max_model_len or 256,
                dtype="torch.bfloat16",
                get_diff_sampling_param=lambda: {"top_k": 7},
            ),
            scheduler_config=SimpleNamespace(max_num_seqs=arguments.max_num_seqs),
            parallel_config=SimpleNamespace(data_parallel_size=arguments.data_parallel_size),
        )
        return self

    async def generate(self, prompt, params, request_id):
        if self._dead:
            raise EngineDeadError
        self.requests.append((prompt["prompt_token_ids"], params))
        self.running.add(request_id)
        try:
            texts = []
            for step in [*self._script(prompt["prompt_token_ids"]), ("stop",)]:
                await asyncio.sleep(0)
                self.n_steps += 1
                self._dead |= isinstance(step, EngineDeadError)
                if self._dead:
                    raise EngineDeadError
                if isinstance(step, Exception):
                    raise EngineGenerateError from step
                # The token that ends a reply counts, and has no text.
                reason, text = (step[0], "") if isinstance(step, tuple) else (None, step)
                texts.append(text)
                reason = reason or ("length" if len(texts) == params.max_tokens else None)
                shown = texts[-1:] if params.output_kind is RequestOutputKind.DELTA else texts
                if reason or params.output_kind is not RequestOutputKind.FINAL_ONLY:
                    output = SimpleNamespace(
                        text="".join(shown), token_ids=[0] * len(shown), finish_reason=reason
                    )
                    yield SimpleNamespace(outputs=[output])
                if reason:
                    return
        except (asyncio.CancelledError, GeneratorExit):
            self.aborted.append(request_id)
            raise
        finally:
            self.running.discard(request_id)

    def shutdown(self, timeout=None):
        self.n_shutdowns += 1


def install(monkeypatch, engine):
    """Make `import vllm` give this engine."""
    modules = {
        "vllm": {"AsyncEngineArgs": AsyncEngineArgs, "__version__": "stand-in"},
        "vllm.exceptions": {"VLLMError": VLLMError},
        "vllm.inputs": {"tokens_input": lambda ids: {"type": "token", "prompt_token_ids": ids}},
        "vllm.sampling_params": {
            "RequestOutputKind": RequestOutputKind,
            "SamplingParams": SamplingParams,
            "StructuredOutputsParams": SimpleNamespace,
        },
        "vllm.usage.usage_lib": {"UsageContext": SimpleNamespace(LLM_CLASS="LLM_CLASS")},
        "vllm.v1.engine.async_llm": {"AsyncLLM": engine},
        "vllm.v1.engine.exceptions": {"EngineDeadError": EngineDeadError},
    }
    for name, members in modules.items():
        module = ModuleType(name)
        vars(module).update(members, __spec__=ModuleSpec(name, None))
        monkeypatch.setitem(sys.modules, name, module)
    return engine
