from collections import Counter

import pytest
import torch

from satdyn.backends.local.common import resolve_sampling
from satdyn.backends.local.transformers.sampler import Sampler, SamplingParams, sample
from satdyn.errors import UserError
from satdyn.settings import Sampling

LOGITS = torch.tensor([0.1, 0.4, 0.2, 0.3]).log()


def rule(**settings):
    return SamplingParams(**resolve_sampling(Sampling(**settings), {}))


def counts(logits, n, **settings):
    chosen = rule(**settings)
    return Counter(sample(logits.expand(n, -1), [Sampler(chosen, seed, []) for seed in range(n)]))


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, [1, 4, 2, 3]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"temperature": 0.5}, [1, 16, 4, 9]),
        ({"top_k": 2}, [0, 4, 0, 3]),
        ({"top_p": 0.75}, [0, 4, 2, 3]),
        ({"min_p": 0.6}, [0, 4, 0, 3]),
        # The nucleus is of what top_k leaves: 7/9 reaches 0.75.
        ({"top_k": 3, "top_p": 0.75}, [0, 4, 0, 3]),
    ],
)
def test_tokens_follow_the_distribution_worked_by_hand(settings, weights):
    drawn = counts(LOGITS, 3000, **settings)
    assert set(drawn) == {token for token, weight in enumerate(weights) if weight}
    for token, weight in enumerate(weights):
        assert drawn[token] / 3000 == pytest.approx(weight / sum(weights), abs=0.03)


def test_a_wide_nucleus_is_not_cut_short():
    assert 450 < max(counts(-torch.arange(1000) * 1e-5, 500, top_p=0.5)) <= 500


def test_presence_counts_the_output_and_repetition_the_prompt_too():
    samplers = [
        Sampler(rule(temperature=0, presence_penalty=2), 0, prompt=[1]),
        Sampler(rule(temperature=0, repetition_penalty=9), 0, prompt=[1]),
    ]
    steps = [sample(LOGITS.expand(2, -1), samplers) for _ in range(3)]
    assert steps == [[1, 3], [3, 2], [2, 0]]


def test_a_null_setting_is_the_checkpoints_or_else_neutral():
    values = resolve_sampling(Sampling(top_k=0), {"top_k": 20, "temperature": 0.7, "top_p": None})
    assert (values["top_k"], values["temperature"], values["top_p"]) == (0, 0.7, 1)


def test_overflow_is_an_error_and_not_text():
    with pytest.raises(UserError, match="float32"):
        counts(torch.tensor([0, float("nan")]), 1)
