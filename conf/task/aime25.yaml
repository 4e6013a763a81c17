# AIME 2025: 30 questions, from opencompass/AIME2025.
_target_: satdyn.tasks.math.published.Aime25
name: aime25
# A local copy, as a file or a downloaded folder, to use instead of the hub.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
