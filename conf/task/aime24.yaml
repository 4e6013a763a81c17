# AIME 2024: 30 questions, from HuggingFaceH4/aime_2024.
_target_: satdyn.tasks.math.published.Aime24
name: aime24
# A local copy, as a file or a downloaded folder, to use instead of the hub.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
