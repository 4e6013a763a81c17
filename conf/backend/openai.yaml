name: openai
base_url: null  # required, as in http://localhost:8000/v1
api_key_env: OPENAI_API_KEY  # the name of the environment variable that holds the key
dialect: auto  # the kind of server: generic, vllm, sglang, llama.cpp, ollama, openrouter, ...
concurrency: null  # requests in flight; null: by the kind of server
idle_timeout: 600  # seconds of silence after which a request is sent again
retries: 6
extra_body: {}  # added to each request; a value of null takes the field out
max_total_tokens: null
