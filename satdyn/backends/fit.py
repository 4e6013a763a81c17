"""Refuse a model that cannot fit in memory, before its weights are downloaded."""

import re

from satdyn.backends import hardware, weights
from satdyn.errors import UserError
from satdyn.settings import Model

# Beside the weights: activations, and a cache for at least a few rollouts.
_HEADROOM = 1.1
_GB = 1e9


def check(model: Model, device: str, dtype: str) -> None:
    size = _weight_bytes(model, dtype)
    memory = hardware.total_bytes(device)
    if size is None or size * _HEADROOM <= memory:
        return
    have = {"cuda": f"its {hardware.n_gpus()} visible GPU(s) have", "mps": "its GPU has"}.get(
        device, "it runs on the CPU here, which has"
    )
    lines = [
        f"{model.name} does not fit on this machine: it needs about {size * _HEADROOM / _GB:.3g} "
        f"GB of memory, and {have} {memory / _GB:.3g} GB. The ways out:",
        "  more GPUs: all that CUDA_VISIBLE_DEVICES shows are used",
        "  a server: backend=openai backend.base_url=http://HOST:8000/v1",
        "  a quantised checkpoint: model.id=ITS_ID model.quantization=awq (or gptq, fp8, ...)",
        "  a smaller model: model=smollm2-360m runs on a CPU",
        "To try all the same, add backend.check_fit=false.",
    ]
    if model.gated:
        lines.append(weights.gated_advice(model))
    raise UserError("\n".join(lines))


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
