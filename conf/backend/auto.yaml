# vLLM where it is installed and sees a GPU, else transformers. It takes the keys of both.
name: auto
dtype: auto
device: auto
batch_size: null
engine: {}
concurrency: null
check_fit: true
max_total_tokens: null
