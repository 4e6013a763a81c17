# Omni-MATH: 4,428 olympiad questions with free-form answers, from KbsdJames/Omni-MATH.
_target_: satdyn.tasks.math.published.OmniMath
name: omnimath
# A local copy, as a file or a downloaded folder, to use instead of the hub.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
