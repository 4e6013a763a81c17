# AIME 2024 and 2025 as one corpus of 60 questions.
_target_: satdyn.tasks.math.published.Aime
name: aime
# A local copy, as a file or a downloaded folder, to use instead of the hub.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
