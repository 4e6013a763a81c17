"""The core's columns and their types. docs/study.md says what each means."""

import pyarrow as pa

# No family or user's feature may take one of these names.
ROLLOUTS = {
    **dict.fromkeys(["rollout_id", "source_id", "origin", "run_id"], "str"),
    **dict.fromkeys(["parent_id", "rerun_model"], "str"),
    **dict.fromkeys(["task", "model", "condition", "base_condition"], "str"),
    **dict.fromkeys(["answered_by", "snapshot"], "str"),
    # `level` becomes Int64 where all of a study's levels are numbers.
    **dict.fromkeys(["problem_id", "group", "label", "level", "stratum"], "str"),
    "sample": "int64",
    "seed": "Int64",
    **dict.fromkeys(["monitor", "on_flag"], "str"),
    **dict.fromkeys(["monitor_fitted", "flagged"], "bool"),
    **dict.fromkeys(["flag_index", "flag_words", "flag_chars", "flag_score"], "float64"),
    **dict.fromkeys(["finish_reason", "outcome", "detail", "claim"], "str"),
    **dict.fromkeys(["cut", "looping", "wrong_sat"], "bool"),
    **dict.fromkeys(["witness_ok", "given_correct"], "boolean"),
    **dict.fromkeys(["n_tokens", "n_prompt_tokens"], "float64"),
    **dict.fromkeys(["n_chars", "n_words", "n_thinking_words", "n_sentences"], "int64"),
    **dict.fromkeys(["has_dynamics", "hidden_reasoning", "provisional"], "bool"),
    # What tells variants apart. These are dropped once the variants are named.
    **dict.fromkeys(["_name", "_target", "_task", "_setup", "_template", "_monitor"], "str"),
    **dict.fromkeys(["_data", "_key"], "str"),
    "_toy": "bool",
}
# The solution that an answer offers. Every study has this column, but only a family fills it,
# through `Grade.columns` and with a type of its own.
SOLUTION = "assignment"

SENTENCES = pa.schema(
    {
        "rollout_id": pa.string(),
        "index": pa.int32(),
        "text": pa.string(),
        "role": pa.string(),
        "field": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
    }
)
