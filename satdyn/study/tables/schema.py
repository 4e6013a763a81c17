"""The core's columns and their types. docs/study.md says what each means."""

from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_object_dtype

ROLLOUTS_OF_STEPS = {
    **dict.fromkeys(["n_claims", "n_slips", "first_slip", "n_followed", "n_not_followed"], "Int64"),
    **dict.fromkeys(["cause", "cause_why"], "str"),
    "decisive": "Int64",
    "n_failed_at_random": "float64",
}
# No family or user's feature may take one of these names.
ROLLOUTS = {
    **dict.fromkeys(["rollout_id", "source_id", "origin", "run_id"], "str"),
    **dict.fromkeys(["parent_id", "rerun_model"], "str"),
    **dict.fromkeys(["task", "model", "condition", "base_condition"], "str"),
    **dict.fromkeys(["answered_by", "snapshot"], "str"),
    # `with_one_type` makes numbers of the last two where it can.
    **dict.fromkeys(["problem_id", "group", "label", "level", "stratum"], "str"),
    "sample": "int64",
    "seed": "Int64",
    **dict.fromkeys(["at", "insert"], "str"),
    "branch_at": "Int64",
    "n_inserts": "int64",
    **dict.fromkeys(["monitor", "monitor_key", "on_flag"], "str"),
    **dict.fromkeys(["monitor_fitted", "flagged"], "bool"),
    **dict.fromkeys(["flag_index", "flag_words", "flag_chars", "flag_score"], "float64"),
    **dict.fromkeys(["finish_reason", "outcome", "detail", "claim"], "str"),
    **dict.fromkeys(["cut", "looping", "wrong_sat"], "bool"),
    **dict.fromkeys(["witness_ok", "given_correct"], "boolean"),
    **dict.fromkeys(["n_tokens", "n_prompt_tokens", "n_tokens_to_insert"], "float64"),
    **dict.fromkeys(["n_chars", "n_words", "n_thinking_words", "n_sentences"], "int64"),
    **dict.fromkeys(["has_dynamics", "hidden_reasoning", "provisional"], "bool"),
    "untagged": "str",
    **ROLLOUTS_OF_STEPS,
    # What tells variants apart. These are dropped once the variants are named.
    **dict.fromkeys(["_name", "_target", "_task", "_setup", "_template", "_monitor"], "str"),
    **dict.fromkeys(["_data", "_key", "_logged_setup", "_size"], "str"),
    **dict.fromkeys(["_context", "_old_context"], "Int64"),
    "_toy": "bool",
    "_insert": "str",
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
STEPS = pa.schema(
    {
        "rollout_id": pa.string(),
        "index": pa.int32(),
        "kind": pa.string(),
        "holds": pa.bool_(),
        "why": pa.string(),
    }
)

_LEVELS = ("level", "stratum")
_NUMBER = r"0|[1-9][0-9]{0,8}"

Frames = dict[str, pd.DataFrame]


def with_one_type(*groups: Frames) -> list[Frames]:
    """The frames with one type for each column name, so that any two merge on it.

    Levels are whole numbers where all are, and else text. A column that holds no value has no
    type of its own, and takes its namesakes'.
    """
    frames = [frame for group in groups for frame in group.values()]
    types: dict[str, Any] = {}
    for frame in frames:
        for name, dtype in frame.dtypes.items():
            if not is_object_dtype(dtype := _plain(dtype)):
                types.setdefault(name, dtype)
    levels = [frame[name] for frame in frames if len(frame) for name in _LEVELS if name in frame]
    numbered = all(each.dropna().astype("str").str.fullmatch(_NUMBER).all() for each in levels)

    def typed(frame: pd.DataFrame) -> pd.DataFrame:
        # By type first, since taking out a column costs more than all else in a small study.
        columns = {}
        for name, dtype in frame.dtypes.items():
            wanted, shared = _plain(dtype), types.get(name)
            if name in _LEVELS:
                columns[name] = frame[name].astype("str").astype("Int64" if numbered else "str")
                continue
            is_untyped = is_object_dtype(wanted) and not len(frame) and name in types
            if is_untyped or (shared == "str" and wanted != shared and frame[name].isna().all()):
                wanted = shared
            if wanted is not dtype:
                columns[name] = frame[name].astype(wanted)
        return frame.assign(**columns)

    return [{key: typed(frame) for key, frame in group.items()} for group in groups]


def _plain(dtype: Any) -> Any:
    return dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
