"""Move rows between transformers' caches. Rows are padded on the left, so their ends line up."""

from typing import Any

import torch
from transformers import cache_utils
from transformers.cache_utils import DynamicCache, DynamicLayer

# Positions kept free after the last one.
SPARE = 64


class _BufferedLayer(DynamicLayer):
    """Writes new positions into spare room, where DynamicLayer copies the cache at every step."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor, width: int) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self._buffers = keys, values
        self.keys, self.values = keys[:, :, :width], values[:, :, :width]

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.keys.shape[2]
        end = start + keys.shape[2]
        if end > self._buffers[0].shape[2]:
            grow = (0, 0, 0, end - start + SPARE)
            pad = torch.nn.functional.pad
            self._buffers = pad(self.keys, grow), pad(self.values, grow)
        self.keys, self.values = (buffer[:, :, :end] for buffer in self._buffers)
        self.keys[:, :, start:], self.values[:, :, start:] = keys, values
        return self.keys, self.values


_STATES = ("conv_states", "recurrent_states")
_KNOWN_LAYERS = (
    DynamicLayer,
    cache_utils.DynamicSlidingWindowLayer,
    cache_utils.LinearAttentionLayer,
    cache_utils.LinearAttentionAndFullAttentionLayer,
)


def can_regroup(cache: Any) -> bool:
    """False for a cache with state that `regroup` does not know. Its rows must run one by one."""
    return type(cache) is DynamicCache and all(
        type(layer) in _KNOWN_LAYERS
        and all(isinstance(getattr(layer, name, {}), dict) for name in _STATES)
        for layer in cache.layers
    )


def sizes(cache: Any) -> tuple[int, int]:
    """Of a cache with one row and position: the bytes of a row, and those of each position."""
    states = [
        state
        for layer in cache.layers
        for name in _STATES
        for state in getattr(layer, name, {}).values()
    ]
    pairs = [getattr(layer, name, None) for layer in cache.layers for name in ("keys", "values")]
    row, position = (sum(t.nbytes for t in group if t is not None) for group in (states, pairs))
    return row, position


def regroup(rows: list[tuple[Any, int]], width: int) -> Any:
    """One cache of the given (cache, row) pairs, `width` positions wide. It uses those caches up.

    Layers are replaced one at a time, so that memory never holds two whole caches.
    """
    target = rows[0][0]
    for depth, layer in enumerate(target.layers):
        sources = [(cache.layers[depth], row) for cache, row in rows]
        for name in _STATES:
            for key, state in getattr(layer, name, {}).items():
                if state is not None:
                    moved = [getattr(source, name)[key][row] for source, row in sources]
                    getattr(layer, name)[key] = torch.stack(moved)
        if getattr(layer, "keys", None) is not None:
            keys = [source.keys[row] for source, row in sources]
            values = [source.values[row] for source, row in sources]
            if type(layer) in (DynamicLayer, _BufferedLayer):
                buffers = _align(keys, width, SPARE), _align(values, width, SPARE)
                layer = _BufferedLayer(*buffers, width)
            else:
                kept = min(width, layer.sliding_window - 1) if layer.is_sliding else width
                layer.keys, layer.values = _align(keys, kept), _align(values, kept)
                if layer.is_sliding:
                    layer.cumulative_length = width
        for cache, _ in rows:
            cache.layers[depth] = layer
    return target


def _align(rows: list[torch.Tensor], width: int, spare: int = 0) -> torch.Tensor:
    """Stack the last `width` positions of each (heads × positions × size) row."""
    heads, _, size = rows[0].shape
    aligned = rows[0].new_zeros(len(rows), heads, width + spare, size)
    for place, row in zip(aligned, rows, strict=True):
        n = min(width, row.shape[1])
        place[:, width - n : width] = row[:, -n:]
    return aligned
