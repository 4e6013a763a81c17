name: vllm
dtype: auto  # or bfloat16, float16, float32
engine: {}  # any of vLLM's engine arguments, as in backend.engine.gpu_memory_utilization=0.8
concurrency: null  # requests handed to the engine at once; null: by its batch size
check_fit: true
max_total_tokens: null
