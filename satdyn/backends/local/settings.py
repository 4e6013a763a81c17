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
        if self.check_fit:
            memory.check_fit(model, device, hardware.dtype(device, self.dtype), hardware.n_gpus())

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
        # With these, weights may lie in memory that this machine's GPUs do not show.
        elsewhere = {"cpu_offload_gb", "distributed_executor_backend", "nnodes"} & set(self.engine)
        if self.check_fit and not elsewhere:
            device = "cuda" if hardware.n_gpus() else "cpu"
            dtype = "bfloat16" if self.dtype == "auto" else self.dtype
            memory.check_fit(model, device, dtype, hardware.n_gpus())
            sizes = self.parallel_sizes(model)
            used = sizes["tensor_parallel_size"] * sizes["pipeline_parallel_size"]
            if used < hardware.n_gpus() and not self.engine.get("enable_expert_parallel"):
                memory.check_fit(model, device, dtype, used)

    def parallel_sizes(self, model: Model) -> dict[str, int]:
        """As the user set them; by default, tensor parallelism over as many GPUs as can be."""
        sizes = {key: self.engine.get(key) or 1 for key in _PARALLEL}
        spare = hardware.n_gpus() // math.prod(sizes.values())
        if spare > 1 and not self.engine.get("tensor_parallel_size"):
            config = weights.config(model)
            sizes["tensor_parallel_size"] = memory.tensor_parallel_size(config, spare)
        return sizes

    def engine_arguments(self, model: Model) -> dict[str, Any]:
        """All but the folder of the weights, which may still have to be downloaded."""
        parallel = self.parallel_sizes(model)
        if math.prod(parallel.values()) < hardware.n_gpus():
            used = parallel["tensor_parallel_size"] * parallel["pipeline_parallel_size"]
            log.warning(
                f"Not all {hardware.n_gpus()} GPUs are used, as {model.name} is split over {used}. "
                "backend.engine.pipeline_parallel_size or data_parallel_size can use the others."
            )
        ours = {
            "dtype": self.dtype,
            "quantization": model.quantization,
            "max_model_len": model.context,
            "disable_log_stats": True,
        }
        return ours | self.engine | parallel

    def open(self, model: Model) -> Backend:
        from satdyn.backends.local.vllm import VllmBackend

        return VllmBackend(model, self.engine_arguments(model), self.concurrency)


class AutoSettings(VllmSettings, TransformersSettings):
    """vLLM where it is installed and sees a GPU, else transformers."""

    name: str = "auto"

    def check(self, model: Model) -> None:
        self._chosen().check(model)

    def open(self, model: Model) -> Backend:
        return self._chosen().open(model)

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
