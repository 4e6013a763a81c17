"""transformers in this process, on CUDA, MPS or the CPU."""

import asyncio
import gc
import logging
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from satdyn.backends import weights
from satdyn.backends.contract import Backend, Finish, Piece, Receiver, Request
from satdyn.backends.local import common, hardware
from satdyn.backends.local.transformers.attention import pair_queries
from satdyn.backends.local.transformers.decoder import Decoder, Event, Row
from satdyn.backends.local.transformers.sampler import Sampler, SamplingParams
from satdyn.errors import UserError, first_line
from satdyn.settings import Model

log = logging.getLogger(__name__)

_BATCH_SIZES = {"cuda": 64, "mps": 32, "cpu": 32}
# Of the memory that the weights leave. The rest is for activations and other programs.
_CACHE_SHARE = 0.6
# Requests beyond the batch, so that a row is waiting when one ends.
_QUEUED = 2


class TransformersBackend(Backend):
    def __init__(self, model: Model, device: str, dtype: str, batch_size: int | None) -> None:
        self._model = model
        self._device = device
        self._dtype = dtype
        self._batch_size = batch_size or _BATCH_SIZES[device]
        self._decoder: Decoder | None = None

    def describe(self) -> str:
        spread = ", with the layers spread over them" if hardware.n_gpus() > 1 else ""
        devices = hardware.describe(self._device) + (spread if self._device == "cuda" else "")
        return (
            f"Backend: transformers in {self._dtype} on {devices}, "
            f"up to {self._batch_size} rollouts at once."
        )

    async def start(self) -> None:
        with common.interruptible():
            config = weights.config(self._model)
            _check_quantization(self._model, config)
            self._context = _context(self._model, config)
            self._tokenizer = common.load_tokenizer(self._model)
            folder = weights.fetch(self._model)
            # Measured before loading, since weights mapped from disk look like free memory.
            free = hardware.free_bytes(self._device)
            network = self._load(folder)
        if (self._device, self._dtype) == ("cpu", "bfloat16"):
            pair_queries(network)
        self._defaults = network.generation_config.to_dict()
        ends = (self._defaults.get("eos_token_id"), self._tokenizer.eos_token_id)
        self._decoder = Decoder(
            network,
            stops={token for end in ends for token in (end if isinstance(end, list) else [end])},
            max_rows=self._batch_size,
            max_bytes=_CACHE_SHARE * (free - network.get_memory_footprint()),
        )
        self.concurrency = self._decoder.max_rows + _QUEUED

    async def generate(self, request: Request, receive: Receiver) -> Finish:
        assert self._decoder is not None
        prompt = await common.render(request, self._tokenizer, self._model, self._context)
        if not prompt.max_tokens:
            return prompt.finish("length", 0)
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event] = asyncio.Queue()
        params = SamplingParams(**common.resolve_sampling(request.sampling, self._defaults))
        row = Row(
            tokens=list(prompt.tokens),
            max_length=len(prompt.tokens) + prompt.max_tokens,
            sampler=Sampler(params, request.seed, prompt.tokens),
            send=lambda event: loop.call_soon_threadsafe(events.put_nowait, event),
        )
        text, n_tokens = Detokenizer(self._tokenizer, after=prompt.tokens), 0
        self._decoder.add(row)
        try:
            while isinstance(event := await events.get(), int):
                text.tokens.append(event)
                n_tokens += 1
                self.tokens_made += 1
                # The decoder may be some tokens ahead. The text ends where it was stopped.
                if request.live and (piece := text.take()) and receive(Piece(piece)):
                    return prompt.finish("abort", n_tokens)
        finally:
            row.ended = True
        if isinstance(event, Exception):
            raise event
        if piece := text.take(last=True):
            receive(Piece(piece))
        # The token that ends a reply counts, as it does in the other engines.
        return prompt.finish(event, n_tokens + (event == "stop"))

    async def close(self) -> None:
        if self._decoder is not None:
            self._decoder.close()
            self._decoder = None
        gc.collect()
        torch.cuda.empty_cache()
        if torch.backends.mps.is_available():
            torch.mps.empty_cache()

    def made_with(self) -> dict[str, str]:
        return {
            "backend": "transformers",
            "transformers": transformers.__version__,
            "torch": str(torch.__version__),
            "device": self._device,
            "dtype": self._dtype,
        }

    def _load(self, folder: Path) -> Any:
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            network, report = transformers.AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=self._dtype,
                # "auto" spreads the layers over the visible GPUs.
                device_map="auto" if self._device == "cuda" else self._device,
                trust_remote_code=False,
                output_loading_info=True,
            )
        except Exception as error:
            raise UserError(f"Cannot load {self._model.id}: {first_line(error)}") from error
        if missing := sorted(report["missing_keys"]):
            raise UserError(
                f"{self._model.id} lacks {len(missing)} of its weights, such as {missing[0]}, "
                "which would be random. Use a whole checkpoint of a language model."
            )
        return network


class Detokenizer:
    """Tokens to text as they come. Special tokens are kept, as thinking markers may be such."""

    def __init__(self, tokenizer: Any, after: Sequence[int] = ()) -> None:
        # Enough of what came before to hold a whole character.
        self.tokens = list(after[-4:])
        self._decode = partial(tokenizer.decode, clean_up_tokenization_spaces=False)
        # A token's text depends on the one before, so the last piece is decoded again with it.
        self._previous, self._taken = 0, len(self.tokens)

    def take(self, last: bool = False) -> str:
        """The text that is new. A character whose bytes are not all there is held back."""
        old = self._decode(self.tokens[self._previous : self._taken])
        text = self._decode(self.tokens[self._previous :])
        if not last and (len(text) <= len(old) or text.endswith("\ufffd")):
            return ""
        self._previous, self._taken = self._taken, len(self.tokens)
        return text[len(old) :]


def _check_quantization(model: Model, config: dict[str, Any]) -> None:
    stored = (config.get("quantization_config") or {}).get("quant_method")
    if model.quantization not in (None, stored):
        raise UserError(
            f"model.quantization={model.quantization}, but the checkpoint {model.id} is "
            f"{stored or 'not quantised'}, and backend=transformers loads it as it is. Set "
            "model.id to a checkpoint of that kind, or use backend=vllm."
        )


def _context(model: Model, config: dict[str, Any]) -> int:
    own = config.get("max_position_embeddings") or config.get("n_positions")
    if not (own or model.context):
        raise UserError(f"{model.id} does not state its context. Add model.context=TOKENS.")
    if own and model.context and own < model.context:
        log.warning(f"{model.id} has a context of {own:,} tokens only, so that is the limit.")
    return min(filter(None, (own, model.context)))
