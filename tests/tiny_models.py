"""Real checkpoints with random weights, small enough to build and run in a moment."""

TEMPLATE = (
    "<s>{% for message in messages %}{{ message.content }}\n{% endfor %}"
    "{% if enable_thinking %}<think>{% endif %}"
)
# Like Qwen3's, it leaves the thinking to the model, and puts an empty block in a final reply.
QWEN3_TEMPLATE = (
    "{% for message in messages %}[{{ message.role }}]\n"
    "{% if message.role == 'assistant' %}<think>\n\n</think>\n\n{% endif %}"
    "{{ message.content }}</s>\n{% endfor %}[assistant]\n"
    "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}"
)
# Like R1's, it opens the thinking itself, and deletes that of earlier replies.
R1_TEMPLATE = (
    "<s>{% for message in messages %}[{{ message.role }}]"
    "{{ message.content.split('</think>')[-1] }}{% endfor %}[assistant]<think>{{ '\n' }}"
)
_SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 256,
    # Large weights make the output depend sharply on the context.
    "initializer_range": 0.3,
}
ARCHITECTURES = {
    "llama": {},
    "mistral": {"sliding_window": 12},
    "qwen3": {
        "use_sliding_window": True,
        "sliding_window": 12,
        "layer_types": ["sliding_attention", "full_attention"],
    },
    "qwen3_5_text": {
        "layer_types": ["linear_attention", "full_attention"],
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 4,
    },
}


def byte_tokenizer(template=TEMPLATE):
    """One token a byte. Like Llama's, it adds a BOS token of its own unless told not to."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    special = ["<s>", "</s>", "<think>", "</think>"]
    names = special + sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({name: index for index, name in enumerate(names)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    core.add_special_tokens(special)
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    )


def save_tiny_model(folder, architecture="llama", template=TEMPLATE, **changes):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = byte_tokenizer(template)
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
    values = _SHAPE | ids | ARCHITECTURES.get(architecture, {}) | changes
    torch.manual_seed(0)
    network = AutoModelForCausalLM.from_config(AutoConfig.for_model(architecture, **values))
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network.eval(), tokenizer
