# What model families put around their thinking. `markers=FILE` adds a list in this form.
# `open` and `close` enclose thinking. `drop` is a token that is no part of the text.

# DeepSeek-R1, Qwen, Phi-4, GLM, Nemotron, OLMo, SmolLM3 and most others
- {open: "<think>", close: "</think>"}
# Claude and prompted models; EXAONE Deep; Seed-OSS; LongCat
- {open: "<thinking>", close: "</thinking>"}
- {open: "<thought>", close: "</thought>"}
- {open: "<seed:think>", close: "</seed:think>"}
- {open: "<longcat_think>", close: "</longcat_think>"}
# Magistral; Kimi; Apertus
- {open: "[THINK]", close: "[/THINK]"}
- {open: "◁think▷", close: "◁/think▷"}
- {open: "<|inner_prefix|>", close: "<|inner_suffix|>"}

# OpenThinker, Sky-T1, Bespoke-Stratos
- {open: "<|begin_of_thought|>", close: "<|end_of_thought|>"}
- {open: "<|begin_of_thought|>", close: "<|begin_of_solution|>"}
- {drop: "<|end_of_solution|>"}

# Command A Reasoning
- {open: "<|START_THINKING|>", close: "<|END_THINKING|>"}
- {drop: "<|START_RESPONSE|>"}
- {drop: "<|END_RESPONSE|>"}

# Gemma; MedGemma
- {open: "<|channel>thought", close: "<channel|>"}
- {open: "<unused94>thought", close: "<unused95>"}

# gpt-oss, and what is left of its channels once special tokens are skipped
- {open: "<|channel|>analysis<|message|>", close: "<|channel|>final"}
- {open: "assistantanalysis", close: "assistantfinal"}
- {drop: "<|channel|>commentary<|message|>"}
- {drop: "<|start|>assistant"}
- {drop: "<|end|>"}
- {drop: "<|return|>"}
