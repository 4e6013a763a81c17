"""The settings of the backends that load the weights themselves."""

import logging
import math
from importlib.util import find_spec
from typing import Any, Literal

from pydantic import Field, field_validator

from satdyn.backends import weights
from satdyn.backends.contract import Backend, BackendSettings, flatten
from satdyn.backends.local import hardware, memory
from satdyn.errors import UserError
from satdyn.settings import Model

log = logging.getLogger(__name__)

# Engine arguments that the run decides, with the key that sets each.
_SET_BY_THE_RUN = {
    "model": "model.id",
    "revision": "model.revision",
    "quantization": "model.quantization",
    "max_model_len": "model.context",
    "dtype": "backend.dtype",
    "seed": "seed",
    "hf_token": "HF_TOKEN in the environment",
}
# Engine arguments that change the distribution of the text, not just how fast it comes.
_CHANGE_THE_TEXT = {
    "code_revision",
    "disable_sliding_window",
    "generation_config",
    "hf_config_path",
    "hf_overrides",
    "kv_cache_dtype",
    "kv_cache_dtype_skip_layers",
    "kv_sharing_fast_prefill",
    "logits_processors",
    "masked_token_ids",
    "mamba_cache_dtype",
    "mamba_ssm_cache_dtype",
    "model_class_overrides",
    "model_weights",
    "override_generation_config",
    "quantization_config",
    "reasoning_config",
    "reasoning_parser",
    "structured_outputs_config",
    "tokenizer",
    "tokenizer_mode",
    "tokenizer_revision",
    "watermark_config",
}
_PARALLEL = ("tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size")
# With these, weights may lie in memory that this machine's GPUs do not show.
_MEMORY_ELSEWHERE = {"cpu_offload_gb", "distributed_executor_backend", "nnodes"}
# Rollouts that each copy of the model decodes together. vLLM's default suits short replies, and is
# more than a model with linear attention has states for.
_BATCH, _HYBRID_BATCH = 128, 64
# transformers grows its cache as it goes, so it needs no whole context to be of use.
_LEAST_CACHE_TOKENS = 8192


class LocalSettings(BackendSettings):
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    check_fit: bool = True

    def identity_settings(self) -> dict[str, Any]:
        return {} if self.dtype == "auto" else {"dtype": self.dtype}

    def revision(self, model: Model) -> str:
        return weights.revision(model)

    def prefetch(self, model: Model) -> None:
        weights.fetch(model)


class TransformersSettings(LocalSettings):
    name: str = "transformers"
    device: Literal["auto", "cuda", "mps", "cpu"] = "auto"
    batch_size: int | None = Field(default=None, ge=1, le=4096)

    def check(self, model: Model) -> None:
        device = hardware.device(self.device)
        if device == "cuda":
            hardware.gpus()
        if self.check_fit:
            needs = memory.footprint(model, hardware.dtype(device, self.dtype))
            needs = needs._replace(context=min(needs.context, _LEAST_CACHE_TOKENS))
            memory.check_fit(model, needs, device, hardware.n_gpus())

    def open(self, model: Model) -> Backend:
        from satdyn.backends.local.transformers.backend import TransformersBackend

        device = hardware.device(self.device)
        dtype = hardware.dtype(device, self.dtype)
        return TransformersBackend(model, device, dtype, self.batch_size)


