# Your own questions, each with one final answer.
_target_: satdyn.tasks.math.family.MathFamily
name: math
# A file (JSONL, JSON, CSV, TSV, Parquet) with the columns question and answer, or a folder.
path: null
# A folder of NAME.txt prompt templates that add to or replace ours.
templates: null
