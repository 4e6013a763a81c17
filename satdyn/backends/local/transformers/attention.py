"""Faster decoding in bfloat16 on a CPU, for models whose heads share no keys.

There torch attends with a lone query far more slowly than with two, so it is given the same one
twice. Where heads share keys, transformers already hands it several queries at once.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "sdpa_paired"


def pair_queries(network: Any) -> None:
    config = network.config
    unshared = getattr(config, "num_key_value_heads", 0) == getattr(
        config, "num_attention_heads", 1
    )
    if unshared and config._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, sdpa_mask)
        network.set_attn_implementation(_NAME)


def _attend(module: Any, query: torch.Tensor, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
    if query.shape[2] > 1:
        return sdpa_attention_forward(module, query, *args, **kwargs)
    pair = query.repeat(1, 1, 2, 1)
    output, _ = sdpa_attention_forward(module, pair, *args, **kwargs | {"is_causal": False})
    return output[:, :1].contiguous(), None
