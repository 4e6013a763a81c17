"""Refuse a model that cannot fit in memory, before its weights are downloaded."""

import logging
import re
from typing import Any

from satdyn.backends import weights
from satdyn.backends.local import hardware
from satdyn.errors import UserError
from satdyn.settings import Model

log = logging.getLogger(__name__)

# Beside the weights: activations, and a cache for at least a few rollouts.
_HEADROOM = 1.1
_GB = 1e9
_SLOW_ON_A_CPU = 8 * _GB


def check_fit(model: Model, device: str, dtype: str, n_gpus: int) -> None:
    """`n_gpus` is how many of the visible GPUs the weights are split over."""
    size = _weight_bytes(model, dtype)
    memory = hardware.total_bytes(device)
    if device == "cuda":
        memory = memory * n_gpus // hardware.n_gpus()
    if size is None:
        return
    if size * _HEADROOM <= memory:
        if device == "cpu" and size > _SLOW_ON_A_CPU:
            log.warning(
                f"{model.name} will run on the CPU, very slowly. model=smollm2-360m suits one."
            )
        return
    have = {
        "cuda": f"the GPUs that it can use ({n_gpus} of {hardware.n_gpus()} visible) have",
        "mps": "the GPU has",
        "cpu": "the CPU, on which it would run here, has",
    }[device]
    lines = [
        f"{model.name} does not fit on this machine: it needs about {size * _HEADROOM / _GB:.3g} "
        f"GB of memory, and {have} {memory / _GB:.3g} GB. The ways out:",
        "  more GPUs: it is split over those in CUDA_VISIBLE_DEVICES, best 2, 4 or 8",
        "  a server: backend=openai backend.base_url=http://HOST:8000/v1",
        "  a quantised checkpoint: model.id=ITS_ID model.quantization=awq (or gptq, fp8, ...)",
        "  a smaller model: model=smollm2-360m runs on a CPU",
        "To try all the same, add backend.check_fit=false.",
    ]
    if model.gated:
        lines.append(weights.gated_advice(model))
    raise UserError("\n".join(lines))


def tensor_parallel_size(config: dict[str, Any], n_gpus: int) -> int:
    """The most GPUs that share the heads evenly. A power of two, which the vocabulary needs."""
    heads = config.get("num_attention_heads") or 1
    kv_heads = config.get("num_key_value_heads") or heads
    return max(
        size
        for size in (2**power for power in range(n_gpus.bit_length()))
        if heads % size == 0 and (kv_heads % size == 0 or size % kv_heads == 0)
    )


def _weight_bytes(model: Model, dtype: str) -> float | None:
    """The weights' size once loaded, erring low. None where nothing tells."""
    # The files come first: `model.id` may name another checkpoint than `parameters` describes.
    if stored := weights.stored_bytes(model):
        try:
            config = weights.config(model)
        except UserError:  # gated: the hub shows the sizes, but no file
            config = {}
        if config.get("quantization_config"):
            return stored
        full = (config.get("dtype") or config.get("torch_dtype")) == "float32"
        n_parameters = stored / (4 if full else 2)
    elif model.parameters:
        n_parameters = model.parameters * 1e9
    else:
        return None
    if model.quantization:
        return n_parameters * (1 if re.search(r"(fp|int|w)8", model.quantization) else 0.5)
    return n_parameters * (4 if dtype == "float32" else 2)
