name: transformers
dtype: auto  # or bfloat16, float16, float32
device: auto  # or cuda, mps, cpu
batch_size: null  # the most rollouts decoded together; null: 64 on CUDA, else 32
check_fit: true
max_total_tokens: null