class VllmSettings(LocalSettings):
    name: str = "vllm"
    engine: dict[str, Any] = Field(default_factory=dict)
    concurrency: int | None = Field(default=None, ge=1, le=10_000)

    @field_validator("engine")
    @classmethod
    def _check_engine(cls, engine: dict[str, Any]) -> dict[str, Any]:
        for argument, key in _SET_BY_THE_RUN.items():
            if argument in engine:
                raise ValueError(f"{argument} is not passed on. Set {key} instead.")
        for key in _PARALLEL:
            if not isinstance(engine.get(key) or 1, int):
                raise ValueError(f"{key} must be a whole number.")
        return engine

    def identity_settings(self) -> dict[str, Any]:
        chosen = {key: value for key, value in self.engine.items() if key in _CHANGE_THE_TEXT}
        if self.engine.get("load_format") == "dummy":  # random weights
            chosen["load_format"] = "dummy"
        return super().identity_settings() | flatten(chosen, "engine.")

    def check(self, model: Model) -> None:
        if not find_spec("vllm"):
            raise UserError(
                "vLLM is not installed. On a machine with a GPU, run `scripts/setup vllm` or "
                "pip install '.[vllm]' in the checkout. Elsewhere use backend=transformers."
            )
        n_gpus = len(hardware.gpus())
        if self.check_fit and not _MEMORY_ELSEWHERE & set(self.engine):
            needs = self._footprint(model)
            sizes = self._parallel_sizes(needs)
            used = sizes["tensor_parallel_size"] * sizes["pipeline_parallel_size"]
            if self.engine.get("enable_expert_parallel"):
                used = n_gpus
            memory.check_fit(model, needs, "cuda" if n_gpus else "cpu", min(used, n_gpus))

    def engine_arguments(self, model: Model) -> dict[str, Any]:
        """All but the folder of the weights, which may still have to be downloaded."""
        needs = self._footprint(model)
        ours = {
            "dtype": self.dtype,
            "quantization": model.quantization,
            "max_model_len": model.context,
            "disable_log_stats": True,
        }
        if hardware.n_gpus():
            hybrid = "linear_attention" in (needs.config.get("layer_types") or ())
            ours["max_num_seqs"] = _HYBRID_BATCH if hybrid else _BATCH
        return ours | self.engine | self._parallel_sizes(needs)

    def _footprint(self, model: Model) -> memory.Footprint:
        return memory.footprint(model, self.dtype, str(self.engine.get("kv_cache_dtype")))

    def _parallel_sizes(self, needs: memory.Footprint) -> dict[str, int]:
        """The user's, else the least tensor parallelism that serves, and copies on the rest."""
        tensor, pipeline, data = (self.engine.get(key) for key in _PARALLEL)
        spare = hardware.n_gpus() // math.prod(filter(None, (tensor, pipeline, data)))
        if data or _MEMORY_ELSEWHERE & set(self.engine):
            tensor = tensor or memory.tensor_parallel_sizes(needs.config, max(spare, 1))[-1]
        elif tensor:
            data = spare
        elif spare > 1:
            usable = self.engine.get("gpu_memory_utilization") or 1
            gpu_bytes = usable * min(gpu.total_memory for gpu in hardware.gpus())
            # Each stage of a pipeline holds its share of the layers.
            tensor = memory.least_tensor_parallel_size(needs, spare, gpu_bytes * (pipeline or 1))
            data = spare // tensor
        return dict(zip(_PARALLEL, (tensor or 1, pipeline or 1, data or 1), strict=True))

    def open(self, model: Model) -> Backend:
        from satdyn.backends.local.vllm import VllmBackend

        return VllmBackend(model, self.engine_arguments(model), self.concurrency)


class AutoSettings(VllmSettings, TransformersSettings):
    """vLLM where it is installed and sees a GPU, else transformers."""

    name: str = "auto"

    def check(self, model: Model) -> None:
        self._chosen().check(model)

    def open(self, model: Model) -> Backend:
        chosen = self._chosen()
        if self.device in ("auto", "cuda") and hardware.n_gpus() and not find_spec("vllm"):
            log.warning(
                "vLLM is not installed, so transformers runs the model, which on a GPU is many "
                "times slower. `scripts/setup vllm` or pip install '.[vllm]' adds it."
            )
        return chosen.open(model)

    def _chosen(self) -> LocalSettings:
        on_gpu = self.device in ("auto", "cuda") and find_spec("vllm") and hardware.n_gpus()
        kind = VllmSettings if on_gpu else TransformersSettings
        given = self.model_dump(exclude_defaults=True, exclude={"name"})
        if unused := sorted(set(given) - set(kind.model_fields)):
            raise UserError(
                f"backend=auto chose {kind().name} here, which has no backend.{unused[0]}. "
                "Leave that key out, or name the backend that you mean."
            )
        return kind(**given)
