# @package _global_
# The sampling is our choice: that of the Llama models, with which it is compared.
defaults: [/model_base, _self_]
model:
  name: olmo2-13b
  id: allenai/OLMo-2-1124-13B-Instruct
  context: 4096
  parameters: 13.7
sampling:
  top_p: 0.9
