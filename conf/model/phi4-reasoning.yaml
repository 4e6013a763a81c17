# @package _global_
# Sampling as published; greedy decoding can loop. It needs a system prompt that asks for thinking.
defaults: [/model_base, _self_]
model:
  name: phi4-reasoning
  id: microsoft/Phi-4-reasoning
  system_prompt: >-
    You are Phi, a language model made by Microsoft. Give every reply in two parts. First, between
    <think> and </think>, work the question through at length: analyse it, try approaches, check
    your steps and go back where one fails. Then, after </think>, set out the solution that you
    believe is right, briefly and with the steps that lead to it.
  context: 32768
  parameters: 14.7
sampling:
  temperature: 0.8
  top_k: 50
