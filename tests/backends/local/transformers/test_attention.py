import torch

from satdyn.backends.local.transformers.attention import pair_queries
from tests.tiny_models import save_tiny_model


def test_paired_queries_change_no_text(tmp_path):
    network, _ = save_tiny_model(tmp_path, num_key_value_heads=4)
    tokens = torch.tensor([[0, 0, 9, 8], [0, 7, 6, 5]])
    masks = [torch.tensor([[0, 1, 1, 1], [1, 1, 1, 1]]), torch.ones_like(tokens)]

    def outputs():
        return [
            network.generate(tokens, attention_mask=m, max_new_tokens=12).tolist() for m in masks
        ]

    expected = outputs()
    pair_queries(network)
    assert network.config._attn_implementation != "sdpa"
    assert outputs() == expected
