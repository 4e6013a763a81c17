"""How much memory a model needs: whether it fits, and how to split it over the GPUs."""

import logging
import re
from typing import Any, NamedTuple

from satdyn.backends import weights
from satdyn.backends.local import hardware
from satdyn.errors import UserError
from satdyn.settings import Model

log = logging.getLogger(__name__)

# Activations and the engine's own buffers, beside the weights.
_HEADROOM = 1.1
# The cache that a copy of the model should have, so that several long traces run together.
_ROOMY_CACHE_TOKENS = 131_072
_GB = 1e9
_SLOW_ON_A_CPU = 8 * _GB


class Footprint(NamedTuple):
    weight_bytes: float
    # The checkpoint's config.json. Empty where the hub does not show it.
    config: dict[str, Any]
    # Of one number in the cache.
    cache_item_bytes: int
    # The tokens of cache without which the engine cannot run.
    context: int

    def cache_bytes(self, n_tokens: int, tensor_parallel: int = 1) -> float:
        """2 (keys, values) × layers × key heads × head size × tokens, over all GPUs of one copy."""
        config = self.config
        heads = config.get("num_attention_heads") or 1
        head_size = config.get("head_dim") or (config.get("hidden_size") or 0) // heads
        # Each GPU holds at least one key head, or the whole of a latent cache.
        width = 2 * max(config.get("num_key_value_heads") or heads, tensor_parallel) * head_size
        if rank := config.get("kv_lora_rank"):
            width = tensor_parallel * (rank + (config.get("qk_rope_head_dim") or 0))
        window = config.get("sliding_window") if config.get("use_sliding_window", True) else None
        every_layer = "sliding_attention" if window else "full_attention"
        kinds = config.get("layer_types") or [every_layer] * (config.get("num_hidden_layers") or 0)
        # Linear layers keep a state of fixed size, which the headroom covers.
        positions = kinds.count("full_attention") * n_tokens
        positions += kinds.count("sliding_attention") * min(n_tokens, window or n_tokens)
        return positions * width * self.cache_item_bytes

    def total_bytes(self, n_tokens: int, tensor_parallel: int = 1) -> float:
        return self.weight_bytes * _HEADROOM + self.cache_bytes(n_tokens, tensor_parallel)


def footprint(model: Model, dtype: str, cache_dtype: str = "auto") -> Footprint:
    """Errs low, and counts 0 for what nothing tells."""
    try:
        config = weights.config(model)
    except UserError:  # gated: the hub shows the sizes, but no file
        config = {}
    item_bytes = 1 if "8" in cache_dtype else 4 if dtype == "float32" else 2
    context = model.context or config.get("max_position_embeddings") or 0
    return Footprint(_weight_bytes(model, config, dtype), config, item_bytes, context)


def check_fit(model: Model, needs: Footprint, device: str, n_gpus: int) -> None:
    """`n_gpus` is how many of the visible GPUs one copy of the model is split over."""
    memory = hardware.total_bytes(device)
    if device == "cuda":
        memory = memory * n_gpus // hardware.n_gpus()
    needed = needs.total_bytes(needs.context)
    if needed <= memory:
        if device == "cpu" and needs.weight_bytes > _SLOW_ON_A_CPU:
            log.warning(
                f"{model.name} will run on the CPU, very slowly. model=smollm2-360m suits one."
            )
        return
    have = {
        "cuda": f"the GPUs that it can use ({n_gpus} of {hardware.n_gpus()} visible) have",
        "mps": "the GPU has",
        "cpu": "the CPU, on which it would run here, has",
    }[device]
    cache = needs.cache_bytes(needs.context)
    share = f", {cache / _GB:.3g} of them for a cache of {needs.context:,} tokens" if cache else ""
    lines = [
        f"{model.name} does not fit on this machine: it needs about {needed / _GB:.3g} GB of "
        f"memory{share}, and {have} {memory / _GB:.3g} GB. The ways out:",
        "  more GPUs: it is split over those in CUDA_VISIBLE_DEVICES, best 2, 4 or 8",
        "  a server: backend=openai backend.base_url=http://HOST:8000/v1",
        "  a quantised checkpoint: model.id=ITS_ID model.quantization=awq (or gptq, fp8, ...)",
        "  a smaller model: model=smollm2-360m runs on a CPU",
        "To try all the same, add backend.check_fit=false.",
    ]
    if needed - cache < memory:
        lines.insert(1, "  a shorter context: model.context=TOKENS")
    if model.gated:
        lines.append(weights.gated_advice(model))
    raise UserError("\n".join(lines))


def tensor_parallel_sizes(config: dict[str, Any], n_gpus: int) -> list[int]:
    """The numbers of GPUs that share the heads evenly. Powers of two, for the vocabulary's sake."""
    sizes = [2**power for power in range(n_gpus.bit_length())]
    if not (heads := config.get("num_attention_heads")):
        return sizes
    kv_heads = config.get("num_key_value_heads") or heads
    return [n for n in sizes if heads % n == 0 and (kv_heads % n == 0 or n % kv_heads == 0)]


def least_tensor_parallel_size(needs: Footprint, n_gpus: int, gpu_bytes: float) -> int:
    """The fewest GPUs that leave a roomy cache, or else the most that can be used."""
    sizes = tensor_parallel_sizes(needs.config, n_gpus)
    n_tokens = max(needs.context, _ROOMY_CACHE_TOKENS)
    roomy = [n for n in sizes if needs.total_bytes(n_tokens, n) <= n * gpu_bytes]
    return roomy[0] if roomy and needs.weight_bytes else sizes[-1]


def _weight_bytes(model: Model, config: dict[str, Any], dtype: str) -> float:
    """The weights' size once loaded."""
    # The files come first: `model.id` may name another checkpoint than `parameters` describes.
    if stored := weights.stored_bytes(model):
        if config.get("quantization_config"):
            return stored
        full = (config.get("dtype") or config.get("torch_dtype")) == "float32"
        n_parameters = stored / (4 if full else 2)
    elif model.parameters:
        n_parameters = model.parameters * 1e9
    else:
        return 0
    if model.quantization:
        return n_parameters * (1 if re.search(r"(fp|int|w)8", model.quantization) else 0.5)
    return n_parameters * (4 if dtype == "float32" else 2)
