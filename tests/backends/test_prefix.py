import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from satdyn.backends.contract import Prefix
from satdyn.backends.prefix import encode_prefix
from satdyn.errors import UserError

TEXT = "So x1 is true.\n\nThen x2 is false. Wait, é∨¬ holds.\n\nSo it is SAT."
PLAIN, OPENED = "[assistant]\n", "[assistant]<think>\n"


def trained(pre_tokenizer, decoder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizer, decoder
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=300, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([TEXT] * 3, trainer)
    tokenizer.add_tokens(["<think>", "</think>"])
    return tokenizer


BYTES = trained(pre_tokenizers.ByteLevel(False, use_regex=False), decoders.ByteLevel())
# As in SentencePiece, a text gets a space before it.
SPACED = trained(pre_tokenizers.Metaspace(prepend_scheme="first"), decoders.Metaspace("▁", "never"))


def encoded(prefix, prompt=PLAIN, tokenizer=BYTES):
    async def encode(text):
        return tokenizer.encode(text).ids

    return asyncio.run(encode_prefix(prefix, prompt, encode))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, len(TEXT)))
def test_the_cut_is_the_first_token_boundary_at_or_after_it(cut):
    whole = BYTES.encode(TEXT).ids
    heads = (BYTES.decode(whole[:n]) for n in range(len(whole) + 1))
    expected = next(head for head in heads if len(head) >= cut and TEXT.startswith(head))
    prefix = encoded(Prefix(TEXT, cut))
    assert prefix.kept == expected and list(prefix.tokens) == whole[: prefix.n_kept_tokens]


@pytest.mark.parametrize("tokenizer", [BYTES, SPACED], ids=["bytes", "spaced"])
def test_the_tokens_spell_the_kept_text_and_the_insert(tokenizer):
    prefix = encoded(Prefix(TEXT, 14, insert="Wait, x2"), tokenizer=tokenizer)
    assert tokenizer.decode(prefix.tokens) == prefix.kept + "Wait, x2"
    assert prefix.kept.startswith(TEXT[:14]) and TEXT.startswith(prefix.kept)


@pytest.mark.parametrize(
    ("prefix", "prompt", "kept"),
    [
        # A server took the markers out, with or without the line breaks around them.
        (Prefix("\n\nA.", 3, reasoning="\nR.\n"), PLAIN, "<think>\nR.\n</think>\n\nA"),
        (Prefix("A.", 1, reasoning="R."), PLAIN, "<think>\nR.\n</think>\n\nA"),
        (Prefix("A.", 1, reasoning="R."), OPENED, "R.\n</think>\n\nA"),
        (Prefix("A.", 1, reasoning="RQ", field="reasoning"), PLAIN, "<think>\nR"),
        (Prefix("A.", 1, reasoning="RQ", field="reasoning"), OPENED, "R"),
        (Prefix("A.", 0, reasoning="RQ", field="reasoning"), PLAIN, ""),
        # The reply's template and ours differ in who opens the thinking.
        (Prefix("<think>\nRQ</think>A", 9), OPENED, "R"),
        (Prefix("RQ</think>A", 1), PLAIN, "<think>\nR"),
        (Prefix("RQ</think>A", 1), OPENED, "R"),
        (Prefix("RQ</think>A", 1), None, "R"),
        # With its own prompt, a reply is as the model wrote it, however odd.
        (Prefix("RQ</think>A", 1, prompt=PLAIN), PLAIN, "R"),
        (Prefix("<think>\nRQ</think>A", 9, prompt=OPENED), OPENED, "<think>\nR"),
    ],
)
def test_the_thinking_is_opened_exactly_once(prefix, prompt, kept):
    assert encoded(prefix, prompt).kept == kept


def test_markers_that_cannot_be_restored_are_refused():
    async def encode(text):
        return list(text.encode())

    with pytest.raises(UserError, match="cannot be continued exactly"):
        asyncio.run(encode_prefix(Prefix("A", 1, reasoning="R"), "<|start|>assistant", encode))
