"""Draw the next token of each row, from the row's own seed. The steps are in vLLM's order."""

import math
import random
from dataclasses import dataclass

import torch
from torch import Tensor

from satdyn.errors import UserError

_IN_PROMPT, _IN_OUTPUT = 1, 2
# Sorting the vocabulary can cost more than the model, and the nucleus is nearly always small.
_FIRST_CANDIDATES = 128


@dataclass(frozen=True, slots=True)
class SamplingParams:
    temperature: float
    top_p: float
    top_k: int
    min_p: float
    presence_penalty: float
    repetition_penalty: float


class Sampler:
    """One row's random numbers, and its memory of the tokens so far."""

    def __init__(self, params: SamplingParams, seed: int, prompt: list[int]) -> None:
        self.params = params
        self.random = random.Random(seed)
        self._prompt = prompt
        self._seen: Tensor | None = None

    def seen(self, logits: Tensor) -> Tensor:
        if self._seen is None:
            self._seen = logits.new_zeros(logits.shape[-1], dtype=torch.int8)
            self._seen[self._prompt] = _IN_PROMPT
        return self._seen

    def note(self, token: int) -> None:
        if self._seen is not None:
            self._seen[token] = _IN_OUTPUT


def sample(logits: Tensor, samplers: list[Sampler]) -> list[int]:
    """One token for each row of `logits` (rows × vocabulary)."""
    tokens = [0] * len(samplers)
    for params in {sampler.params for sampler in samplers}:
        rows = [row for row, sampler in enumerate(samplers) if sampler.params == params]
        drawn = _draw(logits[rows].float(), params, [samplers[row] for row in rows])
        for row, token in zip(rows, drawn, strict=True):
            tokens[row] = token
            samplers[row].note(token)
    return tokens


def _draw(logits: Tensor, params: SamplingParams, samplers: list[Sampler]) -> list[int]:
    if params.presence_penalty or params.repetition_penalty != 1:
        seen = torch.stack([sampler.seen(logits) for sampler in samplers])
        lowered = torch.where(
            logits > 0, logits / params.repetition_penalty, logits * params.repetition_penalty
        )
        logits = torch.where(seen > 0, lowered, logits)
        logits -= params.presence_penalty * (seen == _IN_OUTPUT)
    best = logits.amax(-1, keepdim=True)
    if not best.isfinite().all():
        raise UserError(
            "The model's output overflows in this precision. Add backend.dtype=float32."
        )
    if params.temperature == 0:
        return logits.argmax(-1).tolist()
    logits = (logits - best) / params.temperature
    if params.min_p:
        logits = logits.masked_fill(logits < math.log(params.min_p), -math.inf)
    shares, candidates = _candidates(logits, params)
    if params.top_p < 1:
        shares = shares.masked_fill(shares.cumsum(-1) - shares >= params.top_p, 0)
    # Inverse transform sampling. With the point in (0, total], a share of 0 is never drawn.
    cumulative = shares.cumsum(-1)
    points = cumulative.new_tensor([[1 - sampler.random.random()] for sampler in samplers])
    places = torch.searchsorted(cumulative, points * cumulative[:, -1:])
    return (places if candidates is None else candidates.gather(-1, places))[:, 0].tolist()


def _candidates(logits: Tensor, params: SamplingParams) -> tuple[Tensor, Tensor | None]:
    """Falling probabilities that cover the nucleus, and their tokens. None: all, unsorted."""
    size = logits.shape[-1]
    if params.top_k > 0:
        top, tokens = logits.topk(min(params.top_k, size))
        return top.softmax(-1), tokens
    shares = logits.softmax(-1)
    if params.top_p == 1:
        return shares, None
    n = _FIRST_CANDIDATES
    while True:
        top, tokens = shares.topk(min(n, size))
        if n >= size or top.sum(-1).min() >= params.top_p:
            return top, tokens
        n *= 16
