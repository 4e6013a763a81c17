# GPQA Diamond: 198 multiple-choice questions, from Idavidrein/gpqa (gated).
_target_: satdyn.tasks.math.published.Gpqa
name: gpqa
# A local copy, as a file or a downloaded folder, to use instead of the hub.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
